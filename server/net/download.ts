// Fetches a URL for an admin: http and https only.
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { BlockList } from 'node:net';
import { causeOf } from '../base/causes.js';
import { Failure } from '../base/failure.js';
import { version } from '../base/version.js';
import { checkedLookup, linkLocal, refuseLinkLocal } from './outbound-guard.js';

const MOST_REDIRECTS = 10;
const SILENCE_MS = 60_000;

/** Without the user name, password and query, which may be secrets. */
export function nameOfUrl(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

async function get(url: URL, refused: BlockList): Promise<IncomingMessage> {
  const client = { 'http:': http, 'https:': https }[url.protocol];
  if (!client) throw new Failure('BAD_REQUEST', `only http and https are fetched, not ${url.protocol}`, 'url');
  refuseLinkLocal(url, refused);
  const headers = { 'user-agent': `Tidings/${version}` };
  const request = client.get(url, { lookup: checkedLookup(refused), timeout: SILENCE_MS, agent: false, headers });
  request.on('timeout', () => request.destroy(new Error(`nothing came for ${SILENCE_MS / 1000} seconds`)));
  request.on('error', () => {}); // after the response has begun, it is the body that fails
  try {
    return (await once(request, 'response'))[0];
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure('TRY_LATER', `cannot fetch ${nameOfUrl(url)}: ${causeOf(error)}`);
  }
}

export async function download(start: URL, refused = linkLocal): Promise<IncomingMessage> {
  let url = start;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await get(url, refused);
    const status = response.statusCode ?? 0;
    if (status === 200 || status === 204) return response;
    response.destroy();
    const { location } = response.headers;
    if (status < 300 || status >= 400 || !location || !URL.canParse(location, url.href)) {
      const passing = status >= 500 || status === 408 || status === 429;
      throw new Failure(
        passing ? 'TRY_LATER' : 'NOT_FOUND',
        `${nameOfUrl(url)} answered ${status} ${response.statusMessage}`,
      );
    }
    url = new URL(location, url);
  }
  throw new Failure('NOT_FOUND', `${nameOfUrl(start)} redirects more than ${MOST_REDIRECTS} times`);
}

export function parseUrl(text: string): URL {
  if (URL.canParse(text.trim())) return new URL(text.trim());
  throw new Failure('BAD_REQUEST', 'that is not a URL; it should start with http:// or https://', 'url');
}
