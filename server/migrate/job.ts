// What the steps of a migration are given.
import type { Access } from '../access/access.js';
import type { Accounts } from '../auth/accounts.js';
import type { Change } from '../changes/change.js';
import type { Changes } from '../changes/changes.js';
import type { Settings } from '../config/settings.js';
import type { Authority } from '../controls/authority.js';
import type { NocemIssuers } from '../controls/nocem-issuers.js';
import type { Core } from '../core/core.js';
import type { Feeds } from '../news/feeds.js';
import type { Filters } from '../news/filters.js';
import type { Policy } from '../news/policy.js';
import type { SettingsEditor } from '../news/settings-editor.js';
import type { NeighbourEditor } from '../peers/neighbour-editor.js';
import type { Neighbours } from '../peers/neighbours.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import type { MigrationProgress } from '../schema/migration.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { InnConf } from './inn-conf.js';
import type { Ledger } from './ledger.js';
import type { Report } from './report.js';

export interface MigrationParts {
  settings: Settings;
  core: Core;
  stored: KeyValueStore;
  recorder: RunRecorder;
  changes: Changes;
  policy: Policy;
  feeds: Feeds;
  accounts: Accounts;
  access: Access;
  settingsEditor: SettingsEditor;
  neighbours: Neighbours;
  neighbourEditor: NeighbourEditor;
  filters: Filters;
  authority: Authority;
  nocemIssuers: NocemIssuers;
}

export interface Job {
  conf: InnConf;
  /** The URL of INN's reader port. */
  from?: string;
  dryRun: boolean;
  author: string;
  report: Report;
  /** Fires if whoever asked goes away, or the site closes. */
  stopped: AbortSignal;
  /** For the progress bar. A new `step` starts a new bar. */
  progress(now: MigrationProgress): void;
}

/** What the steps that plan the configuration are given. */
export interface Planning {
  parts: MigrationParts;
  change: Change;
  ledger: Ledger;
  report: Report;
}
