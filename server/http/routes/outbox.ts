import { Bytes, Count } from '../../schema/basics.js';
import { OutboxPage } from '../../schema/mail.js';
import { paging } from '../../schema/paging.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { asPlainText } from '../bodies.js';

const params = Type.Object({ number: Count });
const retried = { 200: Type.Object({ retried: Count }) };
const discarded = { 200: Type.Object({ discarded: Count }) };

export const outboxRoutes: Routes<'outbox'> = async (api, { outbox }) => {
  api.get('/outbox', {
    schema: {
      summary: 'The mail that waits or has failed, or else what was sent or discarded; newest first',
      querystring: Type.Object({ unsent: Type.Boolean({ default: true }), ...paging }),
      response: { 200: OutboxPage },
    },
    handler: async ({ query }) => ({
      ...outbox.state(),
      messages: outbox.list(query.unsent, query.before, query.limit),
    }),
  });

  api.get('/outbox/:number', {
    schema: { summary: 'The text of an unsent message', params, produces: ['text/plain'], response: { 200: Bytes } },
    handler: async (request, reply) => asPlainText(reply, outbox.text(request.params.number)),
  });

  api.post('/outbox/:number/retry', {
    schema: { summary: 'Try to send a message now', params, response: retried },
    handler: async (request) => {
      const count = outbox.retry(request.params.number);
      request.audit(`retried mail message ${request.params.number}`);
      return { retried: count };
    },
  });

  api.post('/outbox/retry', {
    schema: { summary: 'Try now to send all that wait or have failed', response: retried },
    handler: async (request) => {
      const count = outbox.retry();
      if (count > 0) request.audit(`retried ${count} mail messages`);
      return { retried: count };
    },
  });

  api.post('/outbox/:number/discard', {
    schema: { summary: 'Give up a message', params, response: discarded },
    handler: async (request) => {
      const count = outbox.discard(request.params.number);
      request.audit(`discarded mail message ${request.params.number}`);
      return { discarded: count };
    },
  });

  api.post('/outbox/discard', {
    schema: { summary: 'Give up all that have failed', response: discarded },
    handler: async (request) => {
      const count = outbox.discard();
      if (count > 0) request.audit(`discarded ${count} mail messages that had failed`);
      return { discarded: count };
    },
  });
};
