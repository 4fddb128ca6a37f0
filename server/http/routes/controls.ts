import { Failure } from '../../base/failure.js';
import { Count } from '../../schema/basics.js';
import { reported } from '../../schema/changes.js';
import { ControlEffect, ControlMessage, ControlPage } from '../../schema/controls.js';
import { paging } from '../../schema/paging.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { changing, intentOf } from '../changing.js';

const params = Type.Object({ number: Count });
const dismissal = { 200: Type.Object({ dismissed: Count }) };

export const controlRoutes: Routes<'controls'> = async (api, { controls }) => {
  api.get('/controls', {
    config: { allow: ['read'] },
    schema: {
      summary: 'The group control messages that have been decided, or those that wait; newest first',
      querystring: Type.Object({ waiting: Type.Boolean({ default: false }), ...paging }),
      response: { 200: ControlPage },
    },
    handler: async ({ query }) => {
      await controls.catchUp();
      return {
        messages: controls.inbox.list(query.waiting, query.before, query.limit),
        waiting: controls.inbox.waiting().length,
      };
    },
  });

  api.get('/controls/:number', {
    config: { allow: ['read'] },
    schema: { summary: 'One group control message', params, response: { 200: ControlMessage } },
    handler: async ({ params: { number } }) => {
      const message = controls.inbox.find('number', number);
      if (!message) throw new Failure('NOT_FOUND', `no control message with the number ${number} is kept`);
      return message;
    },
  });

  api.get('/controls/:number/effect', {
    config: { allow: ['read'] },
    schema: { summary: 'What a waiting message would change now', params, response: { 200: ControlEffect } },
    handler: (request) => controls.effectOf(request.params.number, request.caller.label),
  });

  api.post('/controls/:number/apply', {
    schema: {
      summary: 'Carry out a waiting message',
      params,
      ...changing(),
      response: { 200: Type.Object({ ...ControlMessage.properties, ...reported }) },
    },
    handler: async (request) => {
      const { result, change } = await controls.approve(request.params.number, intentOf(request));
      return { ...result, change };
    },
  });

  api.post('/controls/:number/dismiss', {
    schema: { summary: 'Turn down a waiting message', params, response: dismissal },
    handler: async (request) => {
      const dismissed = await controls.dismiss(request.params.number, request.caller.label);
      request.audit(`dismissed control message ${request.params.number}`);
      return { dismissed };
    },
  });

  api.post('/controls/dismiss', {
    schema: { summary: 'Turn down all that wait', response: dismissal },
    handler: async (request) => {
      const dismissed = await controls.dismiss(undefined, request.caller.label);
      request.audit(`dismissed ${dismissed} control messages`);
      return { dismissed };
    },
  });
};
