// The news of an INN site: its articles, history and queues. They are moved once the configuration is in force.
import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { nextTime } from '../base/calendar.js';
import { causeOf } from '../base/causes.js';
import { totalOf, withoutZeros } from '../base/counts.js';
import { Failure } from '../base/failure.js';
import type { InnMoveHandle } from '../core/addon.js';
import type { ActiveRun } from '../runs/run-recorder.js';
import { type ArticleSource, findArticles, reportArticles, reportStorage, takeArticles } from './articles.js';
import { type CancelSecrets, readCancelSecrets, takeCancelSecrets } from './cancel-secrets.js';
import { readBytes, unreadable } from './files.js';
import type { Job, MigrationParts } from './job.js';
import { findQueues, type Queues, reportIncoming, reportQueues } from './queues.js';
import { Report } from './report.js';
import { readRouting } from './routing.js';
import { tally } from './tally.js';

const PROGRESS_MS = 200;

export interface InnNews {
  source: ArticleSource;
  queues: Queues;
  secrets: CancelSecrets;
  times?: Buffer;
  /** Its real path, if there is one. */
  history?: string;
}

function findHistory(file: string): string | undefined {
  try {
    const about = statSync(file, { throwIfNoEntry: false });
    if (!about) return undefined;
    if (!about.isFile()) throw new Error('it is not a plain file');
    accessSync(file, constants.R_OK);
    return realpathSync(file);
  } catch (error) {
    throw unreadable({ file }, `it cannot be read: ${causeOf(error)}`);
  }
}

/** It changes nothing, so it comes before the configuration is taken. Throws if any of it cannot be read. */
export async function findNews(job: Job): Promise<InnNews> {
  const { conf } = job;
  return {
    queues: findQueues(conf, readRouting(conf, conf.text('pathhost') ?? '', new Report()).routes),
    secrets: readCancelSecrets(conf),
    times: readBytes(conf.path('pathdb', 'active.times')),
    history: findHistory(conf.path('pathdb', 'history')),
    source: await findArticles(job),
  };
}

async function takeGroupTimes({ core }: MigrationParts, job: Job, active: Buffer, times?: Buffer): Promise<void> {
  const file = job.conf.path('pathdb', 'active.times');
  const { dated, badLines } = await core.ask('adoptGroupTimes', active, times ?? Buffer.alloc(0), job.dryRun);
  if (dated > 0)
    job.report.carried({ file }, `the times of creation of ${tally(dated, 'group')}`, 'not who created them');
  for (const line of badLines) job.report.leftOut({ file, line }, 'the line', "it is not a group's name and a time");
}

async function showing<T>(job: Job, move: InnMoveHandle, step: string, work: T): Promise<Awaited<T>> {
  const timer = setInterval(() => job.progress({ step, ...move.progress() }), PROGRESS_MS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}

async function takeHistory(job: Job, move: InnMoveHandle, path: string | undefined): Promise<void> {
  const { conf, report } = job;
  const file = conf.path('pathdb', 'history');
  if (!path) {
    report.warn({ file }, 'there is no such file, so the times of arrival and the IDs that INN has seen are not known');
    return;
  }
  const { entries, badLines, firstBadLines } = await showing(job, move, 'bytes of history', move.readHistory(path));
  report.carried(
    { file },
    `the hashes of ${tally(entries, 'Message-ID')}`,
    'they are duplicates until explist forgets them',
  );
  for (const line of firstBadLines) report.leftOut({ file, line }, 'the line', 'it is not a hash and a time');
  if (badLines > firstBadLines.length)
    report.leftOut(
      { file },
      `${tally(badLines - firstBadLines.length, 'more line')}`,
      'they are not a hash and a time',
    );
}

async function moveArticles(
  parts: MigrationParts,
  job: Job,
  source: ArticleSource,
  move: InnMoveHandle,
  run: ActiveRun,
): Promise<void> {
  reportStorage(job, source);
  const result = await showing(job, move, 'articles', takeArticles(parts, job, source, move));
  if (!result) return;
  const { verdicts, sums, stages, stopped } = result;
  if (!job.dryRun) {
    const counts = withoutZeros(verdicts);
    run.finish({ articles: totalOf(verdicts), bytes: sums.bytes, counts, stages, error: stopped || undefined });
    parts.stored.set('innMarks', move.marks().toString('latin1'));
  }
  if (stopped)
    throw new Failure(
      'TRY_LATER',
      `the migration stopped after ${tally(verdicts.accepted, 'article')}: ${stopped}. Run it again to go on`,
    );
  reportArticles(parts, job, source, result);
}

// INN may be running. Whatever its queues name is in its history by then, and whatever that names is in its spool.
export async function moveNews(parts: MigrationParts, job: Job, news: InnNews): Promise<void> {
  const { core, stored, settings, recorder } = parts;
  const { conf, dryRun, author, stopped } = job;
  const active = readBytes(conf.path('pathdb', 'active')) ?? Buffer.alloc(0);
  takeCancelSecrets(parts, job, news.secrets);
  await takeGroupTimes(parts, job, active, news.times);
  const run = recorder.start('ingest', 'migration from INN', author);
  let move: InnMoveHandle | undefined;
  const stop = (): void => move?.stop();
  stopped.addEventListener('abort', stop);
  try {
    move = await core.ask('openInnMove', {
      run: run.id,
      source: `${author} (from INN)`,
      nextExpire: nextTime(settings.expireSchedule, settings.timeZone)?.getTime() ?? Date.now(),
      active,
      marks: Buffer.from(stored.get('innMarks') ?? '', 'latin1'),
      dryRun,
    });
    if (stopped.aborted) stop();
    await move.readQueues(news.queues.queues);
    await takeHistory(job, move, news.history);
    await moveArticles(parts, job, news.source, move, run);
    job.progress({ step: 'queues', done: 0 });
    reportQueues(job, news.queues, (await move.settleQueues()).queues);
    reportIncoming(job);
  } finally {
    stopped.removeEventListener('abort', stop);
    move?.release();
    run.abandon();
  }
}
