import type { FastifyRequest } from 'fastify';
import type { Moderator } from '../../moderation/queue.js';
import { Bytes, Closed, Count } from '../../schema/basics.js';
import { Submission, SubmissionPage } from '../../schema/moderation.js';
import { paging } from '../../schema/paging.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { asPlainText } from '../bodies.js';

const config = { allow: ['read' as const], withinRights: true as const };
const params = Type.Object({ number: Count });
const response = { 200: Submission };

function moderatorOf({ caller, rights }: FastifyRequest): Moderator {
  return { label: caller.label, mayApprove: (group) => rights.approve.allows(group) };
}

export const moderationRoutes: Routes<'moderation'> = async (api, { moderation }) => {
  api.get('/moderation', {
    config,
    schema: {
      summary: 'The posts that wait in the groups that the caller may approve, or those decided; newest first',
      querystring: Type.Object({ waiting: Type.Boolean({ default: true }), ...paging }),
      response: { 200: SubmissionPage },
    },
    handler: async (request) => {
      const { waiting, before, limit } = request.query;
      return moderation.list(moderatorOf(request), waiting, before, limit);
    },
  });

  api.get('/moderation/:number', {
    config,
    schema: {
      summary: 'The text of a post that waits, or was rejected lately',
      params,
      produces: ['text/plain'],
      response: { 200: Bytes },
    },
    handler: async (request, reply) => asPlainText(reply, moderation.text(moderatorOf(request), request.params.number)),
  });

  api.post('/moderation/:number/approve', {
    config,
    schema: { summary: 'Approve a post. It is posted, or goes on to its next moderated group', params, response },
    handler: (request) => moderation.approve(moderatorOf(request), request.params.number),
  });

  api.post('/moderation/:number/reject', {
    config,
    preValidation: async (request) => {
      request.body ??= {};
    },
    schema: {
      summary: 'Reject a post, for all of its groups',
      params,
      body: Closed({ reason: Type.Optional(Type.String({ maxLength: 500, description: 'For its trace' })) }),
      response,
    },
    handler: (request) =>
      moderation.reject(moderatorOf(request), request.params.number, request.body.reason?.trim() ?? ''),
  });

  api.post('/moderation/:number/reopen', {
    config,
    schema: { summary: 'Put a rejected post back in the queue', params, response },
    handler: (request) => moderation.reopen(moderatorOf(request), request.params.number),
  });
};
