// Calls to another Tidings, with a peer's token. A redirect is followed only within the same origin.
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { causeOf } from '../base/causes.js';
import { version } from '../base/version.js';
import { checkedLookup, refuseLinkLocal } from '../net/outbound-guard.js';
import type { Remote } from '../state/peers.js';
import type { CallOptions } from './nntp-client.js';

const MOST_REDIRECTS = 5;
const LONGEST_ANSWER = 4 << 20;

async function send(
  { remote, signal, timeoutSeconds, silence }: CallOptions,
  url: URL,
  body?: Buffer,
): Promise<IncomingMessage> {
  refuseLinkLocal(url);
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    method: body ? 'POST' : 'GET',
    headers: {
      'user-agent': `Tidings/${version}`,
      authorization: `Bearer ${remote.password ?? ''}`,
      connection: 'keep-alive',
    },
    lookup: checkedLookup(),
    timeout: (silence?.seconds ?? timeoutSeconds) * 1000,
    agent: false,
    ca: remote.ca,
    signal,
  });
  // The socket's timer first runs until the call counts as silent, and then until it is given up.
  let mayWait = silence !== undefined;
  const waitInFull = (socket: Socket | null): void => {
    mayWait = false;
    socket?.setTimeout(timeoutSeconds * 1000);
  };
  request
    .on('error', () => {})
    .once('socket', (socket) =>
      socket.on('timeout', () => {
        if (!mayWait) return void request.destroy(new Error('it has fallen silent'));
        silence?.began();
        waitInFull(socket);
      }),
    );
  try {
    const [response] = (await once(request.end(body), 'response')) as [IncomingMessage];
    waitInFull(response.socket);
    const { socket } = response;
    return response.once('close', () => socket.destroy());
  } catch (error) {
    throw new Error(`cannot call ${url.host}: ${signal.aborted ? 'it does not answer' : causeOf(error)}`);
  }
}

export class AnswerTooLong extends Error {}

export class CallRefused extends Error {
  constructor(
    readonly status: number,
    words: string,
  ) {
    super(`it answered ${status}: ${words}`);
  }
}

export async function jsonOf<T>(response: IncomingMessage, limit = LONGEST_ANSWER): Promise<T> {
  let text = '';
  for await (const piece of response.setEncoding('utf8')) {
    text += piece;
    if (text.length > limit) throw new AnswerTooLong(`its answer passes the limit of ${limit} bytes`);
  }
  try {
    return JSON.parse(text) ?? {};
  } catch {
    throw new Error('its answer is not JSON, so it does not seem to be a Tidings');
  }
}

/** What the other side says may quote what it was told. */
export function withoutToken({ password }: Remote, text: string): string {
  return password ? text.replaceAll(password, '(token)') : text;
}

/** A POST if there is a body. Throws unless it succeeds. */
export async function callTidings(callOptions: CallOptions, route: string, body?: Buffer): Promise<IncomingMessage> {
  let url = new URL(`${callOptions.remote.url}/api/v1${route}`);
  for (let redirects = 0; ; redirects++) {
    callOptions.transcribe?.(`> ${body ? 'POST' : 'GET'} ${url.href}`);
    const response = await send(callOptions, url, body);
    const { statusCode: status = 0, headers } = response;
    callOptions.transcribe?.(`< ${status} ${http.STATUS_CODES[status] ?? ''}`);
    if (status === 200 || status === 204) return response;
    if (status < 300 || status >= 400 || !headers.location || redirects === MOST_REDIRECTS) {
      const { detail } = await jsonOf<{ detail?: string }>(response).catch(() => ({ detail: undefined }));
      const words = withoutToken(callOptions.remote, `${detail ?? http.STATUS_CODES[status]}`).slice(0, 500);
      throw new CallRefused(status, words);
    }
    response.destroy();
    const next = new URL(headers.location, url);
    if (next.origin !== url.origin) throw new Error(`it redirects to ${next.origin}, where the token is not sent`);
    url = next;
  }
}

/** The name of our feed there: the only one that a peer's token sees. */
export async function feedThere(callOptions: CallOptions): Promise<string | undefined> {
  const { feeds } = await jsonOf<{ feeds?: { site: string }[] }>(await callTidings(callOptions, '/feeds'));
  if (!Array.isArray(feeds)) throw new Error('it does not seem to be a Tidings');
  return (
    feeds.find(({ site }) => site.toLowerCase() === callOptions.ourName.toLowerCase()) ??
    (feeds.length === 1 ? feeds[0] : undefined)
  )?.site;
}
