// What access rules cost: everyday jobs with and without a hundred of them, and a long LIST for a limited reader.
import { hierarchies } from './likeness.js';
import { countOf, withLockstep } from './lockstep.js';
import { expect } from './measure.js';
import { streamRound } from './nntp-jobs.js';
import { readerRounds } from './reader-jobs.js';
import { relayRound, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { Turn } from './turns.js';
import type { Workload } from './workload.js';

const [RULES, GROUPS] = [100, 120_000];
const rootOf = (i: number): string => hierarchies[i % hierarchies.length] ?? '';

/** Only the last rule fits the benchmark's reader, so all are tried. It has twenty patterns. */
const access = JSON.stringify({
  private: ['corp', 'club.board'],
  rules: [
    ...Array.from({ length: RULES - 1 }, (_, i) => ({ addresses: [`10.${i}.0.0/16`], read: `${rootOf(i)},corp` })),
    { read: ['all', ...Array.from({ length: 19 }, (_, i) => `!${rootOf(i)}.t${i}`)].join(',') },
  ],
});

function listRound(folder: string, results: Results): Promise<void> {
  const groups = Array.from({ length: GROUPS - 2 }, (_, i) => `${i % 10 === 9 ? 'corp' : rootOf(i)}.t${i % 997}.g${i}`);
  const isHidden = (name: string): boolean => {
    const [root, topic = ''] = name.split('.');
    return root === 'corp' || (Number(topic.slice(1)) < 19 && rootOf(Number(topic.slice(1))) === root);
  };
  return withTidings(folder, { groups, feeds: [], access }, ['--nntp-port', '0'], (server) =>
    withLockstep(server.nntpPort, async (client) => {
      await client.ask([['', 1]]);
      const { real, replies } = await client.time(server.pid, GROUPS, [['LIST\r\n', 'block']]);
      expect('groups listed', countOf(/ y\r\n/g, replies), GROUPS - groups.filter(isHidden).length);
      results.note('LIST of 120,000 groups for a limited reader, ms', real * 1000);
    }),
  );
}

export function accessRounds(workload: Workload, results: Results): Turn[] {
  const ways: [Workload, Results][] = [
    [workload, results],
    [{ ...workload, access }, results.labelled(`${RULES} rules`)],
  ];
  const after = { reject: true, batchOut: true };
  return [
    ...ways.map(
      ([load, into]): Turn =>
        (folder) =>
          relayRound(folder, load, after, into),
    ),
    ...ways.map(
      ([load, into]): Turn =>
        (folder) =>
          streamRound(folder, load, into),
    ),
    ...ways.flatMap(([load, into]) => readerRounds(load, into).slice(0, 1)),
    (folder) => listRound(folder, results),
  ];
}
