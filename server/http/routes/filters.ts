import { reported } from '../../schema/changes.js';
import { Filter, FilterChange, FilterList, FilterScriptState, FilterTrial } from '../../schema/filters.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { changing, intentOf } from '../changing.js';

export const filterRoutes: Routes<'filters' | 'filterScript' | 'changes'> = async (
  api,
  { filters, filterScript, changes },
) => {
  api.get('/filters', {
    config: { allow: ['read'] },
    schema: { summary: 'The filters and their hits', response: { 200: FilterList } },
    handler: () => filters.list(),
  });

  api.put('/filters', {
    schema: {
      summary: 'Save all the filters, and put them in force',
      body: FilterChange,
      ...changing(),
      response: { 200: Type.Object({ ...FilterList.properties, ...reported }) },
    },
    handler: async (request) => {
      const { change } = await changes.make(intentOf(request), (one) => filters.plan(one, request.body));
      return { ...(await filters.list()), change };
    },
  });

  api.post('/filters/try', {
    schema: {
      summary: 'Try a filter on the latest stored articles. Changes nothing',
      querystring: Type.Object({ articles: Type.Integer({ minimum: 1, maximum: 100_000, default: 20_000 }) }),
      body: Filter,
      response: { 200: FilterTrial },
    },
    handler: (request) => filters.try(request.body, request.query.articles),
  });

  api.get('/filters/script', {
    config: { allow: ['read'] },
    schema: { summary: "The filter script's state and counts", response: { 200: FilterScriptState } },
    handler: async () => {
      await filterScript.loadIfUntried();
      return filterScript.state();
    },
  });

  api.post('/filters/script/reload', {
    schema: {
      summary: 'Read the filter script again. If it cannot be loaded, the one in use stays',
      response: { 200: FilterScriptState },
    },
    handler: async (request) => {
      await filterScript.load();
      request.audit('reloaded the filter script');
      return filterScript.state();
    },
  });
};
