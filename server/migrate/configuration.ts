// Reads all of INN's configuration, and only then takes it, as one change.
import { Failure } from '../base/failure.js';
import { defaults, flagOf, variableOf } from '../config/settings.js';
import type { ChangeReport } from '../schema/changes.js';
import type { Filter } from '../schema/filters.js';
import { readControls, readKeyrings, readNocem } from './controls.js';
import { type PolicyLine, readExpiry } from './expiry.js';
import { type Place, unreadable } from './files.js';
import { moderatedIn, planGroups, readGroups } from './groups.js';
import type { InnConf } from './inn-conf.js';
import type { Job, MigrationParts, Planning } from './job.js';
import { Ledger } from './ledger.js';
import { readModerators } from './moderators.js';
import { readNeighbours } from './neighbours.js';
import { planControlRules, planKeys, planNocem } from './plan-controls.js';
import { planNeighbours, planSys } from './plan-feeds.js';
import { planAccess, planUsers } from './plan-people.js';
import { readReaders } from './readers.js';
import { readRouting } from './routing.js';
import { type InnSetting, readSettings, readSizeLimit, siteNameOf } from './settings.js';

async function readConfiguration({ core, settings, settingsEditor }: MigrationParts, { conf, report }: Job) {
  const site = settingsEditor.isLocked('site') ? settings.site : siteNameOf(conf);
  const chosen = readSettings(conf, site, report);
  const groups = await readGroups(core, conf);
  const routing = readRouting(conf, site, report);
  const keys = await readKeyrings(conf, settings.data, report);
  return {
    ...{ site, chosen, groups, routing, keys },
    sizeLimit: readSizeLimit(conf, settings, report),
    neighbours: readNeighbours(conf, site, routing.routes, report),
    explist: readExpiry(conf, report),
    readers: readReaders(conf, report),
    moderators: await readModerators(core, conf, moderatedIn(groups), report),
    controls: readControls(conf, keys, report),
    nocem: readNocem(conf, routing.nocem, keys, report),
  };
}

/** What one INN lacks of another would be taken for removed. */
function requireSameInn({ ledger }: Planning, conf: InnConf): void {
  const now = [siteNameOf(conf), conf.path('pathdb')];
  const earlier: string[] = JSON.parse(ledger.recall('source') ?? JSON.stringify(now));
  if (!earlier.some((part) => now.includes(part)))
    throw new Failure('CONFLICT', `this site has taken over another INN, ${earlier[0]}; use a new data folder`);
  ledger.note('source', JSON.stringify(now));
}

async function planSetting({ parts, change, ledger, report }: Planning, setting: InnSetting): Promise<void> {
  const { name, value, ...place } = setting;
  const [what, now] = [`the setting ${flagOf(name).slice(2)}`, parts.settings[name]];
  if (parts.settingsEditor.isLocked(name)) {
    if (now !== value) report.leftOut(place, what, `${flagOf(name)} or ${variableOf(name)} sets it; change it there`);
    return;
  }
  const stateOf = (text: string): string | undefined =>
    text === defaults[name] || (name === 'site' && /^tidings-[0-9a-f]{8}$/.test(text)) ? undefined : text;
  const take = async (): Promise<string | undefined> => {
    if (now !== value) await parts.settingsEditor.plan(change, { [name]: value });
    return stateOf(value);
  };
  await ledger.offer({ ...place, key: `setting:${name}`, what, theirs: value, ours: stateOf(now), take });
}

async function planFile(
  { parts, change, ledger }: Planning,
  name: 'explist' | 'moderators',
  lines: PolicyLine[],
): Promise<void> {
  const file = lines.at(-1)?.file;
  if (!file) return;
  const live = (await parts.policy.read(name)).text;
  const theirs = lines.map(({ text }) => `${text}\n`).join('');
  const take = async (): Promise<string> => {
    const [error] = (await parts.policy.plan(change, name, Buffer.from(theirs), live)).errors;
    if (error) throw unreadable(lines[error.line - 1] ?? { file }, error.message);
    return theirs;
  };
  await ledger.offer({ file, key: name, what: `the file ${name}`, theirs, ours: live.toString() || undefined, take });
}

async function planSizeLimit(
  { parts, change, ledger }: Planning,
  place: Place,
  theirs: Filter | undefined,
): Promise<void> {
  const { filters } = await parts.filters.list();
  const at = filters.findIndex(({ name }) => name === 'maxartsize');
  const take = async (): Promise<Filter | undefined> => {
    await parts.filters.plan(change, {
      filters: filters.toSpliced(Math.max(at, 0), at < 0 ? 0 : 1, ...(theirs ? [theirs] : [])),
    });
    return theirs;
  };
  await ledger.offer({ ...place, key: 'maxartsize', what: 'the filter maxartsize', theirs, ours: filters[at], take });
}

/** While INN feeds them, this site must not. */
function planPauses({ parts: { feeds, stored }, change }: Planning, names: string[]): void {
  if (names.length === 0) return;
  feeds.planPause(change, names);
  change.add({
    write() {
      stored.set('pausedByMigration', [...new Set([...(stored.get('pausedByMigration') ?? []), ...names])]);
      return {};
    },
  });
}

export async function moveConfiguration(parts: MigrationParts, job: Job): Promise<ChangeReport> {
  const { conf, report, author, dryRun } = job;
  job.progress({ step: 'configuration', done: 0 });
  const inn = await readConfiguration(parts, job);
  const made = await parts.changes.make({ author, dryRun }, async (change) => {
    const planning = { parts, change, report, ledger: new Ledger(parts.stored, report) };
    change.add({ write: () => ({ audit: `took the configuration of INN from ${conf.file}` }) });
    requireSameInn(planning, conf);
    for (const setting of inn.chosen) await planSetting(planning, setting);
    await planGroups(planning, inn.groups);
    planPauses(planning, await planSys(planning, inn.routing, inn.site));
    await planNeighbours(planning, conf.path('pathetc', 'incoming.conf'), inn.neighbours);
    await planFile(planning, 'explist', inn.explist);
    await planFile(planning, 'moderators', inn.moderators);
    await planSizeLimit(planning, conf.place('maxartsize'), inn.sizeLimit);
    if (inn.readers) await planUsers(planning, inn.readers);
    if (inn.readers) await planAccess(planning, inn.readers);
    await planKeys(planning, conf.path('pathetc', 'pgp'), inn.keys);
    if (inn.controls) await planControlRules(planning, inn.controls);
    if (inn.nocem) await planNocem(planning, inn.nocem);
    planning.ledger.plan(change);
  });
  // It is no news to one who comes from INN that active says which groups there are.
  report.warnings.push(...made.change.notes.filter((note) => !note.startsWith('uploads will no longer')));
  return made.change;
}
