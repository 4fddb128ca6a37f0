// One round of the same jobs on INN, by its fastest way in: pipelined TAKETHIS into CNFS. It syncs nothing.
import { Inn, type InnSetup } from './inn.js';
import { expect, measure } from './measure.js';
import type { AfterAccept } from './relay-jobs.js';
import type { Results } from './results.js';
import { openStreamer } from './streamer.js';
import { activeOf, type Load, type Workload } from './workload.js';

export async function withInn(
  folder: string,
  workload: Pick<Workload, 'main' | 'groups' | 'feeds'>,
  storage: Pick<InnSetup, 'store' | 'cnfsMegabytes' | 'feedTo' | 'readers'>,
  work: (inn: Inn, send: (load: Load, wanted?: number) => Promise<number>) => Promise<void>,
): Promise<void> {
  const feeds = workload.feeds.map(
    ({ name, hierarchy }) => `${name}:${hierarchy ? `!*,${hierarchy}.*` : '*'}:Tf,Wnb:\n`,
  );
  const cnfsMegabytes = Math.ceil(workload.main.batch.length / 2 ** 19) + 512;
  const inn = await Inn.start(folder, {
    active: activeOf(workload),
    newsfeeds: feeds.join(''),
    cnfsMegabytes,
    ...storage,
  });
  try {
    const connection = await openStreamer(inn.port);
    const send = async (load: Load, wanted = load.distinct): Promise<number> => {
      const taken = await connection.send(load.stream, load.articles);
      expect('accepted by INN', taken, wanted, wanted / 200); // it refuses a few real articles for their syntax
      return taken;
    };
    await work(inn, send).finally(connection.close);
  } finally {
    await inn.stop();
  }
}

export function innRound(folder: string, workload: Workload, after: AfterAccept, results: Results): Promise<void> {
  const { main } = workload;
  return withInn(folder, workload, { store: 'cnfs' }, async (inn, send) => {
    let taken = 0;
    const accept = await measure(inn.pid, main.articles, async () => {
      taken = await send(main);
    });
    results.add('Accept', 'INN', accept);
    await inn.run('sync'); // so that its write-back does not slow its next job
    if (after.reject) results.add('Reject all', 'INN', await measure(inn.pid, main.articles, () => send(main, 0)));

    if (!after.batchOut) return;
    await inn.run('ctlinnd -s flush full1');
    expect("INN's queue", Number(await inn.run('wc -l <~/spool/outgoing/full1')), taken);
    const batchOut = await measure('children', taken, async () => {
      const bytes = Number(await inn.run('batcher -b 0 full1 <~/spool/outgoing/full1 | wc -c'));
      expect("bytes in INN's batch", bytes, main.batch.length, main.batch.length / 10);
    });
    results.add('Batch out', 'INN', batchOut);
  });
}
