import { MonthCount, SearchPage, SearchRequest, Thread, ThreadPage, ThreadsRequest } from '../../schema/search.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';

const group = Type.Object({ name: Type.String() });
const description = 'It answers 409 while search is off.';

export const searchRoutes: Routes<'search' | 'threads'> = async (api, { search, threads }) => {
  api.get('/search', {
    config: { allow: ['read'], withinRights: true },
    schema: {
      summary: 'Find articles by their words, poster, groups and dates, newest day first',
      description: `${description} A search that runs out of time gives a short page and a \`next\`.`,
      querystring: SearchRequest,
      response: { 200: SearchPage },
    },
    handler: ({ query, rights }) => search.find(query, rights.read),
  });

  api.get('/articles/:id/thread', {
    config: { allow: ['read'], withinRights: true },
    schema: {
      summary: "An article's whole thread, in reading order",
      description,
      params: Type.Object({ id: Type.String({ description: 'A Message-ID with its brackets, percent-encoded' }) }),
      response: { 200: Thread },
    },
    handler: ({ params, rights }) => threads.threadOf(params.id, rights.read),
  });

  api.get('/groups/:name/threads', {
    config: { allow: ['read'], withinRights: true },
    schema: {
      summary: "A group's threads, or those of one month, by their latest article",
      description,
      params: group,
      querystring: ThreadsRequest,
      response: { 200: ThreadPage },
    },
    handler: ({ params, query, rights }) => threads.ofGroup(params.name, query, rights.read),
  });

  api.get('/groups/:name/months', {
    config: { allow: ['read'], withinRights: true },
    schema: {
      summary: 'The months in which a group has articles, newest first',
      description,
      params: group,
      response: { 200: Type.Object({ months: Type.Array(MonthCount) }) },
    },
    handler: async ({ params, rights }) => ({ months: await threads.monthsOf(params.name, rights.read) }),
  });
};
