import { EVERY_GROUP } from '../../core/grant.js';
import { addSampleNews, type SampleNewsParts, uploadSampleNews } from '../../news/sample-news.js';
import { planSiteSetup } from '../../news/site-setup.js';
import { Setting } from '../../schema/accounts.js';
import { Bytes, Count } from '../../schema/basics.js';
import { Reported, reported } from '../../schema/changes.js';
import { Outlook } from '../../schema/history.js';
import { SiteSetup, Status } from '../../schema/site.js';
import Type from '../../schema/typebox.js';
import { type OutlookParts, outlookOf } from '../../upkeep/outlook.js';
import { statusOf } from '../../upkeep/status.js';
import type { Routes } from '../api.js';
import { bodyOf, bufferBodies } from '../bodies.js';
import { changing, intentOf } from '../changing.js';

const Settings = Type.Object({ settings: Type.Array(Setting) });

export const siteRoutes: Routes<keyof OutlookParts | keyof SampleNewsParts | 'settingsEditor' | 'bucket'> = async (
  api,
  parts,
) => {
  api.get('/status', {
    config: { allow: ['read'], withinRights: true },
    schema: { summary: 'Totals, feeds and problems', response: { 200: Status } },
    handler: async ({ rights }) => {
      const status = await statusOf(parts);
      if (rights.read === EVERY_GROUP) return status;
      // What a neighbour or the mail relay has said may name any group or article.
      return { ...status, feeds: [], links: [], objectStore: undefined, outbox: { ...status.outbox, warning: '' } };
    },
  });

  api.get('/outlook', {
    config: { allow: ['read'] },
    schema: { summary: 'Disk use with a forecast, and warnings that say what to do', response: { 200: Outlook } },
    handler: () => outlookOf(parts),
  });

  api.get('/settings', {
    config: { allow: ['read'] },
    schema: { summary: 'Every setting but the admin token', response: { 200: Settings } },
    handler: async () => ({ settings: parts.settingsEditor.list() }),
  });

  api.patch('/settings', {
    schema: {
      summary: 'Change settings, each by its name, as it would be typed after its flag',
      body: Type.Record(Type.String(), Type.String({ maxLength: 500 })),
      ...changing(),
      response: { 200: Type.Object({ ...Settings.properties, ...reported }) },
    },
    handler: async (request) => {
      const { changes, settingsEditor } = parts;
      const { change } = await changes.make(intentOf(request), (one) => settingsEditor.planEdit(one, request.body));
      return { settings: settingsEditor.list(), change };
    },
  });

  api.post('/sample', {
    schema: {
      summary: 'Put made-up news through the site',
      description:
        'It goes to groups under sample, which are added to active if need be. If sys has never been saved, two made-up neighbours are added. No other neighbour is fed it, unless its name ends in .example.',
      response: { 200: Type.Object({ offered: Count, accepted: Count }) },
    },
    handler: async (request) => {
      const sum = await addSampleNews(parts, request.caller);
      request.audit('added sample news');
      return sum;
    },
  });

  api.post('/checkpoint', {
    schema: {
      summary:
        'Write the indexes out now, so that a start after a crash has nothing to replay, and wait for the spool tree, the bucket and the search index',
      response: { 204: Type.Null({ description: 'Done' }) },
    },
    handler: async (_request, reply) => {
      await parts.core.ask('checkpoint');
      await parts.bucket?.flush();
      await parts.searchIndex.catchUp();
      return reply.code(204).send(null);
    },
  });

  api.get('/openapi.json', {
    config: { allow: ['read'], withinRights: true },
    schema: { summary: 'This document' },
    handler: async () => api.swagger(),
  });
};

export const siteSetupRoutes: Routes<keyof SampleNewsParts | 'settings' | 'settingsEditor'> = async (api, parts) => {
  const { maxPolicyBytes } = parts.settings;
  bufferBodies(api, maxPolicyBytes, `the list passes the limit of ${maxPolicyBytes} bytes (max-policy-bytes)`);

  api.post('/site-setup', {
    config: { documented: { consumes: ['text/plain'], body: Bytes } },
    schema: {
      summary: 'Give a site that has no explist its name, its groups and a preset: all of them, or none',
      description: 'The body is an active file, whose groups are added. Without one, uploads make the groups.',
      querystring: SiteSetup,
      response: { 200: Reported },
    },
    handler: async (request) => {
      const { query, caller } = request;
      const { change } = await parts.changes.make(intentOf(request), (one) =>
        planSiteSetup(parts, one, query, bodyOf(request)),
      );
      if (query.sample && !query.dryRun) {
        await uploadSampleNews(parts, caller).then(
          () => request.audit('added sample news'),
          (error: Error) => change.notes.push(`the sample news was not added: ${error.message}`),
        );
      }
      return { change };
    },
  });
};
