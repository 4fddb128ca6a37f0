import Type from 'typebox';
import { addSampleNews } from '../../news/sample-news.js';
import { Setting } from '../../schema/accounts.js';
import { Count } from '../../schema/basics.js';
import { Outlook } from '../../schema/history.js';
import { Status } from '../../schema/site.js';
import { outlookOf } from '../../upkeep/outlook.js';
import type { Routes } from '../api.js';
import { audit } from '../audit.js';

const Settings = Type.Object({ settings: Type.Array(Setting) });

export const siteRoutes: Routes = async (api, { site }) => {
  api.get(
    '/status',
    { config: { allow: ['read'] }, schema: { summary: 'Totals, feeds and problems', response: { 200: Status } } },
    () => site.status(),
  );

  api.get(
    '/outlook',
    {
      config: { allow: ['read'] },
      schema: { summary: 'Disk use with a forecast, and warnings that say what to do', response: { 200: Outlook } },
    },
    () => outlookOf(site),
  );

  api.get(
    '/settings',
    {
      config: { allow: ['read'] },
      schema: { summary: 'Every setting but the admin token', response: { 200: Settings } },
    },
    async () => ({ settings: site.settingsEditor.list() }),
  );

  api.patch(
    '/settings',
    {
      schema: {
        summary: 'Change settings, each by its name, as it would be typed after its flag',
        body: Type.Record(Type.String(), Type.String({ maxLength: 500 })),
        response: { 200: Settings },
      },
    },
    async (request) => {
      await site.settingsEditor.change(request.body);
      for (const [name, value] of Object.entries(request.body)) audit(site, request, `set ${name} to "${value}"`);
      return { settings: site.settingsEditor.list() };
    },
  );

  api.post(
    '/sample',
    {
      schema: {
        summary: 'Put made-up news through the site',
        description:
          'It goes to groups under sample, which are added to active if need be. If sys has never been saved, two made-up neighbours are added. No other neighbour is fed it, unless its name ends in .example.',
        response: { 200: Type.Object({ offered: Count, accepted: Count }) },
      },
    },
    async (request) => {
      const sum = await addSampleNews(site, request.caller);
      audit(site, request, 'added sample news');
      return sum;
    },
  );

  api.post(
    '/checkpoint',
    {
      schema: {
        summary:
          'Write the indexes out now, so that a start after a crash has nothing to replay, and wait for the spool tree',
        response: { 204: Type.Null({ description: 'Done' }) },
      },
    },
    async (_request, reply) => reply.code(204).send(await site.core.ask('checkpoint')),
  );

  api.get('/openapi.json', { config: { allow: ['read'] }, schema: { summary: 'This document' } }, async () =>
    api.swagger(),
  );
};
