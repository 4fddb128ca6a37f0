// An HTTP proxy in front of the S3 store, which records requests and spoils those that a test picks.
// docs/development.md lists its members and faults.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUCKET, s3Environment } from '../../dist/bench/s3.js';

const REFUSALS = {
  error: [500, 'InternalError'],
  'slow-down': [503, 'SlowDown'],
  conflict: [409, 'ConditionalRequestConflict'],
};
/** A client gets over these by trying again at once. */
const PASSING_FAULTS = [...Object.keys(REFUSALS), 'cut-request', 'lose-reply', 'cut-reply'];
const FAULTS = [...PASSING_FAULTS, 'hang', 'flip-byte', 'ignore-conditions'];
const CONDITIONS = ['if-match', 'if-none-match'];
const HOP_HEADERS = ['connection', 'keep-alive', 'expect', 'transfer-encoding'];

const without = (headers, names) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)));
const isConditionalWrite = ({ method, headers }) =>
  !['GET', 'HEAD'].includes(method) && CONDITIONS.some((name) => name in headers);

function refusal([status, code]) {
  const xml = `<Error><Code>${code}</Code><Message>The test's proxy refused this.</Message></Error>`;
  const body = Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>\n${xml}`);
  return { status, headers: { 'content-type': 'application/xml' }, body };
}

export class ObjectStoreProxy {
  requests = [];
  rule;
  #store;
  #isDown = false;
  #hooks = [];
  #server = createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => this.#handle(incoming, outgoing));

  constructor(store) {
    this.#store = store;
  }

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.port = this.#server.address().port;
    this.env = s3Environment(this.port, this.#store.prefix);
    return this;
  }

  close() {
    this.down();
    return once(this.#server.close(), 'close');
  }

  /** It keeps its port, which another test could otherwise take. */
  down() {
    this.#isDown = true;
    this.#server.closeAllConnections();
  }

  up() {
    this.#isDown = false;
  }

  beforeRequest = (n, hook) => this.#hooks.push({ when: 'before', number: this.requests.length + n, hook });
  afterRequest = (n, hook) => this.#hooks.push({ when: 'after', number: this.requests.length + n, hook });

  /** `rate` is the share of requests that get one of `faults`. Each request waits up to `maxDelay` milliseconds. */
  randomFaults(seed, { rate = 0.2, faults = PASSING_FAULTS, maxDelay = 0 } = {}) {
    const earlier = this.requests.length;
    this.rule = (record) => {
      const digest = createHash('sha256')
        .update(`${seed} ${record.number - earlier}`)
        .digest();
      const [whether, which, wait] = [0, 4, 8].map((offset) => digest.readUInt32BE(offset) / 2 ** 32);
      const fitting = faults.filter((fault) => fault !== 'conflict' || isConditionalWrite(record));
      const fault = whether < rate ? fitting[Math.floor(which * fitting.length)] : undefined;
      return { fault, delay: wait * maxDelay };
    };
  }

  /** A key leaves out the prefix, and is empty for a request about the whole bucket, such as a listing. */
  #record({ method, url, headers }) {
    const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
    const key = decodeURIComponent(pathname).replace(new RegExp(`^/${BUCKET}/?(${this.#store.prefix}/)?`), '');
    const [number, query] = [this.requests.length + 1, Object.fromEntries(searchParams)];
    const record = { number, method, key, query, range: headers.range, headers, requestBytes: 0, replyBytes: 0 };
    this.requests.push(record);
    return record;
  }

  #planFor(record) {
    const chosen = this.#isDown ? 'cut-request' : this.rule?.(record) || {};
    const plan = typeof chosen === 'string' ? { fault: chosen } : chosen;
    assert.ok(!plan.fault || FAULTS.includes(plan.fault), `the proxy has no fault called ${plan.fault}`);
    return plan;
  }

  async #runHooks(when, record) {
    for (const each of this.#hooks) if (each.when === when && each.number === record.number) await each.hook(record);
  }

  /** A request that arrived whole goes on even if its sender has died since, as it would on a network. */
  async #handle(incoming, outgoing) {
    const record = this.#record(incoming);
    const { fault, delay, offset } = this.#planFor(record);
    record.fault = fault;
    const body = await buffer(incoming).catch(() => undefined);
    record.requestBytes = body?.length ?? 0;
    await this.#runHooks('before', record);
    if (delay) await sleep(delay, undefined, { ref: false });
    const reply = body && !this.#isDown ? await this.#replyTo(incoming.url, record, body) : undefined;
    record.status = reply?.status;
    await this.#runHooks('after', record);
    if (fault === 'hang') return;
    if (!reply || fault === 'lose-reply' || (fault === 'cut-reply' && reply.body.length === 0)) {
      outgoing.destroy();
      return;
    }

    const half = reply.body.length >> 1;
    if (fault === 'flip-byte') reply.body[offset ?? half] ^= 1;
    record.replyBytes = fault === 'cut-reply' ? half : reply.body.length;
    outgoing.writeHead(reply.status, { 'content-length': reply.body.length, ...reply.headers });
    if (fault === 'cut-reply') outgoing.write(reply.body.subarray(0, half), () => outgoing.destroy());
    else outgoing.end(reply.body);
  }

  async #replyTo(url, record, body) {
    const { fault, method } = record;
    if (fault === 'cut-request' || fault === 'hang') return undefined;
    if (fault in REFUSALS) return refusal(REFUSALS[fault]);
    // The Host header stays as the client wrote it, because the signature covers it.
    const headers = fault === 'ignore-conditions' ? await this.#unconditional(url, record) : record.headers;
    const target = { host: '127.0.0.1', port: this.#store.port, path: url, agent: false };
    const sending = request({ ...target, method, headers: without(headers, HOP_HEADERS) });
    try {
      const [response] = await once(sending.on('error', () => {}).end(body), 'response');
      const bytes = await buffer(response);
      return { status: response.statusCode, headers: without(response.headers, HOP_HEADERS), body: bytes };
    } catch (error) {
      record.storeError = error;
      return undefined;
    }
  }

  /** The signature covers the conditions too, so a request that had any is signed again, with the right keys. */
  async #unconditional(url, { method, query, headers }) {
    if (!CONDITIONS.some((name) => name in headers)) return headers;
    const signer = await this.#store.client.config.signer();
    const unsigned = { method, path: url.split('?')[0], query, headers: without(headers, CONDITIONS) };
    return (await signer.sign(unsigned)).headers;
  }
}
