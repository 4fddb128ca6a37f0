import type { FastifyReply } from 'fastify';
import type { ArticleBytes } from '../../core/article-bytes.js';
import { LogPage, Trace } from '../../schema/articles.js';
import { Bytes, Matching } from '../../schema/basics.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { asPlainText } from '../bodies.js';

const id = Type.Object({ id: Type.String({ description: 'A Message-ID with its brackets, percent-encoded' }) });
const name = Type.String();
const article = { produces: ['text/plain'], response: { 200: Bytes } };

function sendArticle(reply: FastifyReply, { size, content }: ArticleBytes): Buffer {
  return asPlainText(reply.header('content-length', size), content);
}

export const articleRoutes: Routes<'articles'> = async (api, { articles }) => {
  api.get('/articles/:id', {
    config: { allow: ['read'], withinRights: true },
    schema: {
      summary: "An article's stored bytes: 404 if it was never here, 410 if it has gone",
      params: id,
      ...article,
    },
    handler: async (request, reply) => sendArticle(reply, await articles.byId(request.params.id, request.rights.read)),
  });

  api.delete('/articles/:id', {
    schema: {
      summary: 'Take an article out of its groups and feeds now. The next expire erases its bytes',
      params: id,
      querystring: Type.Object({
        forget: Type.Boolean({ default: false, description: 'Forget its ID too, so that it can be accepted again' }),
      }),
      response: { 204: Type.Null({ description: 'Removed' }) },
    },
    handler: async (request, reply) => {
      await articles.remove(request.params.id, request.query.forget);
      request.audit(`removed ${request.query.forget ? 'and forgot ' : ''}${request.params.id}`);
      return reply.code(204).send(null);
    },
  });

  api.get('/articles/:id/trace', {
    config: { allow: ['read'], withinRights: true },
    schema: { summary: 'What became of an article, and why', params: id, response: { 200: Trace } },
    handler: (request) => articles.trace(request.params.id, request.rights.read),
  });

  api.get('/groups/:name/:number', {
    config: { allow: ['read'], withinRights: true },
    schema: {
      summary: 'An article by its number in a group',
      params: Type.Object({ name, number: Matching('^[0-9]{1,30}$', 'an article number') }),
      ...article,
    },
    handler: async (request, reply) =>
      sendArticle(
        reply,
        await articles.byNumber(request.params.name, BigInt(request.params.number), request.rights.read),
      ),
  });

  api.get('/log', {
    config: { allow: ['read'] },
    schema: {
      summary: 'Verdicts in the order given: every stored article, and recent refusals',
      querystring: Type.Object({
        after: Type.Optional(Matching('^[0-9]{1,15}\\.[0-9]{1,15}$', 'the value of next from an earlier page')),
        last: Type.Optional(Type.Integer({ minimum: 0, maximum: 5000, description: 'Only the latest so many' })),
        limit: Type.Integer({ minimum: 1, maximum: 5000, default: 1000 }),
      }),
      response: { 200: LogPage },
    },
    handler: (request) => articles.log(request.query),
  });
};
