import type { FastifyReply } from 'fastify';
import { Failure } from '../../base/failure.js';
import type { Change } from '../../changes/change.js';
import { download, parseUrl } from '../../net/download.js';
import type { Planned } from '../../news/policy.js';
import { Bytes, Count, Problem } from '../../schema/basics.js';
import { reported } from '../../schema/changes.js';
import { ActiveEdit } from '../../schema/groups.js';
import { paging } from '../../schema/paging.js';
import { Diff, Outline, PolicyFile, Review, Revision } from '../../schema/policy.js';
import Type from '../../schema/typebox.js';
import type { RouteParts, Routes } from '../api.js';
import { asPlainText, bodyOf, bufferBodies } from '../bodies.js';
import { changing, intentOf } from '../changing.js';
import { sendProblem } from '../problems.js';

const params = Type.Object({ file: PolicyFile });
const revisionParams = Type.Object({ file: PolicyFile, id: Count });
const text = { produces: ['text/plain'], response: { 200: Bytes } };
const textBody = { consumes: ['text/plain'], body: Bytes };

const reviewed = {
  200: Type.Object({ ...Review.properties, ...reported }),
  422: Type.Object({ ...Problem.properties, ...Review.properties }, { description: 'The file has errors' }),
};

async function edit(
  { changes, policy }: Pick<RouteParts, 'changes' | 'policy'>,
  reply: FastifyReply,
  file: PolicyFile,
  plan: (change: Change) => Promise<Planned>,
) {
  const { result, change } = await changes.make(intentOf(reply.request), async (one) => {
    const made = { review: await plan(one), tag: '' };
    const readTag = async () => Object.assign(made, { tag: (await policy.read(file)).tag });
    if (one.intent.dryRun || one.steps.length === 0) await readTag();
    else one.add({ apply: readTag });
    return made;
  });
  const { review, tag } = result;
  const [first] = review.errors;
  if (first)
    return sendProblem(reply, 422, `${file} is unchanged. Line ${first.line}: ${first.message}`, review) as never;
  reply.header('etag', `"${tag}"`);
  return { ...review, change };
}

export const policyFileRoutes: Routes<'settings' | 'changes' | 'policy' | 'core' | 'groups'> = async (api, parts) => {
  const { settings, policy, core, groups } = parts;
  const { maxPolicyBytes } = settings;
  bufferBodies(api, maxPolicyBytes, `the file passes the limit of ${maxPolicyBytes} bytes (max-policy-bytes)`);
  api.addContentTypeParser('multipart/form-data', async () => {
    throw new Failure('BAD_REQUEST', 'send the file itself as the body, as with curl -T FILE');
  });

  api.put('/policy/:file', {
    config: { documented: textBody },
    schema: {
      summary: 'Save a policy file as a new revision, and put it in force',
      params,
      ...changing({
        add: Type.Boolean({ default: false, description: 'Of active: only add the groups that it lacks' }),
      }),
      response: reviewed,
    },
    handler: (request, reply) => {
      const [{ file }, { add }, body] = [request.params, request.query, bodyOf(request)];
      if (add && file !== 'active') throw new Failure('BAD_REQUEST', 'only active can be added to', 'add');
      return edit(parts, reply, file, (change) =>
        add ? policy.planNewGroups(change, body) : policy.planReplacement(change, file, body),
      );
    },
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

export const policyRoutes: Routes<'changes' | 'policy'> = async (api, parts) => {
  const { policy } = parts;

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
      ...changing(),
      response: reviewed,
    },
    handler: (request, reply) => edit(parts, reply, 'active', (change) => policy.planGroupEdit(change, request.body)),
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
