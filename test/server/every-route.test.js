// Drives every route with values made from the OpenAPI document. SEED and REQUESTS make it look elsewhere, or longer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { article, batchOf } from '../support/articles.js';
import { RequestGenerator } from '../support/generated-requests.js';
import { ADMIN, eventually, PASSWORD, startServer } from '../support/site.js';

const SEED = Number(process.env.SEED ?? 1);
const REQUESTS = Number(process.env.REQUESTS ?? 20);
const DUMP = /undefined|\[object|must match|\^\[|SQLITE|FST_|ERR_|error:[0-9A-F]{8}|incorrect header|\n\s+at /;
const ABOUT_NO_FIELD = /^the body |has no (password|backup folder|URL to ask)/;

function faultOf({ status, headers, json }, sent, { requestBody }) {
  if (status < 400) return undefined;
  if (status >= 500 && status !== 503) return 'the server failed';
  if (!headers['content-type']?.startsWith('application/problem+json')) return 'it is no problem document';
  const dump = DUMP.exec(json.detail)?.[0];
  if (!json.detail || (dump && !sent.includes(dump))) return 'it is no sentence';
  const takesFile = Object.values(requestBody?.content ?? {})[0]?.schema.format === 'binary';
  if (status === 400 && !('field' in json) && !takesFile && !ABOUT_NO_FIELD.test(json.detail))
    return 'it names no field';
  return undefined;
}

test('no value makes any route fail, or answer with a dump', async (t) => {
  const server = await startServer(t);
  await server.setPolicy('sys', 'ME:all\nnorth:all/all:f:\n');
  const newgroup = article(3, { headers: 'Control: newgroup new.group\nApproved: a@test.example\n' });
  await server.upload(batchOf([article(1), article(2), newgroup]));
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.1'] } });
  await server.ok('PUT', '/users/ann', { role: 'read', password: PASSWORD });
  const tokens = {
    nobody: null,
    peer: await server.token({ role: 'peer', site: 'north' }),
    read: await server.token({ role: 'read' }),
    admin: ADMIN,
  };
  const { paths } = await server.get('/openapi.json');
  const order = ['get', 'post', 'patch', 'put', 'delete']; // what removes things comes last
  const routes = order.flatMap((method) =>
    Object.entries(paths).flatMap(([path, methods]) => (methods[method] ? [[method, path, methods[method]]] : [])),
  );
  const generator = new RequestGenerator(SEED, server.url);
  const [faults, succeeded] = [new Map(), new Set()];
  let count = 0;
  for (const [role, token] of Object.entries(tokens)) {
    for (const [method, template, operation] of routes) {
      // A trial takes many seconds, and its one number is checked as all the others are.
      if (role === 'admin' && method === 'post' && template.includes('/trials/')) continue;
      const allowed = operation['x-roles']?.includes(role) ?? role === 'nobody';
      for (const { path, headers, body } of generator.requests(template, operation, REQUESTS)) {
        const sent = `${role}: ${method} ${path} ${JSON.stringify(headers)} ${body ?? ''}`;
        const answer = await server
          .call(method.toUpperCase(), path, body, { token, headers })
          .catch((error) => assert.fail(`${sent.slice(0, 600)}: ${error.message}\n${server.running.stderr}`));
        const fault = faultOf(answer, decodeURIComponent(path.replaceAll('+', ' ')) + body, operation);
        if (fault)
          faults.set(`${method} ${template}: ${fault}`, `${sent.slice(0, 400)} -> ${answer.text.slice(0, 300)}`);
        if (answer.status < 300) succeeded.add(method + template);
        count++;
        if (!allowed) break;
      }
    }
  }
  t.diagnostic(`${count} requests; ${succeeded.size} of ${routes.length} routes were seen to succeed too`);
  const logged = server.running.stdout.match(/^.*a request failed.*$/gm)?.slice(0, 5) ?? [];
  assert.deepEqual([...faults, ...logged], []);
  assert.ok(succeeded.size > routes.length * 0.7, 'most requests are turned away before they reach their route');
  assert.deepEqual((await server.ok('POST', '/check')).json.flaws, []);
  assert.equal((await server.stop()).status, 0);
});

test('every route that acts either honours dryRun or refuses it', async (t) => {
  const server = await startServer(t, { flags: ['--expire-schedule', 'off', '--hold-days', '0'] });
  await server.setPolicy('sys', 'ME:all\nnorth:all/all:f:\n');
  const newgroup = article(3, { headers: 'Control: newgroup new.group\nApproved: a@test.example\n' });
  await server.upload(batchOf([article(1), article(2), newgroup]));
  await server.setPolicy('explist', 'all x 0 -\n');
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.1'] } });
  await server.ok('PUT', '/users/ann', { role: 'read', password: PASSWORD });
  await eventually(async () => (await server.get('/controls')).waiting > 0, 'the control message');
  const shown = ['/audit', '/changes', '/runs', '/tokens', '/users', '/peers', '/controls', '/policy/active'];
  const state = async () => [
    await server.count(),
    (await server.feed('north')).queued,
    ...(await Promise.all(shown.map(async (path) => (await server.ok('GET', path)).text))),
  ];
  const before = await state();
  const generator = new RequestGenerator(SEED, server.url);
  const honoured = new Set();
  for (const [template, { get: _, ...methods }] of Object.entries((await server.get('/openapi.json')).paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      const route = `${method.toUpperCase()} ${template.replace('/api/v1', '')}`;
      const hasDryRun = operation.parameters?.some(({ name }) => name === 'dryRun');
      const requests = [...generator.requests(template, operation, hasDryRun ? REQUESTS : 1)];
      for (const [i, { path, body }] of requests.entries()) {
        for (const spelling of i === 0 ? ['dry_run', 'dryRun'] : ['dryRun']) {
          const url = `${path.replace(/(?<=[?&])dryRun=[^&]*/, '')}&${spelling}=true`;
          const { status, json } = await server.call(method.toUpperCase(), url, body);
          if (!hasDryRun || spelling !== 'dryRun') assert.deepEqual([status, json.field], [400, spelling], route);
          if (status < 300) honoured.add(route);
        }
      }
      assert.deepEqual(await state(), before, route);
    }
  }
  for (const route of ['POST /expire', 'POST /imports', 'PUT /policy/{file}', 'POST /feeds/{site}/drop'])
    assert.ok(honoured.has(route), route);
  assert.equal((await server.ok('POST', '/expire?dryRun=false', { dryRun: true })).json.dryRun, true);
  await server.ok('POST', '/checkpoint?dryRun=false');
  assert.equal((await server.expire()).expired, 3);
});
