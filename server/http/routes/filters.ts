import Type from 'typebox';
import { Filter, FilterChange, FilterList, FilterTrial } from '../../schema/filters.js';
import type { Routes } from '../api.js';

export const filterRoutes: Routes<'filters'> = async (api, { filters }) => {
  api.get('/filters', {
    config: { allow: ['read'] },
    schema: { summary: 'The filters and their hits', response: { 200: FilterList } },
    handler: () => filters.list(),
  });

  api.put('/filters', {
    schema: {
      summary: 'Save all the filters, and put them in force',
      body: FilterChange,
      response: { 200: FilterList },
    },
    handler: async (request) => {
      await filters.save(request.body);
      const modes = request.body.filters.map(({ name, mode }) => `${name} (${mode})`);
      request.audit(`saved the filters: ${modes.join(', ') || 'none'}`);
      return filters.list();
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
};
