// One site splits the workload among three relays by the flag Q, and streams each its part.
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Status } from '../server/schema/site.js';
import { expect, measure } from './measure.js';
import { until, withNntp } from './nntp-jobs.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { TidingsServer } from './tidings-server.js';
import { header, unbatched, type Workload } from './workload.js';

const RELAYS = 3;
const JOB = `Split among ${RELAYS} relays`;
const ASK_EVERY_MS = 100;

const nameOf = (index: number): string => `relay${index + 1}.example`;

const idsIn = (batch: Buffer): string[] =>
  Array.from(unbatched(batch), (article) => Buffer.from(header(article, 'Message-ID')).toString());

async function split(splitter: TidingsServer, relays: TidingsServer[], { main }: Workload, results: Results) {
  const sys = relays.map((_, index) => `${nameOf(index)}:all/all:Q${index + 1}/${RELAYS}:\n`);
  await splitter.call('PUT', '/policy/sys', `ME:all\n${sys.join('')}`);
  for (const [index, { nntpPort }] of relays.entries())
    await splitter.call(
      'PUT',
      `/peers/${nameOf(index)}`,
      JSON.stringify({ outbound: { url: `nntp://127.0.0.1:${nntpPort}` } }),
    );

  const servers = [splitter, ...relays];
  const send = async (): Promise<void> => {
    await upload(splitter, main);
    const isSent = async () =>
      (await splitter.call<Status>('GET', '/status')).feeds.every(({ queued }) => queued === 0);
    await until(isSent, ASK_EVERY_MS);
    await Promise.all(servers.map((server) => server.call('POST', '/checkpoint')));
  };
  const sent = Promise.resolve().then(send); // begins once each measure has
  const [ofSplitter, ...ofRelays] = await Promise.all(
    servers.map(({ pid }) => measure(pid, main.distinct, () => sent)),
  );
  if (ofSplitter) results.add(JOB, 'the splitter', ofSplitter);

  const missing = new Set(idsIn(main.batch));
  for (const [index, sample] of ofRelays.entries()) {
    const ids = idsIn(await buffer(await (relays[index] as TidingsServer).open('GET', '/export')));
    expect('articles that another relay has too', ids.filter((id) => !missing.delete(id)).length, 0);
    expect("a relay's share", ids.length, main.distinct / RELAYS, main.distinct / 50);
    results.add(JOB, 'a relay, for its own articles', { ...sample, articles: ids.length });
    results.note("A relay's share of the split feed, %", (ids.length * 100) / main.distinct);
  }
  expect('articles that no relay has', missing.size, 0);
}

export function splitRound(folder: string, workload: Workload, results: Results): Promise<void> {
  const withRelays = (relays: TidingsServer[]): Promise<void> => {
    const name = relays.length < RELAYS ? nameOf(relays.length) : 'splitter.example';
    const [data, flags] = [join(folder, name), ['--site', name]];
    return relays.length < RELAYS
      ? withNntp(data, workload, flags, (relay) => withRelays([...relays, relay]))
      : withTidings(data, { ...workload, feeds: [] }, flags, (splitter) => split(splitter, relays, workload, results));
  };
  return withRelays([]);
}
