// Posts JSON to a URL. No error quotes the URL's path or the answer's text, either of which may hold a secret.
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { causeOf } from '../base/causes.js';
import { version } from '../base/version.js';
import { checkedLookup, refuseLinkLocal } from './outbound-guard.js';

const WITHIN_MS = 15_000;

/** Throws unless the answer is 2xx. A name and password in the URL are sent by Basic authentication. */
export async function postJson(url: URL, value: unknown, signal: AbortSignal): Promise<string> {
  refuseLinkLocal(url);
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    method: 'POST',
    headers: { 'user-agent': `Tidings/${version}`, 'content-type': 'application/json' },
    lookup: checkedLookup(),
    agent: false,
    signal,
  });
  const timer = setTimeout(() => request.destroy(new Error('it does not answer')), WITHIN_MS);
  const [{ statusCode: status = 0 }] = (await once(request.on('error', () => {}).end(JSON.stringify(value)), 'response')
    .catch((error) => Promise.reject(new Error(causeOf(error))))
    .finally(() => {
      clearTimeout(timer);
      request.destroy();
    })) as [IncomingMessage];
  const answer = `it answered ${status} ${http.STATUS_CODES[status] ?? ''}`.trimEnd();
  if (status >= 200 && status < 300) return answer;
  throw new Error(status >= 300 && status < 400 ? `${answer}, and redirects are not followed` : answer);
}
