import Type from 'typebox';
import { Filter, FilterChange, FilterList, FilterTrial } from '../../schema/filters.js';
import type { Routes } from '../api.js';
import { audit } from '../audit.js';

export const filterRoutes: Routes = async (api, { site }) => {
  api.get(
    '/filters',
    { config: { allow: ['read'] }, schema: { summary: 'The filters and their hits', response: { 200: FilterList } } },
    () => site.filters.list(),
  );

  api.put(
    '/filters',
    {
      schema: {
        summary: 'Save all the filters, and put them in force',
        body: FilterChange,
        response: { 200: FilterList },
      },
    },
    async (request) => {
      await site.filters.save(request.body);
      const modes = request.body.filters.map(({ name, mode }) => `${name} (${mode})`);
      audit(site, request, `saved the filters: ${modes.join(', ') || 'none'}`);
      return site.filters.list();
    },
  );

  api.post(
    '/filters/try',
    {
      schema: {
        summary: 'Try a filter on the latest stored articles. Changes nothing',
        querystring: Type.Object({ articles: Type.Integer({ minimum: 1, maximum: 100_000, default: 20_000 }) }),
        body: Filter,
        response: { 200: FilterTrial },
      },
    },
    (request) => site.filters.try(request.body, request.query.articles),
  );
};
