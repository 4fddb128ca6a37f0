import { Failure } from '../../base/failure.js';
import { NO_GROUP } from '../../core/grant.js';
import { TooManyPosts } from '../../news/post-limit.js';
import { Posted } from '../../schema/articles.js';
import { Bytes, Problem } from '../../schema/basics.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { bodyOf, bufferBodies } from '../bodies.js';
import { sendProblem } from '../problems.js';

export const postRoutes: Routes<'settings' | 'posting'> = async (api, { settings, posting }) => {
  const { maxArticleBytes } = settings;
  bufferBodies(api, maxArticleBytes, `the article passes the limit of ${maxArticleBytes} bytes (max-article-bytes)`);

  api.post('/posts', {
    config: { allow: ['read'], withinRights: true, documented: { consumes: ['text/plain'], body: Bytes } },
    schema: {
      summary: 'Post an article, as an admin or a user who may. It needs From, Newsgroups and Subject',
      response: {
        200: Posted,
        202: Type.Object(Posted.properties, { description: 'It has gone to a moderator' }),
        422: Type.Object({ ...Problem.properties, ...Posted.properties }, { description: 'It was refused' }),
      },
    },
    handler: async (request, reply) => {
      const { caller, identity, rights } = request;
      if (rights.post === NO_GROUP) throw new Failure('FORBIDDEN', 'this token or user may not post');
      const posted = await posting.post(identity, bodyOf(request), caller.label).catch((error: Error) => {
        if (error instanceof TooManyPosts) return error;
        throw error;
      });
      if (posted instanceof TooManyPosts)
        return sendProblem(
          reply.header('retry-after', posted.retrySeconds),
          429,
          `too many posts: ${posted.message}`,
        ) as never;
      if (posted.verdict === 'accepted') return posted;
      if (posted.moderation) return reply.code(202).send(posted);
      return sendProblem(reply, 422, '', { ...posted, detail: `it was not posted: ${posted.detail}` }) as never;
    },
  });
};
