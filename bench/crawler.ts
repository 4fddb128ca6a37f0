// Follows the links of a loopback site's public pages as fast as it can, from a thread of its own.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

const [CONNECTIONS, MOST_REQUESTS, SEARCH_EVERY] = [32, 50_000, 10];

interface Start {
  url: string;
  /** What it searches for. */
  word: string;
}

export interface Crawl {
  served: number;
  refused: number;
  unforeseen: number;
  seconds: number;
  /** False if it reached its bound before the job ended. */
  lasted: boolean;
}

export async function crawlDuring(start: Start, job: () => Promise<void>): Promise<Crawl> {
  const worker = new Worker(new URL(import.meta.url), { workerData: start });
  try {
    const ended = once(worker, 'message');
    await job();
    worker.postMessage('stop');
    return (await ended)[0];
  } finally {
    await worker.terminate();
  }
}

if (!isMainThread && parentPort) {
  const { url, word } = workerData as Start;
  const agent = new Agent({ keepAlive: true });
  const [known, pending] = [new Set([url]), [url]];
  const crawl: Crawl = { served: 0, refused: 0, unforeseen: 0, seconds: 0, lasted: false };
  let sent = 0;
  parentPort.once('message', () => {
    crawl.lasted = true;
  });
  const visit = async (number: number): Promise<void> => {
    const page = number % SEARCH_EVERY ? (pending.shift() ?? url) : `${url}-/search?q=${word}`;
    const headers = { 'x-forwarded-for': `2001:db8:${number.toString(16)}::1` };
    const [response] = await once(request(page, { agent, headers }).end(), 'response');
    const body = await text(response);
    crawl[response.statusCode === 200 ? 'served' : response.headers['retry-after'] ? 'refused' : 'unforeseen']++;
    if (!response.headers['content-type'].startsWith('text/html')) return;
    // Only the site's own links begin so. Those in articles lead elsewhere, and are never followed.
    for (const [, href = ''] of body.matchAll(/<a [^>]*href="(\.\.\/[^"#]*)/g)) {
      const link = new URL(href.replaceAll('&amp;', '&'), page).href;
      if (link.startsWith(url) && !known.has(link)) pending.push(link);
      known.add(link);
    }
  };
  const began = performance.now();
  await Promise.all(
    Array.from({ length: CONNECTIONS }, async () => {
      while (!crawl.lasted && sent < MOST_REQUESTS) await visit(++sent);
    }),
  );
  parentPort.postMessage({ ...crawl, seconds: (performance.now() - began) / 1000 });
}
