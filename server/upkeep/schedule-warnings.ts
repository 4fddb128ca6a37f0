// Warnings that expire or backups have failed, or have stopped happening.
import { nextTime, OFF } from '../base/calendar.js';
import type { Settings } from '../config/settings.js';
import type { Warning } from '../schema/history.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { Runs } from '../state/runs.js';
import type { Backups } from './backups.js';

const OVERDUE_MS = 6 * 3_600_000;
const DAY_MS = 86_400_000;
const UNSCHEDULED_DAYS = 7;
const MEND = 'Mend that, and run it again.';

export interface ScheduleWarningParts {
  settings: Settings;
  stored: KeyValueStore;
  runs: Runs;
  backups: Backups;
}

/** The day of a time that is long past, and at which nothing was finished. `upTo` is undefined until a server has run. */
function missedDay(schedule: string, timeZone: string, upTo?: string, lastRun = ''): string | undefined {
  const after = upTo && new Date(lastRun > upTo ? lastRun : upTo);
  if (!after || Date.now() - after.getTime() < OVERDUE_MS) return undefined;
  const due = nextTime(schedule, timeZone, after);
  return due && Date.now() - due.getTime() > OVERDUE_MS ? due.toISOString().slice(0, 10) : undefined;
}

function expireWarnings({ settings, stored, runs }: ScheduleWarningParts): Warning[] {
  const [last] = runs.latest('expire');
  const common = { key: 'expire', about: 'expire' } as const;
  if (last?.error)
    return [{ ...common, grave: true, message: `The last expire met trouble: ${last.error}.`, advice: MEND }];
  const missed = missedDay(settings.expireSchedule, settings.timeZone, stored.get('expiredUpTo'), last?.started);
  if (!missed) return [];
  const advice = 'It runs only while the server does, and its clock is believed. "tidings expire" runs it now.';
  return [
    {
      ...common,
      grave: false,
      message: `Expire has stopped: the run that was due on ${missed} has not been done.`,
      advice,
    },
  ];
}

function backupWarnings({ settings, stored, backups }: ScheduleWarningParts): Warning[] {
  const { folder, error, last, elsewhere } = backups.state();
  const common = { key: 'backup', about: 'backup' } as const;
  if (folder && error) return [{ ...common, grave: true, message: `The last backup failed: ${error}.`, advice: MEND }];
  const stopped = (cause: string, advice: string): Warning[] => [
    { ...common, grave: false, message: `Backups have stopped: ${cause}.`, advice },
  ];
  if (folder && settings.backupSchedule !== OFF) {
    const missed = missedDay(settings.backupSchedule, settings.timeZone, stored.get('backedUpTo'), last?.taken);
    const advice = `Check that the server is running, and that ${folder} answers.`;
    return missed ? stopped(`the one that was due on ${missed} has not been made`, advice) : [];
  }
  const taken = (elsewhere ?? last)?.taken;
  const days = taken ? Math.floor((Date.now() - Date.parse(taken)) / DAY_MS) : 0;
  const advice = 'Run "tidings backup", or give the server TIDINGS_BACKUP_FOLDER and a schedule.';
  return days > UNSCHEDULED_DAYS ? stopped(`the last one is ${days} days old`, advice) : [];
}

export function scheduleWarnings(parts: ScheduleWarningParts): Warning[] {
  return [...expireWarnings(parts), ...backupWarnings(parts)];
}
