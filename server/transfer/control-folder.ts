// A C News control folder: its name, policy files and rules are taken in one change, and whatever has no equivalent is reported.

import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Change } from '../changes/change.js';
import type { Changes } from '../changes/changes.js';
import type { Settings } from '../config/settings.js';
import type { Authority } from '../controls/authority.js';
import { translateRules } from '../controls/translate-rules.js';
import type { Handle } from '../core/addon.js';
import type { Core } from '../core/core.js';
import { listKeepingGroups } from '../news/active-edits.js';
import type { Policy } from '../news/policy.js';
import type { SettingsEditor } from '../news/settings-editor.js';
import type { ControlRule, EncodingRule } from '../schema/controls.js';
import type { ImportReport } from '../schema/transfer.js';

const LOADED = ['active', 'sys', 'explist', 'newsgroups'] as const;
const RULES = ['controlperm', 'control.ctl'];

const substitutes: [RegExp, string][] = [
  [/^batchparms$/, 'give each neighbour\'s size and compression to "tidings batch"'],
  [/^mailpaths$/, "write its moderators' addresses in the policy file moderators"],
  [/^moderators$/, 'save it with "tidings policy set moderators"'],
  [/^(mailname|organization|postdefltdist|postdefltgroup)$/, 'this site gives posts no defaults'],
  [/^history\./, 'it is an index or an old copy of history'],
  [/^(log|errlog|batchlog)(\.|$)/, 'it is a log'],
  [/^(newsfeeds|expire\.ctl|inn\.conf|incoming\.conf)$/, '"tidings migrate inn" reads the files of INN'],
];

export interface ControlFolderParts {
  settings: Settings;
  core: Core;
  changes: Changes;
  settingsEditor: SettingsEditor;
  policy: Policy;
  authority: Authority;
}

// In sys, the entry with the old site's name is the one that says what is accepted.
async function adoptName(
  { settings, settingsEditor }: ControlFolderParts,
  change: Change,
  path: string,
  report: ImportReport,
): Promise<void> {
  const name = (await readFile(path, 'latin1')).trim();
  if (name === settings.site) return;
  const unnamed = /^tidings-[0-9a-f]{8}$/.test(settings.site);
  try {
    if (!unnamed) throw new Error(`this site is already named ${settings.site}`);
    await settingsEditor.plan(change, { site: name });
    report.warnings.push(`this site ${report.dryRun ? 'would take' : 'has taken'} the name ${name} from whoami`);
  } catch (error) {
    report.warnings.push(
      `the name ${name} in whoami was not taken: ${(error as Error).message}. If sys has an entry of that name, rename it ME`,
    );
  }
}

async function adoptFile(
  { policy, core, settings }: ControlFolderParts,
  change: Change,
  file: (typeof LOADED)[number],
  given: Buffer,
  rehearsal: Handle | undefined,
): Promise<ImportReport['policy'][number]> {
  const current = (await policy.read(file)).text;
  const text = file === 'active' ? await listKeepingGroups(given, current) : given;
  const { errors, warnings } = await policy.plan(change, file, text, current);
  if (rehearsal && errors.length === 0) {
    const site = String(change.planned('setting', 'site') ?? settings.site);
    if (file === 'sys') await core.ask('rehearseSys', rehearsal, text, site);
    if (file === 'active') await core.ask('rehearseActive', rehearsal, text);
    if (file === 'explist') await core.ask('rehearseExplist', rehearsal, text);
  }
  return { file, errors, warnings };
}

function withNew<Rule>(before: Rule[], found: Rule[]): Rule[] {
  const known = new Set(before.map((rule) => JSON.stringify(rule)));
  return [...before, ...found.filter((rule) => !known.has(JSON.stringify(rule)))];
}

function adoptRules(authority: Authority, change: Change, rules: ControlRule[], encodings: EncodingRule[]): void {
  const before = authority.rules();
  authority.planRules(change, { rules: withNew(before.rules, rules), encodings: withNew(before.encodings, encodings) });
}

async function adoptTimes(core: Core, folder: string, hasTimes: boolean, report: ImportReport): Promise<void> {
  const times = hasTimes ? await readFile(join(folder, 'active.times')) : Buffer.alloc(0);
  const refused = report.policy.some(({ file, errors }) => file === 'active' && errors.length > 0);
  const active = await readFile(join(folder, 'active'));
  const { badLines } = await core.ask('adoptGroupTimes', refused ? Buffer.alloc(0) : active, times, report.dryRun);
  if (hasTimes) report.filesRead++;
  for (const line of badLines) report.warnings.push(`in active.times, line ${line} is not a group's name and a time`);
}

/** Returns the path of its history, if it has one, which is left for the core to read. A dry run has a `rehearsal`. */
export async function importControlFolder(
  parts: ControlFolderParts,
  folder: string,
  author: string,
  report: ImportReport,
  rehearsal?: Handle,
): Promise<string | undefined> {
  const entries = await readdir(folder, { withFileTypes: true });
  const plain = new Set(entries.filter((entry) => entry.isFile()).map((entry) => entry.name));
  const skip = (name: string, cause: string): void => {
    report.filesSkipped++;
    report.skipped.push({ file: join(folder, name), id: '', cause });
  };
  const known: string[] = [...LOADED, ...RULES, 'whoami', 'history', 'active.times'];
  for (const { name } of entries.filter((entry) => !plain.has(entry.name) || !known.includes(entry.name))) {
    const why = substitutes.find(([shape]) => shape.test(name))?.[1];
    skip(
      name,
      plain.has(name)
        ? `it has no equivalent${why ? `: ${why}` : ''}`
        : 'it is not a plain file; if it holds articles, import it by its own path',
    );
  }
  report.files += entries.length - (plain.has('history') ? 1 : 0);
  const rules: ControlRule[] = [];
  const encodings: EncodingRule[] = [];
  for (const name of RULES.filter((one) => plain.has(one))) {
    try {
      const translated = translateRules(await readFile(join(folder, name)));
      rules.push(...translated.rules);
      encodings.push(...translated.encodings);
      report.warnings.push(...translated.notes.map((note) => `in ${name}, ${note}`));
      report.filesRead++;
    } catch (error) {
      skip(name, `it was not saved; ${(error as Error).message}`);
    }
  }
  const made = await parts.changes.make({ author, dryRun: report.dryRun }, async (change) => {
    if (plain.has('whoami')) {
      await adoptName(parts, change, join(folder, 'whoami'), report);
      report.filesRead++;
    }
    for (const file of LOADED.filter((name) => plain.has(name))) {
      const outcome = await adoptFile(parts, change, file, await readFile(join(folder, file)), rehearsal);
      report.policy.push(outcome);
      const [error] = outcome.errors;
      if (error) skip(file, `it was not saved; line ${error.line}: ${error.message}`);
      else report.filesRead++;
    }
    if (rules.length + encodings.length > 0) adoptRules(parts.authority, change, rules, encodings);
  });
  if (plain.has('active')) await adoptTimes(parts.core, folder, plain.has('active.times'), report);
  report.change = made.change;
  report.warnings.push(...made.change.notes);
  return plain.has('history') ? join(folder, 'history') : undefined;
}
