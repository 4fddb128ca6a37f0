import Type from 'typebox';
import { Failure } from '../../news/failure.js';
import { Bytes, Count, Problem } from '../../schema/basics.js';
import { paging } from '../../schema/paging.js';
import { PolicyFile, Review, Revision } from '../../schema/policy.js';
import type { Routes } from '../api.js';
import { asPlainText, bufferBodies } from '../bodies.js';
import { handleError, sendProblem } from '../problems.js';

const params = Type.Object({ file: PolicyFile });
const text = { produces: ['text/plain'], response: { 200: Bytes } };

// Proxies that compress a reply weaken its tag, so W/ is ignored.
function tagsIn(ifMatch: string | undefined): string[] | undefined {
  if (ifMatch === undefined || ifMatch.trim() === '*') return undefined;
  return ifMatch.split(',').map((tag) => tag.trim().replace(/^(W\/)?"|"$/g, ''));
}

export const policyRoutes: Routes = async (api, { site }) => {
  const { maxPolicyBytes } = site.settings;
  bufferBodies(api, maxPolicyBytes);
  api.addContentTypeParser('multipart/form-data', async () => {
    throw new Failure('BAD_REQUEST', 'send the file itself as the body, as with curl -T FILE');
  });
  api.setErrorHandler((error: Parameters<typeof handleError>[0], request, reply) =>
    error.code === 'FST_ERR_CTP_BODY_TOO_LARGE'
      ? sendProblem(reply, 413, `the file passes the limit of ${maxPolicyBytes} bytes (max-policy-bytes)`)
      : handleError(error, request, reply),
  );

  api.get(
    '/policy/:file',
    { config: { allow: ['read'] }, schema: { summary: 'A policy file, with an ETag', params, ...text } },
    async (request, reply) => {
      const current = await site.policy.read(request.params.file);
      asPlainText(reply.header('etag', `"${current.tag}"`));
      return current.text;
    },
  );

  api.put(
    '/policy/:file',
    {
      config: { documented: { consumes: ['text/plain'], body: Bytes } },
      schema: {
        summary: 'Save a policy file as a new revision, and put it in force',
        params,
        headers: Type.Object({
          'if-match': Type.Optional(Type.String({ description: '412 unless this is the ETag' })),
        }),
        querystring: Type.Object({
          dryRun: Type.Boolean({ default: false, description: 'Report the effect and change nothing' }),
        }),
        response: {
          200: Review,
          422: Type.Object({ ...Problem.properties, ...Review.properties }, { description: 'The file has errors' }),
        },
      },
    },
    async (request, reply) => {
      const { file } = request.params;
      const { tag, ...review } = await site.policy.change(file, {
        text: Buffer.isBuffer(request.body) ? request.body : Buffer.alloc(0),
        author: request.caller.label,
        dryRun: request.query.dryRun,
        expectedTags: tagsIn(request.headers['if-match']),
      });
      const [first] = review.errors;
      if (first) return sendProblem(reply, 422, `${file} is unchanged. Line ${first.line}: ${first.message}`, review);
      if (tag) reply.header('etag', `"${tag}"`);
      return review;
    },
  );

  api.get(
    '/policy/:file/revisions',
    {
      config: { allow: ['read'] },
      schema: {
        summary: "A policy file's revisions, newest first",
        params,
        querystring: Type.Object(paging),
        response: { 200: Type.Object({ revisions: Type.Array(Revision) }) },
      },
    },
    async ({ params: { file }, query }) => ({ revisions: site.policy.history(file, query.before, query.limit) }),
  );

  api.get(
    '/policy/:file/revisions/:id',
    {
      config: { allow: ['read'] },
      schema: {
        summary: 'One revision, exactly as it was saved',
        params: Type.Object({ file: PolicyFile, id: Count }),
        ...text,
      },
    },
    async (request, reply) => {
      const saved = await site.policy.revision(request.params.file, request.params.id);
      asPlainText(reply);
      return saved;
    },
  );
};
