// Where the site is heading, and what its operator should do about it.

import { OFF } from '../base/calendar.js';
import { causeOf } from '../base/causes.js';
import { sentence } from '../base/plain-text.js';
import type { Settings } from '../config/settings.js';
import type { Controls } from '../controls/controls.js';
import type { Nocem } from '../controls/nocem.js';
import type { CoreStatus } from '../core/values.js';
import type { ModerationQueue } from '../moderation/queue.js';
import type { Groups } from '../news/groups.js';
import type { DiskSample, Outlook, Warning } from '../schema/history.js';
import type { Status } from '../schema/site.js';
import type { FilterScript } from '../script/filter-script.js';
import type { DiskSamples } from '../state/disk-samples.js';
import type { Revisions } from '../state/revisions.js';
import type { Alerts } from './alerts.js';
import { certificateWarnings } from './certificate-warnings.js';
import type { Compression } from './compression.js';
import type { LastCheck } from './last-check.js';
import { linkKey, type NeighbourWarningParts, neighbourWarnings } from './neighbour-warnings.js';
import { type ScheduleWarningParts, scheduleWarnings } from './schedule-warnings.js';
import { type StatusParts, statusOf } from './status.js';
import type { Survey } from './warning-tracker.js';

const NNTP_HIGHEST = 2 ** 31 - 1;
const SHOWN_OF_A_KIND = 10;
const [HOUR_MS, DAY_MS] = [3_600_000, 86_400_000];

export interface OutlookParts extends StatusParts, NeighbourWarningParts, ScheduleWarningParts {
  settings: Settings;
  revisions: Revisions;
  diskSamples: DiskSamples;
  groups: Groups;
  controls: Controls;
  nocem: Nocem;
  filterScript: FilterScript;
  moderation: ModerationQueue;
  lastCheck: LastCheck;
  compression: Compression;
  alerts: Alerts;
}

/** Nightly expiry makes the size a sawtooth, so where it can, it compares with the same hour of an earlier day. */
export function growthPerDay(samples: DiskSample[], spoolBytes: number, now: number): number | null {
  const recent = samples
    .map((one) => ({ ...one, age: now - Date.parse(one.time) }))
    .filter(({ age }) => age >= HOUR_MS && age < 7 * DAY_MS + HOUR_MS);
  const then = recent.find(({ age }) => age >= DAY_MS && age % DAY_MS < HOUR_MS) ?? recent[0];
  return then ? ((spoolBytes - then.spoolBytes) * DAY_MS) / then.age : null;
}

/** Null for no limit. If the disk can hold local-bytes, the spool grows in the bucket, where only its cap stops it. */
export function roomToGrow({ spoolBytes, roomBytes, objectStore }: Status, maxSpoolBytes: number): number | null {
  if (!objectStore?.localLimit || objectStore.localLimit - objectStore.localBytes > roomBytes) return roomBytes;
  return maxSpoolBytes > 0 ? Math.max(maxSpoolBytes - spoolBytes, 0) : null;
}

/** For a warning that is given no key: its message up to any colon, without its figures. */
function withKey(warning: Warning): Required<Warning> {
  const words =
    warning.message
      .toLowerCase()
      .replace(/: .*/s, '')
      .match(/[a-z]+/g) ?? [];
  return { ...warning, key: warning.key ?? `${warning.about}:${words.join('-').slice(0, 100)}` };
}

function condensed(warnings: Warning[]): Warning[] {
  return [...new Set(warnings.map(({ about }) => about))].flatMap((about) => {
    const all = warnings.filter((warning) => warning.about === about);
    const rest = all.slice(SHOWN_OF_A_KIND);
    if (rest.length <= 1) return all;
    const message = `There are ${rest.length} more warnings about the ${about}.`;
    const more = { about, grave: rest.some(({ grave }) => grave), message, advice: '"tidings doctor" lists them all.' };
    return [...all.slice(0, SHOWN_OF_A_KIND), withKey(more)];
  });
}

/** A warning whose words may change while it lasts, in more than their figures, needs a key. */
async function warningsOf(
  parts: OutlookParts,
  status: Status,
  ofStore: CoreStatus,
  daysLeft: number | null,
): Promise<Warning[]> {
  const warnings = [...parts.lastCheck.warnings(), ...parts.filterScript.warnings(), ...parts.searchIndex.warnings()];
  const warn = (about: Warning['about'], grave: boolean, message: string, advice: string, key?: string): void => {
    warnings.push({ key, about, grave, message, advice });
  };
  const { highest, whyFull } = ofStore;
  const makeRoom = 'Shorten the times in explist, raise the budget, or add disk.';
  for (const problem of new Set([...status.problems.toReversed(), status.clock.warning].filter(Boolean))) {
    const message = sentence(problem);
    if (problem === status.clock.warning) {
      warn('clock', status.clock.state !== 'stopped', message, 'Set the clock, or confirm that it is right.', 'clock');
      continue;
    }
    if (problem === whyFull) warn('disk', true, message, makeRoom, 'disk:full');
    else warn('store', true, message, 'Check the disk, and the log of the server.');
  }
  if (!status.full && daysLeft !== null && daysLeft < 14) {
    warn(
      'disk',
      daysLeft < 2,
      `At this rate there is room for ${daysLeft < 1 ? 'less than a day' : `${Math.floor(daysLeft)} more days`}.`,
      makeRoom,
      'disk:forecast',
    );
  }
  warnings.push(...certificateWarnings(parts.settings), ...parts.alerts.warnings());
  const { objectStore } = status;
  warnings.push(...((objectStore && parts.bucket?.warnings(objectStore)) ?? []));
  // The rest are about what only the site itself does.
  if (objectStore?.role === 'standby' || objectStore?.role === 'replaced') return warnings;
  warnings.push(...scheduleWarnings(parts));
  warnings.push(...parts.compression.warnings());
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
    warn('controls', false, message, 'Nothing changes until you decide.', 'controls');
  }
  const notices = parts.nocem.notices.waiting();
  if (notices > 0) {
    const message = notices === 1 ? 'A NoCeM notice waits.' : `${notices} NoCeM notices wait.`;
    warn('nocem', false, message, 'The articles that they name stay until you decide.', 'nocem');
  }
  const posts = parts.moderation.waiting();
  if (posts > 0) {
    const message = `${posts === 1 ? 'A post waits' : `${posts} posts wait`} for a moderator.`;
    warn('moderation', false, message, 'Nothing is posted until one decides.', 'moderation');
  }
  const { warning: ofMail, failed } = status.outbox;
  if (ofMail)
    warn(
      'mail',
      failed > 0,
      `${ofMail}.`,
      failed > 0 ? 'Mend that, and retry it.' : 'It is tried again by itself.',
      'mail',
    );
  const { group, number } = highest;
  if (number > NNTP_HIGHEST * 0.95) {
    warn(
      'numbers',
      number >= NNTP_HIGHEST,
      `${group} has reached article ${number.toLocaleString('en-US')}, and NNTP cannot carry numbers above ${NNTP_HIGHEST.toLocaleString('en-US')}.`,
      'Newsreaders will not see articles beyond that; feeds are not affected. Give readers a new group, and make this one an alias of it.',
      'numbers',
    );
  }
  return [...warnings, ...neighbourWarnings(parts, status)];
}

async function inFull(parts: OutlookParts): Promise<Omit<Outlook, 'warnings'> & Survey> {
  const ofStore = await parts.core.ask('status');
  const status = await statusOf(parts, ofStore);
  const disk = parts.diskSamples.list();
  const from = parts.stored.get('forecastFrom') ?? 0;
  const trend = from > Date.now() ? disk : disk.filter(({ time }) => Date.parse(time) >= from);
  const bytesPerDay = growthPerDay(trend, status.spoolBytes, Date.now());
  const room = roomToGrow(status, parts.settings.maxSpoolBytes);
  const daysLeft = room !== null && bytesPerDay !== null && bytesPerDay > 0 ? room / bytesPerDay : null;
  const warnings = (await warningsOf(parts, status, ofStore, daysLeft)).map(withKey);
  const unknown = new Set(status.links.filter(({ state }) => state === 'stopped').map(linkKey));
  if (status.full) unknown.add('disk:forecast');
  return { disk, bytesPerDay, daysLeft, warnings, isUnknown: (key) => unknown.has(key) };
}

export async function outlookOf(parts: OutlookParts): Promise<Outlook> {
  const { isUnknown: _, warnings, ...forecast } = await inFull(parts);
  return { ...forecast, warnings: condensed(warnings) };
}

/** Every warning in force. It never throws, since a site that cannot be looked at is in trouble too. */
export function surveyOf(parts: OutlookParts): Promise<Survey> {
  return inFull(parts).catch((error: unknown) => {
    const message = `The site's store or database does not answer: ${causeOf(error)}.`;
    const advice = 'Check the disk, and the log of the server.';
    return { warnings: [{ key: 'store:failed', about: 'store', grave: true, message, advice }], isUnknown: () => true };
  });
}
