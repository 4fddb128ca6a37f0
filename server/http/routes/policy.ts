import type { FastifyReply } from 'fastify';
import Type from 'typebox';
import { Failure } from '../../base/failure.js';
import { download, parseUrl } from '../../net/download.js';
import type { Edit, Policy } from '../../news/policy.js';
import { Bytes, Count, Problem } from '../../schema/basics.js';
import { ActiveEdit } from '../../schema/groups.js';
import { paging } from '../../schema/paging.js';
import { Diff, Outline, PolicyFile, Review, Revision } from '../../schema/policy.js';
import type { Routes } from '../api.js';
import { asPlainText, bodyOf, bufferBodies } from '../bodies.js';
import { sendProblem } from '../problems.js';

const params = Type.Object({ file: PolicyFile });
const revisionParams = Type.Object({ file: PolicyFile, id: Count });
const text = { produces: ['text/plain'], response: { 200: Bytes } };
const textBody = { consumes: ['text/plain'], body: Bytes };

const editing = {
  headers: Type.Object({ 'if-match': Type.Optional(Type.String({ description: '412 unless this is the ETag' })) }),
  querystring: Type.Object({
    dryRun: Type.Boolean({ default: false, description: 'Report the diff and the effect, and change nothing' }),
  }),
  response: {
    200: Review,
    422: Type.Object({ ...Problem.properties, ...Review.properties }, { description: 'The file has errors' }),
  },
};

// Proxies that compress a reply weaken its tag, so W/ is ignored.
function tagsIn(ifMatch: string | undefined): string[] | undefined {
  if (ifMatch === undefined || ifMatch.trim() === '*') return undefined;
  return ifMatch.split(',').map((tag) => tag.trim().replace(/^(W\/)?"|"$/g, ''));
}

async function edit(
  policy: Policy,
  reply: FastifyReply,
  file: PolicyFile,
  change: Pick<Edit, 'text' | 'dryRun'>,
): Promise<Review> {
  const { request } = reply;
  const expectedTags = tagsIn(request.headers['if-match']);
  const { tag, ...review } = await policy.change(file, { ...change, author: request.caller.label, expectedTags });
  const [first] = review.errors;
  if (first)
    return sendProblem(reply, 422, `${file} is unchanged. Line ${first.line}: ${first.message}`, review) as never;
  if (tag) reply.header('etag', `"${tag}"`);
  if (review.revision) request.audit(`saved ${file} as revision ${review.revision}`);
  return review;
}

export const policyFileRoutes: Routes<'settings' | 'policy' | 'core' | 'groups'> = async (
  api,
  { settings, policy, core, groups },
) => {
  const { maxPolicyBytes } = settings;
  bufferBodies(api, maxPolicyBytes, `the file passes the limit of ${maxPolicyBytes} bytes (max-policy-bytes)`);
  api.addContentTypeParser('multipart/form-data', async () => {
    throw new Failure('BAD_REQUEST', 'send the file itself as the body, as with curl -T FILE');
  });

  api.put('/policy/:file', {
    config: { documented: textBody },
    schema: { summary: 'Save a policy file as a new revision, and put it in force', params, ...editing },
    handler: (request, reply) =>
      edit(policy, reply, request.params.file, { text: bodyOf(request), dryRun: request.query.dryRun }),
  });

  api.post('/policy/:file/check', {
    config: { allow: ['read'], documented: textBody },
    schema: {
      summary: "Only read a text: its errors, its warnings and its entries' fields",
      params,
      response: { 200: Outline },
    },
    handler: (request) => core.ask('outline', request.params.file, bodyOf(request)),
  });

  api.post('/groups/filter', {
    config: { documented: textBody },
    schema: {
      summary: "The lines of someone's active or newsgroups file, plain or gzipped, whose groups match. Saves nothing",
      querystring: Type.Object({
        patterns: Type.String({ default: 'all' }),
        url: Type.Optional(Type.String({ description: 'Fetch the list from there, and ignore the body' })),
      }),
      ...text,
    },
    handler: async (request, reply) => {
      const { url, patterns } = request.query;
      return asPlainText(
        reply,
        await groups.filter(url === undefined ? bodyOf(request) : await download(parseUrl(url)), patterns),
      );
    },
  });
};

export const policyRoutes: Routes<'policy'> = async (api, { policy }) => {
  api.get('/policy/:file', {
    config: { allow: ['read'] },
    schema: { summary: 'A policy file, with an ETag', params, ...text },
    handler: async (request, reply) => {
      const current = await policy.read(request.params.file);
      return asPlainText(reply.header('etag', `"${current.tag}"`), current.text);
    },
  });

  api.patch('/policy/active', {
    schema: {
      summary: 'Add, change or remove some groups, as a new revision of active',
      body: ActiveEdit,
      ...editing,
    },
    handler: (request, reply) => edit(policy, reply, 'active', { text: request.body, dryRun: request.query.dryRun }),
  });

  api.get('/policy/:file/revisions', {
    config: { allow: ['read'] },
    schema: {
      summary: "A policy file's revisions, newest first",
      params,
      querystring: Type.Object(paging),
      response: { 200: Type.Object({ revisions: Type.Array(Revision) }) },
    },
    handler: async ({ params: { file }, query }) => ({ revisions: policy.history(file, query.before, query.limit) }),
  });

  api.get('/policy/:file/revisions/:id', {
    config: { allow: ['read'] },
    schema: { summary: 'One revision, exactly as it was saved', params: revisionParams, ...text },
    handler: async (request, reply) =>
      asPlainText(reply, await policy.revision(request.params.file, request.params.id)),
  });

  api.get('/policy/:file/revisions/:id/diff', {
    config: { allow: ['read'] },
    schema: { summary: 'What one revision changed', params: revisionParams, response: { 200: Diff } },
    handler: ({ params: { file, id } }) => policy.diff(file, id),
  });
};
