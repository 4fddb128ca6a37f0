import { Failure } from '../base/failure.js';
import type { Settings } from '../config/settings.js';
import type { AccessPolicy } from '../schema/access.js';
import type { Alert } from '../schema/alerts.js';
import type { ControlRules } from '../schema/controls.js';
import type { SavedFilters } from '../schema/filters.js';
import type { Warning } from '../schema/history.js';
import type { MigrationReport } from '../schema/migration.js';
import type { SavedNocem } from '../schema/nocem.js';
import type { PolicyFile } from '../schema/policy.js';
import type { Benchmark, Experiment, Probe } from '../schema/trials.js';
import type { BackupReport } from '../schema/upkeep.js';

export interface FeedName {
  name: string;
  /** Oldest first, each with the time of the rename in milliseconds. */
  former: { name: string; until: number }[];
}

/** The handing out of a batch. */
export interface Fetch {
  time: string;
  /** The sequence numbers of its articles. */
  range?: { first: number; last: number };
}

/** For each piece of INN's configuration, what a migration noted when it took it. Null for nothing. */
export type Taken = Record<string, string | null>;

/** A warning whose beginning has been told. */
export interface ToldWarning {
  warning: Required<Warning>;
  since: string;
  /** How often it has come back soon after its end. */
  returns: number;
  /** When its end was told. */
  ended?: string;
}

export interface SavedAlerts {
  told: ToldWarning[];
  /** Oldest first. */
  unsent: Record<'webhook' | 'mail', Alert[]>;
  recent: Alert[];
}

/** The single values that a site keeps in its database. */
export interface StoredValues {
  siteName: string;
  /** The flags and variables that the server last ran with. */
  lastServed: Partial<Settings>;
  /** The settings that were changed through the API. */
  chosen: Partial<Settings>;
  firstTokenShown: boolean;
  /** Which store this database belongs to. The store has the other two, so that an older database is noticed. */
  pairing: { storeId: string; databaseId: string; generation: number };
  /** The store has had at least this sequence number. */
  storeSequence: number;
  /** The last believable reading of the clock, in milliseconds. */
  trustedTime: number;
  /** Tells this site's cookie from that of another on the same host. */
  cookieSuffix: string;
  /** In hex. It enciphers the places in the links of the public pages. */
  cursorKey: string;
  /** No scheduled expire before this time is owed. */
  expiredUpTo: string;
  /** Nor any scheduled backup. */
  backedUpTo: string;
  /** Nor any mail of the daily report. */
  reportedUpTo: string;
  /** The latest day whose report was mailed on schedule. */
  reportedDay: string;
  /** Articles with lower sequence numbers are in the daily counts of groups. */
  groupsCountedUpTo: number;
  /** In milliseconds. Compression shrank the spool at a stroke then, so earlier sizes say nothing of its growth. */
  forecastFrom: number;
  /** When each neighbour, in lower case, last offered an article, in milliseconds. */
  lastReceived: [site: string, time: number][];
  alerts: SavedAlerts;
  /** To any folder. */
  lastBackup: BackupReport;
  /** To the site's backup folder. */
  lastOwnBackup: BackupReport;
  backupError: string | null;
  flawsAtLastCheck: number;
  lastMigration: MigrationReport;
  takenFromInn: Taken;
  /** The feeds that wait for the cut-over, in lower case. */
  pausedByMigration: string[];
  /** How far the last import got, if it was cut short. */
  importMark: { key: string; listing: number; filesDone: number } | null;
  /** What INN made Cancel-Locks from, with the domains that it added to users' names. No route gives these out. */
  innCancelSecrets: { admin: string[]; user: string[]; domains: string[] };
  /** For each of INN's groups, the number up to which a migration has fetched all. The addon writes it; it is Latin-1. */
  innMarks: string;
  /** In lower case. */
  pausedFeeds: string[];
  /** Likewise. */
  lastFetches: [site: string, fetch: Fetch][];
  /** By the number of the feed in the store. */
  feedNames: FeedName[];
  /** The latest revision of each file that has been pruned. */
  prunedRevisions: Partial<Record<PolicyFile, number>>;
  access: AccessPolicy;
  /** A hierarchy has been made private, and the queues may still hold its articles. */
  queuesToClose: boolean;
  filters: SavedFilters;
  filterHits: [name: string, hits: number][];
  controlRules: ControlRules & { edition: number };
  nocem: SavedNocem;
  experiment: Experiment;
  probe: Probe;
  benchmark: Benchmark;
}

/** For a list that is saved whole. `expected` is the edition that the change was made to, if that is given. */
export function nextEdition(what: string, current: number, expected: number | undefined): number {
  if (expected !== undefined && expected !== current)
    throw new Failure('STALE', `the ${what} have changed since they were read; read them again and repeat the edit`);
  return current + 1;
}
