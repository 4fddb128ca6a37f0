// One data folder, opened: its lock, its database, its store, and what an operator can do with them.
import { randomBytes } from 'node:crypto';
import { join, resolve } from 'node:path';
import { Accounts } from '../auth/accounts.js';
import { TokenAuth } from '../auth/token-auth.js';
import { makeDataFolder } from '../base/data-folder.js';
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { clearScratch, withScratch } from '../base/scratch-folder.js';
import { version } from '../base/version.js';
import { adminTokenOf, defaults, type Settings, siteSettingsIn } from '../config/settings.js';
import { Authority } from '../controls/authority.js';
import { Controls } from '../controls/controls.js';
import type { CoreStatus } from '../core/addon.js';
import { Core, releaseReserve, tryLock } from '../core/core.js';
import { Articles } from '../news/articles.js';
import { Expiry } from '../news/expiry.js';
import { Feeds } from '../news/feeds.js';
import { Filters, filtersInForce } from '../news/filters.js';
import { Groups } from '../news/groups.js';
import { Intake } from '../news/intake.js';
import { Policy, savedPolicy } from '../news/policy.js';
import { SettingsEditor } from '../news/settings-editor.js';
import { Neighbours } from '../peers/neighbours.js';
import { RunRecorder } from '../runs/run-recorder.js';
import type { Status } from '../schema/site.js';
import type { CheckReport } from '../schema/upkeep.js';
import { Audit } from '../state/audit.js';
import { ControlInbox } from '../state/control-inbox.js';
import { ControlKeys } from '../state/control-keys.js';
import { type Database, openDatabase } from '../state/database.js';
import { DiskSamples } from '../state/disk-samples.js';
import { KeyValueStore } from '../state/key-value-store.js';
import { PeerRecords } from '../state/peers.js';
import { Revisions } from '../state/revisions.js';
import { Rollups } from '../state/rollups.js';
import { Runs } from '../state/runs.js';
import { Sessions } from '../state/sessions.js';
import { Tokens } from '../state/tokens.js';
import { Users } from '../state/users.js';
import { Imports } from '../transfer/imports.js';
import { Trials } from '../trials/trials.js';
import { Backups } from '../upkeep/backups.js';
import { checkFiles } from '../upkeep/closed-site.js';

export interface OpenOptions {
  given: Partial<Settings>;
  /** False for a command that opens the folder for a moment. */
  serving: boolean;
  logger: Logger;
  /** Called once the store has begun to load, which leaves the event loop free. */
  whileStoreLoads?(): void;
}

/** The settings that come from outside. A command that opens the folder for a moment has the server's too. */
function lockedSettings(stored: KeyValueStore, { given, serving }: OpenOptions): Partial<Settings> {
  return { ...(serving ? {} : stored.get('lastServed')), ...given };
}

function effectiveSettings(stored: KeyValueStore, options: OpenOptions, folder: string): Settings {
  const site = options.given.site ?? stored.get('siteName') ?? `tidings-${randomBytes(4).toString('hex')}`;
  const settings = { ...defaults, ...stored.get('chosen'), ...lockedSettings(stored, options), site, data: folder };
  settings.archive ||= join(folder, 'archive');
  if (settings.spoolTree && `${settings.archive}/`.startsWith(`${settings.spoolTree}/`)) {
    throw new Failure('BAD_REQUEST', 'the archive is inside the spool tree; give each a folder of its own');
  }
  return settings;
}

export class Site {
  readonly stored: KeyValueStore;
  readonly runs: Runs;
  readonly rollups: Rollups;
  readonly revisions: Revisions;
  readonly diskSamples: DiskSamples;
  readonly audit: Audit;

  readonly recorder: RunRecorder;
  readonly tokenAuth: TokenAuth;
  readonly accounts: Accounts;
  readonly expiry: Expiry;
  readonly policy: Policy;
  readonly intake: Intake;
  readonly feeds: Feeds;
  readonly articles: Articles;
  readonly groups: Groups;
  readonly settingsEditor: SettingsEditor;
  readonly trials: Trials;
  readonly imports: Imports;
  readonly backups: Backups;
  readonly neighbours: Neighbours;
  readonly filters: Filters;
  readonly controls: Controls;

  private constructor(
    readonly settings: Settings,
    readonly core: Core,
    private readonly database: Database,
    private readonly unlock: () => void,
    private readonly options: OpenOptions,
    { lastRun, nextSequence }: CoreStatus,
  ) {
    this.stored = new KeyValueStore(database);
    this.runs = new Runs(database);
    this.rollups = new Rollups(database);
    this.revisions = new Revisions(database);
    this.diskSamples = new DiskSamples(database);
    this.audit = new Audit(database);

    this.recorder = new RunRecorder(this.runs, this.rollups, options.logger, Math.max(lastRun, this.runs.lastId()));
    this.tokenAuth = new TokenAuth(new Tokens(database), adminTokenOf(settings));
    this.accounts = new Accounts(new Users(database), new Sessions(database));
    this.expiry = new Expiry(core, this.recorder, this.runs, settings);
    this.policy = new Policy(core, this.revisions, this.expiry, options.logger);
    this.intake = new Intake(
      core,
      this.recorder,
      settings,
      (name) => this.neighbours.find(name)?.setup.inbound?.groups,
    );
    this.feeds = new Feeds(core, this.recorder, this.stored);
    this.filters = new Filters(core, this.stored);
    const authority = new Authority(this.stored, new ControlKeys(database));
    this.controls = new Controls(this, new ControlInbox(database), authority, nextSequence);
    this.articles = new Articles(core, this.policy, this.controls);
    this.groups = new Groups(core, this.policy, settings);
    this.settingsEditor = new SettingsEditor(
      settings,
      lockedSettings(this.stored, options),
      this.stored,
      core,
      this.policy,
    );
    this.trials = new Trials(settings, core, this.stored, this.recorder);
    this.imports = new Imports(this);
    this.backups = new Backups(this, database);
    this.neighbours = new Neighbours(this, new PeerRecords(database), options.logger);
  }

  /** Undefined if another process has the folder. */
  static async open(options: OpenOptions): Promise<Site | undefined> {
    const folder = resolve(options.given.data ?? defaults.data);
    makeDataFolder(folder);
    const unlock = tryLock(join(folder, 'lock'));
    if (!unlock) return undefined;
    let database: Database | undefined;
    let core: Core | undefined;
    try {
      await clearScratch(folder);
      await releaseReserve(join(folder, 'store'));
      database = openDatabase(join(folder, 'state.db'));
      const [stored, revisions] = [new KeyValueStore(database), new Revisions(database)];
      const settings = effectiveSettings(stored, options, folder);
      const loading = Core.open(
        { ...settings, folder: join(folder, 'store'), expiresEarly: options.serving, filters: filtersInForce(stored) },
        {
          saved: (file) => savedPolicy(revisions, file),
          failed: (cause) => options.logger.warn({ cause }, 'the store failed, and is being recovered'),
        },
      );
      options.whileStoreLoads?.();
      core = await loading;
      stored.set('siteName', settings.site);
      stored.set('cookieSuffix', stored.get('cookieSuffix') ?? randomBytes(4).toString('hex'));
      if (options.serving) stored.set('lastServed', siteSettingsIn(options.given));
      const status = await core.ask('status');
      for (const problem of status.problems) options.logger.warn({}, problem);
      return new Site(settings, core, database, unlock, options, status);
    } catch (error) {
      await core?.close();
      database?.close();
      unlock();
      throw error;
    }
  }

  async status(): Promise<Status> {
    const {
      lastRun: _,
      nextSequence: _sequence,
      highest: _highest,
      syncs: _syncs,
      syncSeconds: _seconds,
      ...totals
    } = await this.core.ask('status');
    return { site: this.settings.site, version, ...totals, feeds: await this.feeds.list() };
  }

  /** Verifies a snapshot, so the site goes on working. */
  check(): Promise<CheckReport> {
    return withScratch(this.settings.data, async (scratch) => {
      await this.core.ask('snapshot', join(scratch, 'store'));
      await this.database.backup(join(scratch, 'state.db'));
      return checkFiles(scratch, true);
    });
  }

  async close(): Promise<void> {
    // A site that is only ever opened by commands obeys its control messages here. What fails is done the next time.
    if (!this.options.serving) await this.controls.catchUp(60_000).catch(() => {});
    await Promise.all([
      this.controls.stop(),
      this.intake.stop(),
      this.trials.stop(),
      this.imports.stop(),
      this.backups.stop(),
      this.neighbours.stop(),
    ]);
    await this.filters.saveHits().catch(() => {});
    await this.core.close();
    await this.expiry.idle();
    try {
      this.neighbours.saveTotals(true);
    } catch {} // on a full disk, only the last second's counts are lost
    this.rollups.flush();
    this.database.close();
    this.unlock();
  }
}
