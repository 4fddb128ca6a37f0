// A newsreader's commands, one at a time, on Tidings and on INN's nnrpd with tradindexed overview.
import { join } from 'node:path';
import { withInn } from './inn-jobs.js';
import { type Lockstep, type Step, withLockstep } from './lockstep.js';
import { expect } from './measure.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import type { Turn } from './turns.js';
import { encode, header, type Load, type Workload } from './workload.js';

const [SIZE, REPEATS, WARM_UP] = [10_000, 20, 2000];
/** Each command has a group of its own, so that its first use finds nothing that another has cached. */
const GROUPS = { OVER: 'misc.bench.over', XHDR: 'misc.bench.xhdr' };

interface Spool {
  load: Load;
  /** In the order of their numbers. */
  articles: Record<keyof typeof GROUPS, string[]>;
}

/** Both systems take such an article, and it removes no other. */
function isPlain(article: string): boolean {
  const head = article.slice(0, article.indexOf('\n\n'));
  return (
    /^<[\w+$%=-]+(\.[\w+$%=-]+)*@[\w-]+(\.[\w-]+)*>$/.test(header(head, 'Message-ID')) &&
    /^(\w{3}, )?\d+ \w{3} \d+ \d\d:\d\d(:\d\d)? (GMT|[+-]\d{4})$/.test(header(head, 'Date')) &&
    !/^(Control|Supersedes):|^[\w-]+: *$/im.test(head) &&
    !article.includes('\0')
  );
}

/** Of every three articles, one goes to each of the groups, and one stays where it was. */
function buildSpool(workload: Workload): Spool {
  const byId = new Map<string, string>();
  for (let copy = 0; byId.size < 3 * SIZE; copy++)
    for (const article of workload.copy(copy).filter(isPlain)) byId.set(header(article, 'Message-ID'), article);
  const all = [...byId.values()].slice(0, 3 * SIZE).map((article, index) => {
    const group = Object.values(GROUPS)[index % 3];
    return group ? article.replace(/^Newsgroups:.*/im, `Newsgroups: ${group}`) : article;
  });
  const third = (which: number): string[] => all.filter((_, index) => index % 3 === which);
  return { load: encode(1, () => all), articles: { OVER: third(0), XHDR: third(1) } };
}

function matches(found: string[], wanted: string[]): number {
  return found.filter((one, index) => one === wanted[index % wanted.length]).length;
}

/** Each line must have the right number, and the right Message-ID or Subject. */
function rightLines(command: keyof typeof GROUPS, replies: string, articles: string[]): number {
  const lines = replies.split('\r\n.\r\n').flatMap((reply) => reply.replace(/^(211 .*\r\n)?.*\r\n/, '').split('\r\n'));
  const firstWords = (line: string): string => line.split(/\s+/, 2).join(' ');
  const field = command === 'OVER' ? 'Message-ID' : 'Subject';
  const found = lines.map((line) => (command === 'OVER' ? `${line.split('\t')[0]} ${line.split('\t')[4]}` : line));
  const wanted = articles.map((article, index) => `${index + 1} ${header(article, field)}`);
  return matches(found.map(firstWords), wanted.map(firstWords));
}

function rightBodies(replies: string, articles: string[]): number {
  const bodyOf = (article: string): string => article.slice(article.indexOf('\n\n')).trimEnd();
  const found = replies.split('\r\n.\r\n').map((reply) => reply.replaceAll('\r\n', '\n').replaceAll('\n..', '\n.'));
  return matches(found.map(bodyOf), articles.map(bodyOf));
}

async function read(client: Lockstep, pid: number, system: string, spool: Spool, results: Results): Promise<void> {
  const time = async (job: string, count: number, steps: Step[], right: (text: string) => number): Promise<void> => {
    const { replies, ...sample } = await client.time(pid, count, steps);
    expect(`right answers from ${system} in "${job}"`, right(replies), count);
    results.add(job, system, sample);
  };
  for (const command of ['OVER', 'XHDR'] as const) {
    const step: Step = [`${command === 'OVER' ? command : 'XHDR Subject'} 1-${SIZE}\r\n`, 'block'];
    const right = (replies: string): number => rightLines(command, replies, spool.articles[command]);
    await time(`${command}, the first time`, SIZE, [[`GROUP ${GROUPS[command]}\r\n`, 1], step], right);
    await time(`${command}, repeated`, REPEATS * SIZE, Array(REPEATS).fill(step), right);
  }
  const each = Array.from({ length: SIZE }, (_, index): Step => [`ARTICLE ${index + 1}\r\n`, 'block']);
  await client.ask([...each.slice(0, WARM_UP), [`GROUP ${GROUPS.OVER}\r\n`, 1]]);
  await time('ARTICLE', SIZE, each, (replies) => rightBodies(replies, spool.articles.OVER));
}

async function enter(client: Lockstep): Promise<void> {
  await client.ask([
    ['', 1],
    ['MODE READER\r\n', 1],
    ['GROUP junk\r\n', 1],
  ]);
}

export function readerRounds(workload: Workload, results: Results): Turn[] {
  let built: Spool | undefined;
  const site = { ...workload, groups: [...workload.groups, ...Object.values(GROUPS)] };
  const onTidings = (folder: string): Promise<void> =>
    withTidings(folder, site, ['--nntp-port', '0'], async (server) => {
      built ??= buildSpool(workload);
      const spool = built;
      await server.call('PUT', '/peers/reader', JSON.stringify({ inbound: { addresses: ['127.0.0.1'], read: true } }));
      await upload(server, spool.load);
      await server.call('POST', '/checkpoint');
      await withLockstep(server.nntpPort, async (client) => {
        await enter(client);
        await read(client, server.pid, 'Tidings', spool, results);
      });
    });
  const onInn = (folder: string): Promise<void> =>
    withInn(join(folder, 'inn'), site, { store: 'cnfs', readers: true }, async (inn, send) => {
      built ??= buildSpool(workload);
      const spool = built;
      await send(spool.load);
      await inn.run('sync');
      await withLockstep(inn.port, async (client) => {
        await enter(client);
        await read(client, inn.nnrpdPid(), 'INN', spool, results);
      });
    });
  return [onTidings, { inn: onInn }];
}
