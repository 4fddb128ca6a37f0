// One data folder, opened: its lock, its database, its store, and what an operator can do with them.
import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Core, releaseReserve, tryLock } from '../core/core.js';
import type { Status } from '../schema/site.js';
import { type Database, openDatabase } from '../state/database.js';
import { Facts } from '../state/facts.js';
import { Revisions } from '../state/revisions.js';
import { Runs } from '../state/runs.js';
import { Tokens } from '../state/tokens.js';
import { Access } from './access.js';
import { Articles } from './articles.js';
import { Expiry } from './expiry.js';
import { Failure } from './failure.js';
import { Feeds } from './feeds.js';
import { Intake } from './intake.js';
import type { Journal } from './journal.js';
import { Meter } from './meter.js';
import { Policy, savedPolicy } from './policy.js';
import { adminTokenOf, defaults, type Settings, siteSettingsIn } from './settings.js';
import { version } from './version.js';

export interface Known {
  siteName: string;
  lastServed: Partial<Settings>;
  firstTokenShown: boolean;
  /** No scheduled expire before this time is owed. */
  expiredUpTo: string;
}

export interface Opening {
  given: Partial<Settings>;
  /** False for a command that opens the folder for a moment. */
  serving: boolean;
  journal: Journal;
}

function makeFolder(folder: string): void {
  try {
    const firstMade = mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (let made = folder; firstMade && made.length >= firstMade.length; made = dirname(made)) {
      const parent = openSync(dirname(made), 'r');
      fsyncSync(parent);
      closeSync(parent);
    }
    closeSync(openSync(join(folder, 'lock'), 'a'));
  } catch (error) {
    throw new Failure('BAD_REQUEST', `the data folder ${folder} cannot be written: ${(error as Error).message}`);
  }
}

function settle(facts: Facts<Known>, { given, serving }: Opening, folder: string): Settings {
  const site = given.site ?? facts.get('siteName') ?? `tidings-${randomBytes(4).toString('hex')}`;
  const settings = { ...defaults, ...(serving ? {} : facts.get('lastServed')), ...given, site, data: folder };
  settings.archive ||= join(folder, 'archive');
  if (settings.spoolTree && `${settings.archive}/`.startsWith(`${settings.spoolTree}/`)) {
    throw new Failure('BAD_REQUEST', 'the archive is inside the spool tree; give each a folder of its own');
  }
  return settings;
}

export class Site {
  readonly facts: Facts<Known>;
  readonly runs: Runs;
  readonly access: Access;
  readonly policy: Policy;
  readonly intake: Intake;
  readonly feeds: Feeds;
  readonly articles: Articles;
  readonly expiry: Expiry;

  private constructor(
    readonly settings: Settings,
    readonly core: Core,
    private readonly database: Database,
    private readonly unlock: () => void,
    journal: Journal,
    lastRun: number,
  ) {
    this.facts = new Facts(database);
    this.runs = new Runs(database);
    const meter = new Meter(this.runs, journal, Math.max(lastRun, this.runs.lastId()));
    this.access = new Access(new Tokens(database), adminTokenOf(settings));
    this.expiry = new Expiry(core, meter, this.runs, settings);
    this.policy = new Policy(core, new Revisions(database), this.expiry, journal);
    this.intake = new Intake(core, meter, settings);
    this.feeds = new Feeds(core, meter);
    this.articles = new Articles(core, this.policy);
  }

  /** Undefined if another process has the folder. */
  static async open(opening: Opening): Promise<Site | undefined> {
    const folder = resolve(opening.given.data ?? defaults.data);
    makeFolder(folder);
    const unlock = tryLock(join(folder, 'lock'));
    if (!unlock) return undefined;
    let database: Database | undefined;
    let core: Core | undefined;
    try {
      await releaseReserve(join(folder, 'store'));
      database = openDatabase(join(folder, 'state.db'));
      const [facts, revisions] = [new Facts<Known>(database), new Revisions(database)];
      const settings = settle(facts, opening, folder);
      core = await Core.open(
        { ...settings, folder: join(folder, 'store'), expiresEarly: opening.serving },
        {
          saved: (file) => savedPolicy(revisions, file),
          failed: (cause) => opening.journal.warn({ cause }, 'the store failed, and is being recovered'),
        },
      );
      facts.set('siteName', settings.site);
      if (opening.serving) facts.set('lastServed', siteSettingsIn(opening.given));
      const { lastRun, problems } = await core.ask('status');
      for (const problem of problems) opening.journal.warn({}, problem);
      return new Site(settings, core, database, unlock, opening.journal, lastRun);
    } catch (error) {
      await core?.close();
      database?.close();
      unlock();
      throw error;
    }
  }

  async status(): Promise<Status> {
    const { lastRun: _, ...totals } = await this.core.ask('status');
    return { site: this.settings.site, version, ...totals, feeds: await this.feeds.list() };
  }

  async close(): Promise<void> {
    await this.intake.stop();
    await this.core.close();
    await this.expiry.idle();
    this.database.close();
    this.unlock();
  }
}
