// One data folder, opened: its lock, its database, its store, and the parts that work on them.
// This file only builds the parts, hands each what it uses, and stops them in order.

import { randomBytes } from 'node:crypto';
import { join, resolve } from 'node:path';
import { Access, savedAccess } from '../access/access.js';
import { Accounts } from '../auth/accounts.js';
import { TokenAuth } from '../auth/token-auth.js';
import { makeDataFolder } from '../base/data-folder.js';
import { restrainHeapGrowth } from '../base/heap-growth.js';
import type { Logger } from '../base/logger.js';
import { clearScratch } from '../base/scratch-folder.js';
import type { BucketLink } from '../bucket/link.js';
import { bucketSettingsOf } from '../bucket/note.js';
import { Changes } from '../changes/changes.js';
import { ChangeHistory } from '../changes/history.js';
import { adminTokenOf, changeable, defaults, type Settings, siteSettingsIn } from '../config/settings.js';
import { Authority } from '../controls/authority.js';
import { Controls } from '../controls/controls.js';
import { Nocem } from '../controls/nocem.js';
import { NocemIssuers } from '../controls/nocem-issuers.js';
import { Core, releaseReserve, tryLockFolder } from '../core/core.js';
import type { CoreStatus } from '../core/values.js';
import { Outbox } from '../mail/outbox.js';
import { revertTaken } from '../migrate/ledger.js';
import { Migration } from '../migrate/migration.js';
import { ModerationQueue } from '../moderation/queue.js';
import { Submissions } from '../moderation/submissions.js';
import { Articles } from '../news/articles.js';
import { Expiry } from '../news/expiry.js';
import { FeedNames } from '../news/feed-names.js';
import { Feeds } from '../news/feeds.js';
import { Filters, filtersInForce } from '../news/filters.js';
import { Groups } from '../news/groups.js';
import { Intake } from '../news/intake.js';
import { Policy, savedPolicy } from '../news/policy.js';
import { PostLimit } from '../news/post-limit.js';
import { Posting } from '../news/posting.js';
import { Removals } from '../news/removals.js';
import { RevisionPruner } from '../news/revision-pruner.js';
import { SettingsEditor } from '../news/settings-editor.js';
import { Deliveries } from '../peers/deliveries.js';
import { NeighbourEditor } from '../peers/neighbour-editor.js';
import { Neighbours } from '../peers/neighbours.js';
import { Providers } from '../peers/providers.js';
import { RunAggregator } from '../peers/run-aggregator.js';
import { DailyTraffic } from '../runs/daily-traffic.js';
import { RunRecorder } from '../runs/run-recorder.js';
import type { Promotion } from '../schema/object-store.js';
import type { CheckReport } from '../schema/upkeep.js';
import { FilterScript } from '../script/filter-script.js';
import { Search } from '../search/search.js';
import { SearchIndex } from '../search/search-index.js';
import { ShownArticles } from '../search/shown-articles.js';
import { Threads } from '../search/threads.js';
import { Audit } from '../state/audit.js';
import { ChangeRecords } from '../state/change-records.js';
import { ControlInbox } from '../state/control-inbox.js';
import { ControlKeys } from '../state/control-keys.js';
import { DailyCounts } from '../state/daily-counts.js';
import { DiskSamples } from '../state/disk-samples.js';
import { ImportAccounts } from '../state/import-accounts.js';
import { KeyValueStore } from '../state/key-value-store.js';
import { NocemNotices } from '../state/nocem-notices.js';
import { OutboxRecords } from '../state/outbox.js';
import { PeerRecords } from '../state/peers.js';
import { Revisions } from '../state/revisions.js';
import { Rollups } from '../state/rollups.js';
import { Runs } from '../state/runs.js';
import { Sessions } from '../state/sessions.js';
import { lockedSettings, settingsInForce } from '../state/settings-in-force.js';
import { SubmissionRecords } from '../state/submissions.js';
import { Tokens } from '../state/tokens.js';
import { Users } from '../state/users.js';
import { Imports } from '../transfer/imports.js';
import { Trials } from '../trials/trials.js';
import { Alerts } from '../upkeep/alerts.js';
import { Backups } from '../upkeep/backups.js';
import { checkOpenSite } from '../upkeep/check.js';
import { Clock, clockOptions } from '../upkeep/clock.js';
import { Compression } from '../upkeep/compression.js';
import { explainDamage, FolderGuard } from '../upkeep/folder-guard.js';
import { LastCheck } from '../upkeep/last-check.js';
import { NntpCounts } from '../upkeep/nntp-counts.js';
import { Reports } from '../upkeep/reports.js';
import { WebCounts } from '../upkeep/web-counts.js';

export interface OpenOptions {
  given: Partial<Settings>;
  /** False for a command that opens the folder for a moment. */
  serving: boolean;
  logger: Logger;
  /** Called once the store has begun to load, which leaves the event loop free. */
  whileStoreLoads?(): void;
  /** Closes this site and opens the folder again. `by` is who promoted it. */
  reopen(by: string): Promise<void>;
}

export class Site {
  readonly stored: KeyValueStore;
  readonly runs: Runs;
  readonly rollups: Rollups;
  readonly revisions: Revisions;
  readonly diskSamples: DiskSamples;
  readonly audit: Audit;

  readonly changes: Changes;
  readonly changeHistory: ChangeHistory;
  readonly traffic: DailyTraffic;
  readonly recorder: RunRecorder;
  readonly aggregator: RunAggregator;
  readonly tokenAuth: TokenAuth;
  readonly accounts: Accounts;
  readonly access: Access;
  readonly expiry: Expiry;
  readonly policy: Policy;
  readonly intake: Intake;
  readonly outbox: Outbox;
  readonly posting: Posting;
  readonly moderation: ModerationQueue;
  readonly feeds: Feeds;
  readonly articles: Articles;
  readonly groups: Groups;
  readonly settingsEditor: SettingsEditor;
  readonly trials: Trials;
  readonly imports: Imports;
  readonly migration: Migration;
  readonly backups: Backups;
  readonly compression: Compression;
  readonly lastCheck: LastCheck;
  readonly alerts: Alerts;
  readonly reports: Reports;
  /** False for a command that opens the folder for a moment. */
  readonly serving: boolean;
  readonly nntpCounts = new NntpCounts();
  readonly webCounts = new WebCounts();
  readonly neighbours: Neighbours;
  readonly deliveries: Deliveries;
  readonly neighbourEditor: NeighbourEditor;
  readonly filters: Filters;
  readonly removals: Removals;
  readonly controls: Controls;
  readonly authority: Authority;
  readonly nocemIssuers: NocemIssuers;
  readonly nocem: Nocem;
  readonly searchIndex: SearchIndex;
  readonly search: Search;
  readonly threads: Threads;
  readonly clock: Clock;
  readonly check: () => Promise<CheckReport>;
  /** Why it takes no articles and no changes, if it does not. */
  readonly refusal = (): string | undefined => this.bucket?.refusal;
  readonly promote: ((dryRun: boolean, by: string) => Promise<Promotion>) | undefined;

  private constructor(
    readonly settings: Settings,
    readonly core: Core,
    readonly folderGuard: FolderGuard,
    readonly filterScript: FilterScript,
    readonly bucket: BucketLink | undefined,
    private readonly unlock: () => void,
    private readonly options: OpenOptions,
    { lastRun, nextSequence }: CoreStatus,
  ) {
    const { logger, given, serving } = options;
    const { database } = folderGuard;
    this.stored = new KeyValueStore(database);
    this.runs = new Runs(database, logger);
    this.rollups = new Rollups(database);
    this.revisions = new Revisions(database);
    this.diskSamples = new DiskSamples(database);
    this.audit = new Audit(database);
    const { stored, runs, rollups, revisions } = this;

    const changeRecords = new ChangeRecords(database);
    this.changes = new Changes(core, database, changeRecords, this.audit, logger, this.refusal);
    const daily = new DailyCounts(database);
    const traffic = new DailyTraffic(daily, stored, settings);
    this.traffic = traffic;
    this.recorder = new RunRecorder(runs, rollups, traffic, logger, Math.max(lastRun, runs.lastId()));
    this.aggregator = new RunAggregator(this.recorder, runs, traffic);
    this.tokenAuth = new TokenAuth(new Tokens(database), adminTokenOf(settings));
    this.accounts = new Accounts(new Users(database), new Sessions(database), this.changes);
    const { changes, recorder, aggregator, tokenAuth } = this;

    this.access = new Access(core, stored, settings, (kind, name) => {
      if (kind === 'token') return tokenAuth.list().some((token) => token.name === name);
      return (kind === 'user' ? this.accounts : this.neighbours).find(name) !== undefined;
    });
    this.expiry = new Expiry(core, recorder, runs, settings);
    const pruner = new RevisionPruner(core, database, revisions, stored, logger);
    this.policy = new Policy(core, revisions, pruner, this.expiry, settings);
    this.intake = new Intake(core, recorder, settings, (name) => this.neighbours.find(name)?.setup.inbound?.groups);
    const providers = new Providers(() => ({ settings, neighbours: this.neighbours, feeds, feedNames }));
    this.outbox = new Outbox(new OutboxRecords(database), settings, providers, logger);
    const submissionRecords = new SubmissionRecords(database);
    const submissions = new Submissions(submissionRecords, this.outbox);
    this.posting = new Posting(core, recorder, this.access, new PostLimit(settings), this.policy, submissions, stored);
    this.moderation = new ModerationQueue(submissionRecords, submissions, this.posting, this.audit);
    const feedNames = new FeedNames(core, stored);
    this.feeds = new Feeds(core, recorder, stored, feedNames);
    this.filters = new Filters(core, stored);
    this.removals = new Removals(core, this.filters);
    this.groups = new Groups(core, this.policy, settings);
    this.settingsEditor = new SettingsEditor(
      settings,
      lockedSettings(stored, given, serving),
      stored,
      core,
      this.policy,
      this.expiry,
    );
    const { policy, intake, feeds, settingsEditor } = this;

    this.authority = new Authority(stored, new ControlKeys(database), settings);
    const { authority } = this;
    const notices = new NocemNotices(database);
    this.nocemIssuers = new NocemIssuers(core, stored, notices);
    this.nocem = new Nocem(
      { core, changes, authority, issuers: this.nocemIssuers, notices, filtersInForce: () => filtersInForce(stored) },
      nextSequence,
    );
    const records = new PeerRecords(database);
    this.controls = new Controls(
      core,
      this.policy,
      changes,
      settings,
      new ControlInbox(database),
      authority,
      nextSequence,
    );
    this.neighbours = new Neighbours({ settings, core, policy, intake, feeds, records, aggregator, traffic, logger });
    this.deliveries = new Deliveries(feeds, feedNames, this.neighbours);
    this.articles = new Articles(core, policy, this.controls, this.deliveries, submissions, this.nocem);
    feedNames.onRename((from, to) => this.neighbours.rename(from, to));
    feedNames.onRename((from, to) => new Tokens(database).renameSite(from, to));
    feedNames.onRename((from, to) => this.access.renamePeer(from, to));
    this.neighbourEditor = new NeighbourEditor({
      core,
      policy,
      feeds,
      tokenAuth,
      records,
      neighbours: this.neighbours,
    });
    this.changeHistory = new ChangeHistory(changeRecords, {
      ...{ sys: policy, active: policy, explist: policy, newsgroups: policy, moderators: policy },
      ...{ setting: settingsEditor, neighbour: this.neighbourEditor, user: this.accounts },
      migration: { revert: (change, part) => revertTaken(change, stored, part) },
      ...{ filters: this.filters, rules: authority, key: authority, nocem: this.nocemIssuers, access: this.access },
    });
    this.imports = new Imports({
      accounts: new ImportAccounts(database),
      settings,
      core,
      stored,
      recorder,
      changes,
      policy,
      settingsEditor,
      authority,
    });
    this.migration = new Migration({
      ...{ settings, core, stored, recorder, changes, policy, feeds, accounts: this.accounts },
      ...{ access: this.access, settingsEditor, neighbours: this.neighbours, neighbourEditor: this.neighbourEditor },
      ...{ filters: this.filters, authority, nocemIssuers: this.nocemIssuers },
    });
    const encodings = () => authority.rulesInForce().encodings;
    this.searchIndex = new SearchIndex({ settings, core, encodings, logger, serving });
    recorder.onRunEnd(({ kind }) => kind === 'expire' && this.searchIndex.noteExpire());
    const shown = new ShownArticles(core, this.searchIndex);
    this.search = new Search(core, this.searchIndex, shown);
    this.threads = new Threads(core, this.searchIndex, shown);
    this.backups = new Backups({ settings, core, database, stored, revisions, runs, changes });
    this.compression = new Compression(core, settings, stored);
    this.trials = new Trials(settings, core, stored, recorder);
    this.clock = new Clock(core, stored, logger);
    this.lastCheck = new LastCheck(stored);
    this.alerts = new Alerts(settings, stored, this.outbox, logger);
    const { neighbours } = this;
    this.reports = new Reports({ settings, core, stored, daily, traffic, feeds, neighbours }, nextSequence);
    this.serving = serving;
    this.check = async () =>
      this.lastCheck.remember(await checkOpenSite(settings.data, core, database, folderGuard.problems()));
    this.promote = bucket && ((dryRun, by) => bucket.promote(dryRun, by));
  }

  /** Undefined if another process has the folder. */
  static async open(options: OpenOptions): Promise<Site | undefined> {
    const folder = resolve(options.given.data ?? defaults.data);
    await makeDataFolder(folder);
    const unlock = tryLockFolder(folder);
    if (!unlock) return undefined;
    let guard: FolderGuard | undefined;
    let core: Core | undefined;
    let script: FilterScript | undefined;
    let bucket: BucketLink | undefined;
    try {
      await clearScratch(folder);
      await releaseReserve(join(folder, 'store'));
      const ofBucket = await bucketSettingsOf(folder, options, defaults);
      if (ofBucket) restrainHeapGrowth();
      bucket = ofBucket && (await (await import('../bucket/link.js')).BucketLink.open(folder, ofBucket, options));
      const folderGuard = new FolderGuard(folder);
      guard = folderGuard;
      const { database } = folderGuard;
      const [stored, revisions] = [new KeyValueStore(database), new Revisions(database)];
      const settings = settingsInForce(stored, options.given, options.serving, folder);
      Object.assign(settings, ofBucket, { standby: bucket?.role === 'standby' ? 'on' : 'off' });
      script = new FilterScript(settings, options.logger);
      // A script that is only remembered from the server's last run is loaded when an article needs it.
      if (options.given.filterScript) await script.load();
      const loading = Core.open(
        {
          ...settings,
          ...{ reservedNumbers: 0, localBytes: 0, ...bucket?.storeOptions(settings.segmentBytes) },
          folder: join(folder, 'store'),
          expiresEarly: options.serving,
          filters: filtersInForce(stored),
          scriptChannel: script.channel,
          ...clockOptions(stored, new DiskSamples(database), new Runs(database)),
        },
        {
          saved: (file) => savedPolicy(revisions, file),
          privateHierarchies: () => savedAccess(stored).private,
          beforeOpening: () => folderGuard.requireStore(),
          verify: (status) => folderGuard.requireMatch(status, settings.standby === 'on'),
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
      await folderGuard.update(status.nextSequence);
      const site = new Site(settings, core, folderGuard, script, bucket, unlock, options, status);
      await bucket?.start({
        ...{ settings, core, database, reopen: options.reopen },
        adoptDatabase: () => site.adoptDatabase(),
        stopFeeding: () => site.neighbours.stop(),
      });
      await (site.refusal() ? site.access.lookUpNames() : site.access.start());
      return site;
    } catch (error) {
      script?.stop();
      await core?.close();
      const backup = guard?.latestBackup();
      guard?.database.close();
      await bucket?.close();
      unlock();
      throw explainDamage(error, folder, backup);
    }
  }

  async close(): Promise<void> {
    // A site that is only ever opened by commands obeys its control messages here. What fails is done the next time.
    const obeys = !this.options.serving && !this.refusal();
    if (obeys) await this.controls.catchUp(60_000).catch(() => {});
    if (obeys) await this.nocem.catchUp(60_000).catch(() => {});
    this.filterScript.stop();
    await Promise.all([
      this.controls.stop(),
      this.nocem.stop(),
      this.intake.stop(),
      this.trials.stop(),
      this.imports.stop(),
      this.migration.stop(),
      this.backups.stop(),
      this.neighbours.stop(),
      this.alerts.stop(),
      this.outbox.stop(),
      this.moderation.stop(),
      this.searchIndex.stop(),
    ]);
    this.feeds.fetches.save();
    await this.changes.idle();
    await this.filters.saveHits().catch(() => {});
    const status = await this.core.ask('status').catch(() => undefined);
    await this.reports.countGroups();
    await this.bucket?.finish();
    this.clock.update(true);
    await this.core.close();
    await this.expiry.idle();
    await this.compression.idle();
    try {
      this.neighbours.saveTotals(true);
    } catch {} // on a full disk, only the last second's counts are lost
    this.traffic.save();
    this.runs.flush();
    this.rollups.flush();
    await this.folderGuard.update(status?.nextSequence);
    await this.folderGuard.close();
    await this.bucket?.close();
    this.unlock();
  }

  /** On a standby: puts in force what has come with the site's database. */
  private async adoptDatabase(): Promise<void> {
    const now = settingsInForce(this.stored, this.options.given, this.serving, this.settings.data);
    const chosen = Object.fromEntries(changeable.map((name) => [name, now[name]]));
    Object.assign(this.settings, chosen);
    await this.neighbours.adoptSaved();
    await this.access.adoptSaved();
    this.changes.tellWatchers();
    await this.core.configure(chosen);
    await this.core.adoptPolicy();
  }
}
