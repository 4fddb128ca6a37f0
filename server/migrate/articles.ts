// Where INN's articles are to be had, and what became of them.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf } from '../base/causes.js';
import { totalOf } from '../base/counts.js';
import { Failure } from '../base/failure.js';
import type { InnMoveHandle } from '../core/addon.js';
import type { InnArticles } from '../core/values.js';
import { NntpClient } from '../peers/nntp-client.js';
import type { Remote } from '../state/peers.js';
import { byCause, type Skipped, skippedInWords } from '../transfer/skipped.js';
import { readBlocks } from './blocks.js';
import { type Place, unreadable } from './files.js';
import type { Job, MigrationParts } from './job.js';
import { requireSameServer } from './same-server.js';
import { tally } from './tally.js';

const PATIENCE_SECONDS = 300;
const EXAMPLES = 3;

export interface ArticleSource {
  /** The entries of storage.conf. */
  methods: (Place & { name: string })[];
  remote?: Remote;
  /** Unless there is none to read. */
  spool?: string;
}

function remoteOf(from: string): Remote {
  try {
    const { protocol, host, username, password } = new URL(from);
    if (!/^nntps?:$/.test(protocol) || !host) throw new Error('another kind of URL');
    const [user, secret] = [username, password].map((text) => decodeURIComponent(text) || undefined);
    if (/\p{Cc}/u.test(`${user}${secret}`)) throw new Error('a line end in the login');
    return { url: `${protocol}//${host}`, username: user, password: secret };
  } catch {
    throw new Failure(
      'BAD_REQUEST',
      "--from must be the URL of INN's reader port, as nntp://[user:password@]host:port",
      'from',
    );
  }
}

async function asReader<T>(remote: Remote, signal: AbortSignal, work: (client: NntpClient) => Promise<T>): Promise<T> {
  try {
    return await NntpClient.call({ remote, ourName: '', timeoutSeconds: PATIENCE_SECONDS, signal }, async (client) => {
      await client.beginReading();
      // innd answers some of a reader's commands too, but not this one.
      client.require('GROUP', await client.ask('GROUP tidings.no-such-group'), 211, 411);
      return work(client);
    });
  } catch (error) {
    throw new Failure('TRY_LATER', `INN's articles cannot be read at ${remote.url}: ${(error as Error).message}`);
  }
}

/** It changes nothing, and throws unless the articles can be read. */
export async function findArticles({ conf, from, stopped }: Job): Promise<ArticleSource> {
  const blocks = readBlocks(conf.path('pathetc', 'storage.conf'))?.blocks ?? [];
  const methods = blocks.map(({ file, line, name }) => ({ file, line, name }));
  if (from !== undefined) {
    const remote = remoteOf(from);
    await asReader(remote, stopped, (client) => requireSameServer(client, conf));
    return { methods, remote };
  }
  if (methods.length > 0 && !methods.some(({ name }) => name === 'tradspool')) return { methods };
  const spool = conf.path('patharticles').replace(/\/+$/, '');
  try {
    readdirSync(spool);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { methods };
    throw unreadable({ file: spool }, `it cannot be read: ${causeOf(error)}`);
  }
  return { methods, spool };
}

const isElsewhere = ({ name }: { name: string }): boolean => name !== 'tradspool' && name !== 'trash';

/** Undefined if there is nowhere to take them from. */
export function takeArticles(
  { settings }: MigrationParts,
  { stopped }: Job,
  { methods, remote, spool }: ArticleSource,
  move: InnMoveHandle,
): Promise<InnArticles> | undefined {
  if (remote) return asReader(remote, stopped, (client) => client.connection.fetchFromInn(move));
  if (!spool) return undefined;
  const holdsAll = methods.length > 0 && !methods.some(isElsewhere);
  return move.takeSpool({ folder: spool, holdsAll, readers: settings.importReaders });
}

export function reportStorage({ conf, report }: Job, { methods, remote, spool }: ArticleSource): void {
  for (const method of methods) {
    const what = `the articles in ${method.name}`;
    if (method.name === 'trash') report.leftOut(method, 'trash', 'to refuse such articles, use sys or a filter');
    else if (remote) report.carried(method, what, `they are fetched from ${remote.url}`);
    else if (spool && !isElsewhere(method)) report.carried(method, what, `they are read from ${spool}`);
    else if (isElsewhere(method)) report.leftOut(method, what, 'only INN can read them; run this again with --from');
  }
  const unread = remote ? undefined : methods.find(isElsewhere);
  if (unread) report.warn(unread, `the articles in ${unread.name} were left out; give INN's reader port with --from`);
  else if (!remote && !spool) {
    report.leftOut({ file: conf.path('patharticles') }, 'the articles', 'there is no such folder');
    report.warn({ file: conf.path('patharticles') }, 'there is no such folder, so no articles were taken');
  }
}

/** Gives the file, unless there is nothing to list or it cannot be written. */
function listSkipped(folder: string, skipped: Skipped[]): string | undefined {
  const file = join(folder, 'left-on-inn.txt');
  try {
    rmSync(file, { force: true });
    if (skipped.length === 0) return undefined;
    writeFileSync(file, skipped.map((one) => `${skippedInWords(one).replace(/\p{Cc}/gu, '?')}\n`).join(''));
    return file;
  } catch {
    return undefined; // the report still has the counts
  }
}

export function reportArticles(
  { settings }: MigrationParts,
  { report, dryRun }: Job,
  { remote, spool = '' }: ArticleSource,
  { verdicts, sums, skipped, expected, listed, wanted, clashing, gone, removed, spared }: InnArticles,
): void {
  const place = { file: remote?.url ?? spool };
  const { accepted, duplicate, ...refused } = verdicts;
  const some = (count: number): string => tally(count, 'article');
  report.count('articles', dryRun ? wanted : accepted);
  if (dryRun) report.carried(place, `${some(wanted)} to fetch`, 'here a crosspost counts once in each of its groups');
  else report.carried(place, `${some(accepted - sums.renumbered)}, with their numbers and arrival times`);
  if (expected > 0 && listed === 0)
    report.warn(place, "no articles were found there, though INN's active says that its groups hold some");
  if (dryRun && clashing > 0)
    report.warn(
      place,
      `this site has used ${tally(clashing, 'number')} of INN's, whose articles would get new ones; to keep readers' newsrc files right, use a new data folder`,
    );
  if (sums.renumbered > 0) {
    report.changed(place, some(sums.renumbered), 'their numbers had been used here, so they got new ones');
    report.warn(place, `${some(sums.renumbered)} got new numbers; let this site take no articles before the cut-over`);
  }
  if (sums.mended > 0) report.changed(place, some(sums.mended), 'missing or unusable headers were supplied');
  if (duplicate > 0)
    report.changed(place, some(duplicate), 'this site has had them already, and they stay as they are');
  if (gone > 0) report.leftOut(place, some(gone), 'INN lists them, but no longer has them');
  if (removed > 0)
    report.changed(place, `${some(removed)} of an earlier run`, 'INN no longer has them, so they are cancelled here');
  if (spared > 0)
    report.warn(place, `${some(spared)} of an earlier run have gone from INN; so many are not removed here`);
  if (sums.doomed > 0)
    report.warn(
      place,
      `the next expire would delete ${some(sums.doomed)}; to keep them, lengthen the times in explist`,
    );
  for (const [cause, all] of byCause(skipped)) {
    const examples = all.slice(0, EXAMPLES).map(skippedInWords).join('; ');
    report.leftOut(place, `${all.length.toLocaleString('en-US')} × ${cause}`, examples);
  }
  const list = dryRun ? undefined : listSkipped(settings.data, skipped);
  const left = sums.filesSkipped + totalOf(refused);
  if (left > 0)
    report.warn(
      place,
      `articles or whole groups left out: ${left.toLocaleString('en-US')}${list ? `; ${list} lists them` : ''}`,
    );
}
