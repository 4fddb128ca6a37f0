// A real server in a process of its own, on a scratch folder, and the tidings command.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/server/cli/main.js', import.meta.url));
export const SITE = 'here.example';
export const PASSWORD = 'a password for tests';
export const ADMIN = 'admin-token-for-tests';

// A test names the authorities that it wants trusted, and loading others would slow every start.
const environment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(TIDINGS_|NODE_EXTRA_CA_CERTS$)/.test(name)),
);
const cleanUps = new WeakMap();

/** Runs when the test ends, last first, so that a server stops before its folder goes. */
export function atEnd(t, cleanUp) {
  if (!cleanUps.has(t)) {
    cleanUps.set(t, []);
    t.after(async () => {
      for (const each of cleanUps.get(t).reverse()) await each();
    });
  }
  cleanUps.get(t).push(cleanUp);
}

export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'tidings-test-'));
  atEnd(t, () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const daysOn = (days) => new Date(Date.now() + days * 86_400_000).toISOString();

export async function eventually(check, what = 'the condition') {
  for (let tries = 0; tries < 1500; tries++, await delay(20)) {
    const result = await check();
    if (result) return result;
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** `wrapper` is a command that execs the rest of its arguments. */
export function launch(words, { env = {}, main = MAIN, wrapper = [] } = {}) {
  const [program, ...rest] = [...wrapper, process.execPath, main, ...words];
  const child = spawn(program, rest, { env: { ...environment, ...env } });
  const seen = { child, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('latin1').on('data', (text) => {
      seen[name] += text;
    });
  }
  child.stdin.on('error', () => {});
  seen.ended = once(child, 'close').then(([status]) => ({ status, stdout: seen.stdout, stderr: seen.stderr }));
  return seen;
}

export function tidings(words, { input, ...options } = {}) {
  const running = launch(words, options);
  running.child.stdin.end(input);
  return running.ended;
}

/** Runs the command on a terminal, and gives `answer` if it asks. It needs `script`. */
export function onTerminal(words, answer, options) {
  const running = launch(words, { ...options, wrapper: ['sh', '-c', 'exec script -qec "$*" /dev/null', 'sh'] });
  running.child.stdout.on('data', function reply() {
    if (!running.stdout.includes('[y/N]')) return;
    running.child.stdout.off('data', reply);
    running.child.stdin.write(`${answer}\n`);
  });
  return running.ended;
}

async function answerOf(response) {
  const bytes = await buffer(response);
  const json = /json/.test(response.headers['content-type']) ? JSON.parse(bytes) : undefined;
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString('latin1'), json };
}

export class Server {
  constructor(running, folder, url) {
    const { nntpPort, nntpsPort } = JSON.parse(/^.*"ready".*$/m.exec(running.stdout)?.[0] ?? '{}');
    Object.assign(this, { running, folder, url, nntpPort, nntpsPort });
  }

  /** Begins a request whose body the caller writes. */
  begin(method, path, { token = ADMIN, headers = {} } = {}) {
    const url = `${this.url}${/^\/(healthz|readyz|metrics|api)/.test(path) ? '' : '/api/v1'}${path}`;
    const authorization = token ? { authorization: `Bearer ${token}` } : {};
    const sending = request(url, {
      method,
      headers: { connection: 'keep-alive', ...authorization, ...headers },
      agent: false,
    });
    sending.on('error', () => {});
    const answer = once(sending, 'response').then(([response]) => answerOf(response));
    answer.catch(() => {});
    return { sending, answer };
  }

  call(method, path, body, options) {
    const { sending, answer } = this.begin(method, path, options);
    sending.end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
    return answer.finally(() => sending.destroy());
  }

  async ok(...call) {
    const answer = await this.call(...call);
    assert.ok(answer.status < 300, `${call[0]} ${call[1]}: ${answer.status} ${answer.text.slice(0, 500)}`);
    return answer;
  }

  get = async (path, options) => (await this.ok('GET', path, undefined, options)).json;
  setPolicy = async (file, text) => (await this.ok('PUT', `/policy/${file}`, text)).json;
  upload = async (batch, options) => (await this.ok('POST', '/batches?verdicts=all', batch, options)).json;
  expire = async (body = {}) => (await this.ok('POST', '/expire', body)).json;
  article = (id) => this.call('GET', `/articles/${encodeURIComponent(id)}`);
  trace = (id) => this.get(`/articles/${encodeURIComponent(id)}/trace`);
  token = async (body) => (await this.ok('POST', '/tokens', body)).json.token;
  feed = async (site) => (await this.get('/feeds')).feeds.find((feed) => feed.site === site);
  setPeer = async (site, body) => (await this.ok('PUT', `/peers/${site}`, body)).json;
  count = async () => (await this.get('/status')).articles;
  peek = async (site, query = 'maxBytes=9999999999') => this.ok('GET', `/feeds/${site}/batch?${query}`);
  acknowledge = (site, batch) => this.ok('POST', `/feeds/${site}/ack`, { cursor: batch.headers['tidings-cursor'] });

  signIn = (name, password, headers) => this.call('POST', '/session', { name, password }, { token: null, headers });

  /** Makes a user, and returns the headers of their session. */
  async session(name, role) {
    await this.ok('PUT', `/users/${name}`, { role, password: PASSWORD });
    const { headers, json } = await this.signIn(name, PASSWORD);
    return { cookie: headers['set-cookie'][0].split(';')[0], 'tidings-csrf': json.csrf };
  }

  setupLink = () => eventually(() => /http\S+#\/setup\/\S+/.exec(this.running.stderr)?.[0], 'the link');

  stop(signal = 'SIGTERM') {
    this.running.child.kill(signal);
    return this.running.ended;
  }
}

export async function startServer(t, { folder = scratchFolder(t), flags = [], env, wrapper, main } = {}) {
  const running = launch(['serve', '--data', folder, '--port', '0', ...flags], {
    env: env ?? { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_SITE: SITE },
    wrapper,
    main,
  });
  const url = await eventually(() => {
    assert.equal(running.child.exitCode, null, running.stderr);
    return /"url":"([^"]+)".*"ready"/.exec(running.stdout)?.[1];
  }, 'the server');
  const server = new Server(running, folder, url);
  atEnd(t, () => server.stop('SIGKILL'));
  return server;
}
