// Where the site is heading, and what its operator should do about it.

import { OFF } from '../base/calendar.js';
import type { Settings } from '../config/settings.js';
import type { Controls } from '../controls/controls.js';
import type { ModerationQueue } from '../moderation/queue.js';
import type { Expiry } from '../news/expiry.js';
import { sameName } from '../news/feed-names.js';
import type { Groups } from '../news/groups.js';
import type { Neighbours } from '../peers/neighbours.js';
import type { DiskSample, Outlook, Warning } from '../schema/history.js';
import type { Status } from '../schema/site.js';
import type { DiskSamples } from '../state/disk-samples.js';
import type { Revisions } from '../state/revisions.js';
import type { Backups } from './backups.js';
import type { LastCheck } from './last-check.js';
import { type StatusParts, statusOf } from './status.js';

const NNTP_HIGHEST = 2 ** 31 - 1;
const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];
const LONG_DEFERRAL_MS = 300_000;

export interface OutlookParts extends StatusParts {
  settings: Settings;
  revisions: Revisions;
  diskSamples: DiskSamples;
  expiry: Expiry;
  groups: Groups;
  controls: Controls;
  moderation: ModerationQueue;
  neighbours: Neighbours;
  backups: Backups;
  lastCheck: LastCheck;
}

/** Nightly expiry makes the size a sawtooth, so where it can, it compares with the same hour of an earlier day. */
export function growthPerDay(samples: DiskSample[], spoolBytes: number, now: number): number | null {
  const recent = samples
    .map((one) => ({ ...one, age: now - Date.parse(one.time) }))
    .filter(({ age }) => age >= HOUR_MS && age < 7 * DAY_MS + HOUR_MS);
  const then = recent.find(({ age }) => age >= DAY_MS && age % DAY_MS < HOUR_MS) ?? recent[0];
  return then ? ((spoolBytes - then.spoolBytes) * DAY_MS) / then.age : null;
}

function feedWarnings({ feeds }: Status, holdDays: number): Warning[] {
  const stale = feeds.filter((feed) => feed.oldest && !feed.paused && Date.now() - Date.parse(feed.oldest) > DAY_MS);
  if (stale.length === 0) return [];
  const names =
    stale
      .slice(0, 3)
      .map((feed) => feed.site)
      .join(', ') + (stale.length > 3 ? ` and ${stale.length - 3} more` : '');
  const advice = `Check that they are pulling. Once an article has expired and is ${holdDays} days old, it is dropped unsent.`;
  return [{ grave: false, about: 'feeds', message: `Articles have waited over a day for ${names}.`, advice }];
}

async function warningsOf(parts: OutlookParts, status: Status, daysLeft: number | null): Promise<Warning[]> {
  const warnings = parts.lastCheck.warnings();
  const warn = (about: Warning['about'], grave: boolean, message: string, advice: string): void => {
    warnings.push({ about, grave, message, advice });
  };
  const { highest, whyFull } = await parts.core.ask('status');
  const makeRoom = 'Shorten the times in explist, raise the budget, or add disk.';
  for (const problem of new Set([...status.problems.slice(-10), status.clock.warning].filter(Boolean))) {
    const sentence = `${problem.replace(/^[a-z]/, (first) => first.toUpperCase())}.`;
    if (problem === status.clock.warning) {
      warn('clock', status.clock.state !== 'stopped', sentence, 'Set the clock, or confirm that it is right.');
      continue;
    }
    const ofRoom = problem === whyFull;
    warn(ofRoom ? 'disk' : 'store', true, sentence, ofRoom ? makeRoom : 'Check the disk, and the log of the server.');
  }
  if (status.problems.length > 10)
    warn(
      'store',
      true,
      `There are ${status.problems.length - 10} earlier problems.`,
      '"tidings status" lists them all.',
    );
  if (!status.full && daysLeft !== null && daysLeft < 14) {
    warn(
      'disk',
      daysLeft < 2,
      `At this rate there is room for ${daysLeft < 1 ? 'less than a day' : `${Math.floor(daysLeft)} more days`}.`,
      makeRoom,
    );
  }
  const { last } = await parts.expiry.state();
  if (last?.error) warn('expire', true, `The last expire met trouble: ${last.error}.`, 'Mend that, and run it again.');
  const backup = parts.backups.state();
  if (backup.folder && backup.error)
    warn('backup', true, `The last backup failed: ${backup.error}.`, 'Mend that, and run it again.');
  if (parts.revisions.latest('explist') === 0) {
    warn(
      'explist',
      false,
      'No expiry policy has been chosen, so the spool only grows.',
      'Save an explist, even one that keeps everything.',
    );
  } else if (parts.settings.expireSchedule === OFF) {
    warn('expire', false, 'Expire has no schedule.', 'Give it one, or run it yourself.');
  }
  if (status.feeds.length === 0)
    warn('sys', false, 'No neighbours are fed.', 'Add one to sys, unless this site only keeps news.');
  const { nntpPort, nntpRequireTls, nntpsCert, tlsCert } = parts.settings;
  if (nntpPort !== 'off' && nntpRequireTls === 'off' && (nntpsCert || tlsCert)) {
    const advice = 'Once every caller uses TLS, start the server with TIDINGS_NNTP_REQUIRE_TLS=on.';
    warn('passwords', false, 'NNTP still takes passwords in the clear.', advice);
  }
  const junk = (await parts.groups.find('junk')).count;
  if (junk > 100 && junk > status.articles / 4) {
    warn(
      'groups',
      false,
      `${Math.round((100 * junk) / status.articles)}% of the articles are in junk.`,
      'Add the groups that they name to active, or leave those out of the ME line.',
    );
  }
  const waiting = parts.controls.inbox.waiting().length;
  if (waiting > 0) {
    const message =
      waiting === 1
        ? 'A request to change the group list waits.'
        : `${waiting} requests to change the group list wait.`;
    warn('controls', false, message, 'Nothing changes until you decide.');
  }
  const posts = parts.moderation.waiting();
  if (posts > 0) {
    const message = `${posts === 1 ? 'A post waits' : `${posts} posts wait`} for a moderator.`;
    warn('moderation', false, message, 'Nothing is posted until one decides.');
  }
  const { warning: ofMail, failed } = status.outbox;
  if (ofMail)
    warn('mail', failed > 0, `${ofMail}.`, failed > 0 ? 'Mend that, and retry it.' : 'It is tried again by itself.');
  const { group, number } = highest;
  if (number > NNTP_HIGHEST * 0.95) {
    warn(
      'numbers',
      number >= NNTP_HIGHEST,
      `${group} has reached article ${number.toLocaleString('en-US')}, and NNTP cannot carry numbers above ${NNTP_HIGHEST.toLocaleString('en-US')}.`,
      'Newsreaders will not see articles beyond that; feeds are not affected. Give readers a new group, and make this one an alias of it.',
    );
  }
  const ofLinks = new Set<string>();
  for (const { site, state, detail } of status.links) {
    // A deferral or two is routine, until the queue stops moving.
    const oldest = status.feeds.find((feed) => sameName(feed.site, site))?.oldest;
    const stuck = state === 'deferring' && oldest && Date.now() - Date.parse(oldest) > LONG_DEFERRAL_MS;
    if (state === 'failing' || stuck) ofLinks.add(`The link to ${site} is ${state}: ${detail}.`);
  }
  for (const message of [...ofLinks].slice(0, 10)) warn('feeds', false, message, 'It is tried again by itself.');
  if (ofLinks.size > 10)
    warn('feeds', false, `${ofLinks.size - 10} more links are in trouble.`, 'Feeds lists them all.');
  return [...warnings, ...feedWarnings(status, parts.settings.holdDays)];
}

export async function outlookOf(parts: OutlookParts): Promise<Outlook> {
  const status = await statusOf(parts);
  const disk = parts.diskSamples.list();
  const bytesPerDay = growthPerDay(disk, status.spoolBytes, Date.now());
  const daysLeft = bytesPerDay !== null && bytesPerDay > 0 ? status.roomBytes / bytesPerDay : null;
  return { disk, bytesPerDay, daysLeft, warnings: await warningsOf(parts, status, daysLeft) };
}
