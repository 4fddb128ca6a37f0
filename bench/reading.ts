// Reads back what a site has stored: single articles by NNTP, and its export.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { countOf, type Step, withLockstep } from './lockstep.js';
import { expect, type Sample } from './measure.js';
import type { TidingsServer } from './tidings-server.js';
import { header, type Load, unbatched } from './workload.js';

export const admitReader = (server: TidingsServer): Promise<unknown> =>
  server.call('PUT', '/peers/reader', JSON.stringify({ inbound: { addresses: ['127.0.0.1'], read: true } }));

/** Those that NNTP can ask for, in the order of their arrival. */
export function idsOf(load: Load): string[] {
  // A copy, since a slice would keep its whole article in memory.
  const ids = Array.from(unbatched(load.batch), (article) => Buffer.from(header(article, 'Message-ID')).toString());
  return ids.filter((id) => /^<[!-;=?-~]{1,248}>$/.test(id));
}

/** The stride is a large prime, so one lies far from the last. */
export function scattered(ids: string[], count: number): string[] {
  return Array.from({ length: count }, (_, i) => ids[(i * 1_299_709) % ids.length] as string);
}

/** One command at a time, on a new connection. */
export async function timedReader(
  server: TidingsServer,
  articles: number,
  steps: Step[],
): Promise<Sample & { replies: string }> {
  let sample = { articles, real: 0, user: 0, sys: 0, replies: '' };
  await withLockstep(server.nntpPort, async (client) => {
    await client.ask([
      ['', 1],
      ['MODE READER\r\n', 1],
    ]);
    sample = await client.time(server.pid, articles, steps);
  });
  return sample;
}

export async function timedReads(server: TidingsServer, ids: string[]): Promise<Sample & { replies: string }> {
  const steps = ids.map((id): Step => [`ARTICLE ${id}\r\n`, 'block']);
  const sample = await timedReader(server, ids.length, steps);
  expect('articles read', countOf(/^220 \d+ <\S+>.*\r\nXref: /gm, sample.replies), ids.length);
  return sample;
}

export async function digestOfExport(server: TidingsServer): Promise<string> {
  const hash = createHash('sha256');
  for await (const piece of await server.open('GET', '/export')) hash.update(piece);
  return hash.digest('hex');
}

// By curl, since this process would be slower than the server.
export async function exportBytes(server: TidingsServer): Promise<number> {
  const words = ['-sf', '-o', '/dev/null', '-w', '%{size_download}', '-H', `Authorization: Bearer ${server.token}`];
  return Number((await promisify(execFile)('curl', [...words, `${server.url}/api/v1/export`])).stdout);
}
