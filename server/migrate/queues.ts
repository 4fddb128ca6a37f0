// Finds the files in which INN keeps what it has yet to send, and reports on the queues that are made from them.
import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { InnQueue, InnQueueCounts } from '../core/values.js';
import { readBlocks } from './blocks.js';
import type { InnConf } from './inn-conf.js';
import type { Job } from './job.js';
import type { FeedEntry } from './newsfeeds.js';
import { isInnfeed, type Route } from './routing.js';
import { tally } from './tally.js';

/** What nntpsend, send-nntp and send-uucp call a batch file while they work on it. */
const ENDINGS = ['', '.work', '.work.tmp', '=n', '.nntp', '.uucp'];

export interface Queues {
  queues: (InnQueue & { folder: string })[];
  /** Files with something in them that belong to no feed here. */
  strays: string[];
}

function about(path: string): { isFolder: boolean; size: number } {
  try {
    const status = statSync(path);
    return { isFolder: status.isDirectory(), size: status.size };
  } catch {
    return { isFolder: false, size: 0 }; // the addon reports one that is there and cannot be read
  }
}

function pathsIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** innd also writes to it for a channel whose program is not running. */
function batchFileOf(conf: InnConf, { name, type, target, flags }: FeedEntry): string {
  const given = type === 'f' ? target : flags.findLast((flag) => flag.startsWith('F'))?.slice(1);
  const path = resolve(conf.path('pathoutgoing'), given || name);
  return about(path).isFolder ? join(path, 'togo') : path;
}

function backlogFolderOf(conf: InnConf, { target }: FeedEntry): string {
  const option = (letter: string): string | undefined => new RegExp(`\\s-${letter}\\s*(\\S+)`).exec(target)?.[1];
  const { parameters = [] } = readBlocks(resolve(conf.path('pathetc'), option('c') ?? 'innfeed.conf')) ?? {};
  const named = parameters.find(({ name }) => name === 'backlog-directory')?.value;
  return resolve(conf.path('pathspool'), option('b') ?? named ?? 'innfeed');
}

export function findQueues(conf: InnConf, routes: Route[]): Queues {
  const queues = new Map<string, Queues['queues'][number]>();
  const backlogs = new Map<FeedEntry, string>();
  for (const { name, entry, outlet } of routes) {
    if (isInnfeed(outlet) && !backlogs.has(outlet)) backlogs.set(outlet, backlogFolderOf(conf, outlet));
    const backlog = backlogs.get(outlet);
    const queue = queues.get(name.toLowerCase()) ?? {
      site: name,
      files: [],
      folder: backlog ?? conf.path('pathoutgoing'),
    };
    queues.set(name.toLowerCase(), queue);
    const add = (paths: string[], shared: boolean): number =>
      queue.files.push(...paths.map((path) => ({ path, shared })));
    const [batchFile, namesSites] = [batchFileOf(conf, outlet), outlet.flags.some((flag) => /^W.*\*/.test(flag))];
    add(
      ENDINGS.map((ending) => batchFile + ending),
      outlet !== entry && namesSites,
    );
    if (!backlog) continue;
    add(
      ['.output', '', '.input'].map((ending) => join(backlog, entry.name + ending)),
      false,
    );
    add(
      pathsIn(backlog).filter((path) => /\/innfeed-dropped\.[^/]*$/.test(path)),
      true,
    );
  }
  const known = new Set([...queues.values()].flatMap(({ files }) => files.map(({ path }) => path)));
  const strays = [...new Set([conf.path('pathoutgoing'), conf.path('pathspool', 'innfeed'), ...backlogs.values()])]
    .flatMap(pathsIn)
    .filter(
      (path) => !known.has(path) && !/\.(lock|pid|status)$/.test(path) && about(path).size > 0 && !about(path).isFolder,
    );
  return { queues: [...queues.values()], strays };
}

/** rnews and nnrpd leave news there while innd is throttled or down. It is in neither the spool nor the history. */
export function reportIncoming({ conf, report }: Job): void {
  const folder = conf.path('pathincoming');
  const waiting = pathsIn(folder).filter((path) => about(path).size > 0 && !about(path).isFolder);
  if (waiting.length === 0) return;
  const what = `${tally(waiting.length, 'file')} of posts or batches that INN has yet to take`;
  const advice = 'run "rnews -U" while innd takes news and migrate again, or "tidings rnews" them after the cut-over';
  report.leftOut({ file: folder }, what, advice);
  report.warn({ file: folder }, `${folder} has ${what}; ${advice}`);
}

export function reportQueues({ report, dryRun }: Job, { queues, strays }: Queues, counts: InnQueueCounts[]): void {
  for (const [at, { site, listed, badLines, failure, known, added, absent, dropped }] of counts.entries()) {
    const place = { file: queues[at]?.folder ?? '' };
    if (failure) {
      report.leftOut(place, `part of the queue of ${site}`, failure);
      report.warn(place, `part of the queue of ${site} could not be read: ${failure}`);
    }
    if (badLines > 0) report.leftOut(place, `${tally(badLines, 'line')} for ${site}`, 'they name no article');
    if (!dryRun && !known) {
      if (listed > 0) report.leftOut(place, `${tally(listed, 'article')} queued for ${site}`, 'it is not in sys here');
      continue;
    }
    if (listed > absent) report.carried(place, `${tally(listed - absent, 'article')} queued for ${site}`);
    if (absent > 0)
      report.leftOut(place, `${tally(absent, 'article')} queued for ${site}`, 'this site has no copy to send');
    if (dropped > 0)
      report.changed(
        place,
        `${tally(dropped, 'article')} no longer queued for ${site}`,
        'INN has sent them since the last run',
      );
    report.count('queued articles', dryRun ? listed : added);
  }
  for (const file of strays)
    report.leftOut({ file }, 'the whole file', 'it is the queue of no feed that was carried over');
}
