// Calls to another Tidings, with a peer's token. A redirect is followed only within the same origin.
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { version } from '../base/version.js';
import { causeOf, checkedLookup, refuseLinkLocal } from '../net/outbound-guard.js';
import type { CallOptions } from './nntp-client.js';

const MOST_REDIRECTS = 5;
const LONGEST_ANSWER = 4 << 20;

async function send(
  { remote, signal, timeoutSeconds }: CallOptions,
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
    timeout: timeoutSeconds * 1000,
    agent: false,
    ca: remote.ca,
    signal,
  });
  request.on('error', () => {}).on('timeout', () => request.destroy(new Error('it has fallen silent')));
  try {
    const [response] = (await once(request.end(body), 'response')) as [IncomingMessage];
    const { socket } = response;
    return response.once('close', () => socket.destroy());
  } catch (error) {
    throw new Error(`cannot call ${url.host}: ${signal.aborted ? 'it does not answer' : causeOf(error)}`);
  }
}

export async function jsonOf<T>(response: IncomingMessage): Promise<T> {
  let text = '';
  for await (const piece of response.setEncoding('utf8')) {
    text += piece;
    if (text.length > LONGEST_ANSWER) break;
  }
  try {
    return JSON.parse(text) ?? {};
  } catch {
    throw new Error('its answer is not JSON, so it does not seem to be a Tidings');
  }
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
      const words = `${detail ?? http.STATUS_CODES[status]}`.slice(0, 500);
      const { password } = callOptions.remote;
      throw new Error(`it answered ${status}: ${password ? words.replaceAll(password, '(token)') : words}`);
    }
    response.destroy();
    const next = new URL(headers.location, url);
    if (next.origin !== url.origin) throw new Error(`it redirects to ${next.origin}, where the token is not sent`);
    url = next;
  }
}

/** The name of our feed there: the only one that a peer's token sees. */
export async function feedThere(callOptions: CallOptions, ourName: string): Promise<string | undefined> {
  const { feeds } = await jsonOf<{ feeds?: { site: string }[] }>(await callTidings(callOptions, '/feeds'));
  if (!Array.isArray(feeds)) throw new Error('it does not seem to be a Tidings');
  return (
    feeds.find(({ site }) => site.toLowerCase() === ourName.toLowerCase()) ??
    (feeds.length === 1 ? feeds[0] : undefined)
  )?.site;
}
