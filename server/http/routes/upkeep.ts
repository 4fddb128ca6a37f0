import Type from 'typebox';
import { localOperator } from '../../auth/token-auth.js';
import { Failure } from '../../base/failure.js';
import { Matching } from '../../schema/basics.js';
import { BackupReport, BackupState, CheckReport } from '../../schema/upkeep.js';
import type { Routes } from '../api.js';

export const upkeepRoutes: Routes<'backups' | 'settings' | 'check'> = async (api, { backups, settings, check }) => {
  api.get('/backup', {
    config: { allow: ['read'] },
    schema: { summary: 'The backup folder, and the last and next backups', response: { 200: BackupState } },
    handler: async () => backups.state(),
  });

  api.post('/backup', {
    schema: {
      summary: 'Back the site up now, into its backup folder',
      body: Type.Object({
        folder: Type.Optional(
          Matching('^/', 'a path that starts with /', {
            description: "Another folder; only through the data folder's socket",
          }),
        ),
      }),
      response: { 200: BackupReport },
    },
    handler: async (request) => {
      const { folder = settings.backupFolder } = request.body;
      if (request.body.folder && request.caller !== localOperator) {
        throw new Failure(
          'FORBIDDEN',
          'a folder cannot be named through the web; leave it out to use TIDINGS_BACKUP_FOLDER',
        );
      }
      if (!folder)
        throw new Failure(
          'BAD_REQUEST',
          'the site has no backup folder; set TIDINGS_BACKUP_FOLDER, or run "tidings backup DEST"',
        );
      const report = await backups.run(folder);
      request.audit(`backed the site up to ${folder}`);
      return report;
    },
  });

  api.post('/check', {
    schema: {
      summary: 'Verify every record and index, while the site goes on working',
      response: { 200: CheckReport },
    },
    handler: () => check(),
  });
};
