import { Matching } from '../../schema/basics.js';
import { Group, GroupChoice, GroupPage, Heading } from '../../schema/groups.js';
import { paging } from '../../schema/paging.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';

const params = Type.Object({ name: Type.String() });

export const groupRoutes: Routes<'groups'> = async (api, { groups }) => {
  api.get('/groups', {
    config: { allow: ['read'], withinRights: true },
    schema: {
      summary: 'The active groups, by name',
      querystring: Type.Object({
        ...GroupChoice.properties,
        offset: Type.Integer({ minimum: 0, maximum: 1e9, default: 0 }),
        limit: paging.limit,
      }),
      response: { 200: GroupPage },
    },
    handler: ({ query: { offset, limit, ...choice }, rights }) => groups.list(choice, offset, limit, rights.read),
  });

  api.get('/groups/:name', {
    config: { allow: ['read'], withinRights: true },
    schema: { summary: "A group's marks and flag", params, response: { 200: Group } },
    handler: (request) => groups.find(request.params.name, request.rights.read),
  });

  api.get('/groups/:name/articles', {
    config: { allow: ['read'], withinRights: true },
    schema: {
      summary: "A group's articles, newest first",
      params,
      querystring: Type.Object({
        before: Type.Optional(
          Matching('^[0-9]{1,30}$', 'an article number', { description: 'Only numbers below this' }),
        ),
        limit: paging.limit,
      }),
      response: { 200: Type.Object({ articles: Type.Array(Heading) }) },
    },
    handler: async ({ params: { name }, query: { before, limit }, rights }) => ({
      articles: await groups.headings(name, before === undefined ? undefined : BigInt(before), limit, rights.read),
    }),
  });
};
