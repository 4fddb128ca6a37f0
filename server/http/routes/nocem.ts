import { Count } from '../../schema/basics.js';
import { reported } from '../../schema/changes.js';
import { NocemEdit, NocemSetup, Notice, NoticePage, NoticeState } from '../../schema/nocem.js';
import { paging } from '../../schema/paging.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { changing, intentOf } from '../changing.js';

const params = Type.Object({ number: Count });
const dismissal = { 200: Type.Object({ dismissed: Count }) };

export const nocemRoutes: Routes<'nocem' | 'changes'> = async (api, { nocem, changes }) => {
  const setup = async (): Promise<NocemSetup> => ({ ...nocem.issuers.saved(), problems: await nocem.problems() });

  api.get('/controls/nocem', {
    config: { allow: ['read'] },
    schema: { summary: 'Whose NoCeM notices are obeyed', response: { 200: NocemSetup } },
    handler: setup,
  });

  api.put('/controls/nocem', {
    schema: {
      summary: 'Save all the NoCeM issuers',
      body: NocemEdit,
      ...changing(),
      response: { 200: Type.Object({ ...NocemSetup.properties, ...reported }) },
    },
    handler: async (request) => {
      const { change } = await changes.make(intentOf(request), (one) => nocem.issuers.plan(one, request.body));
      return { ...(await setup()), change };
    },
  });

  api.get('/controls/nocem/notices', {
    config: { allow: ['read'] },
    schema: {
      summary: 'Recent NoCeM notices and what each did; newest first',
      querystring: Type.Object({ state: Type.Optional(NoticeState), ...paging }),
      response: { 200: NoticePage },
    },
    handler: async ({ query }) => {
      await nocem.catchUp().catch(() => {}); // on a full disk the list is behind, and the job says why
      return { notices: nocem.notices.list(query.state, query.before, query.limit), waiting: nocem.notices.waiting() };
    },
  });

  api.post('/controls/nocem/notices/:number/obey', {
    schema: {
      summary: 'Obey a notice that was not obeyed, if a trusted issuer signed it',
      params,
      querystring: changing().querystring,
      response: { 200: Type.Object({ ...Notice.properties, ...reported }) },
    },
    handler: async (request) => {
      const { result, change } = await nocem.obey(request.params.number, intentOf(request));
      return { ...result, change };
    },
  });

  api.post('/controls/nocem/notices/:number/dismiss', {
    schema: { summary: 'Turn down a waiting notice', params, response: dismissal },
    handler: async (request) => {
      const dismissed = await nocem.dismiss(request.params.number, request.caller.label);
      request.audit(`dismissed NoCeM notice ${request.params.number}`);
      return { dismissed };
    },
  });

  api.post('/controls/nocem/notices/dismiss', {
    schema: { summary: 'Turn down all the notices that wait', response: dismissal },
    handler: async (request) => {
      const dismissed = await nocem.dismiss(undefined, request.caller.label);
      request.audit(`dismissed ${dismissed} NoCeM notices`);
      return { dismissed };
    },
  });
};
