import { localOperator } from '../../auth/token-auth.js';
import { Failure } from '../../base/failure.js';
import { Matching } from '../../schema/basics.js';
import { ClockState } from '../../schema/clock.js';
import Type from '../../schema/typebox.js';
import { BackupReport, BackupState, CheckReport } from '../../schema/upkeep.js';
import type { Routes } from '../api.js';

export const upkeepRoutes: Routes<'backups' | 'settings' | 'check' | 'clock'> = async (
  api,
  { backups, settings, check, clock },
) => {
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

  api.post('/clock/confirm', {
    schema: {
      summary: 'Say that the clock is right, after it has leapt or the site was stopped for long',
      description: 'Scheduled expire and forgetting then go on by it. The status has the state of the clock.',
      body: Type.Object({
        now: Type.Optional(Type.String({ description: '412 unless the clock is within an hour of this' })),
      }),
      response: { 200: ClockState },
    },
    handler: async (request) => {
      const state = await clock.confirm(request.body.now);
      request.audit(`confirmed that the clock is right at ${state.now}`);
      return state;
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
