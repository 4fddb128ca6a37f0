// A C News control folder: its policy files are saved as revisions, and whatever has no equivalent is reported.
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Settings } from '../config/settings.js';
import type { Authority } from '../controls/authority.js';
import { translateRules } from '../controls/translate-rules.js';
import type { Policy } from '../news/policy.js';
import type { SettingsEditor } from '../news/settings-editor.js';
import type { ImportReport } from '../schema/transfer.js';

const LOADED = ['active', 'sys', 'explist', 'newsgroups'] as const;
const RULES = ['controlperm', 'control.ctl'];

const substitutes: [RegExp, string][] = [
  [/^batchparms$/, 'give each neighbour\'s size and compression to "tidings batch"'],
  [
    /^(mailpaths|mailname|organization|postdefltdist|postdefltgroup)$/,
    'this site sends no mail, and gives posts no defaults',
  ],
  [/^history\./, 'it is an index or an old copy of history'],
  [/^(log|errlog|batchlog)(\.|$)/, 'it is a log'],
  [/^(newsfeeds|expire\.ctl|inn\.conf|incoming\.conf)$/, "INN's configuration must be rewritten as sys and explist"],
];

export interface ControlFolderParts {
  settings: Settings;
  settingsEditor: SettingsEditor;
  policy: Policy;
  authority: Authority;
}

export function isControlFolder(path: string): boolean {
  return existsSync(join(path, 'active')) && ['sys', 'explist', 'history'].some((name) => existsSync(join(path, name)));
}

// In sys, the entry with the old site's name is the one that says what is accepted.
async function adoptName(
  { settings, settingsEditor }: ControlFolderParts,
  path: string,
  report: ImportReport,
): Promise<void> {
  const name = (await readFile(path, 'latin1')).trim();
  if (name === settings.site) return;
  const unnamed = /^tidings-[0-9a-f]{8}$/.test(settings.site);
  try {
    if (!unnamed) throw new Error(`this site is already named ${settings.site}`);
    if (!report.dryRun) await settingsEditor.change({ site: name });
    report.warnings.push(`this site ${report.dryRun ? 'would take' : 'has taken'} the name ${name} from whoami`);
  } catch (error) {
    report.warnings.push(
      `the name ${name} in whoami was not taken: ${(error as Error).message}. If sys has an entry of that name, rename it ME`,
    );
  }
}

function adoptRules(authority: Authority, file: Buffer, name: string, report: ImportReport): void {
  const { rules, notes } = translateRules(file);
  const before = authority.rules().rules;
  const known = new Set(before.map((rule) => JSON.stringify(rule)));
  if (!report.dryRun)
    authority.saveRules({ rules: [...before, ...rules.filter((rule) => !known.has(JSON.stringify(rule)))] });
  report.warnings.push(...notes.map((note) => `in ${name}, ${note}`));
  report.filesRead++;
}

/** Returns the path of its history, if it has one, which is left for the core to read. */
export async function importControlFolder(
  parts: ControlFolderParts,
  folder: string,
  author: string,
  report: ImportReport,
): Promise<string | undefined> {
  const entries = await readdir(folder, { withFileTypes: true });
  const plain = new Set(entries.filter((entry) => entry.isFile()).map((entry) => entry.name));
  const skip = (name: string, cause: string): void => {
    report.filesSkipped++;
    report.skipped.push({ file: join(folder, name), id: '', cause });
  };
  const known: string[] = [...LOADED, ...RULES, 'whoami', 'history'];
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
  if (plain.has('whoami')) {
    await adoptName(parts, join(folder, 'whoami'), report);
    report.filesRead++;
  }
  for (const file of LOADED.filter((name) => plain.has(name))) {
    const { errors, warnings } = await parts.policy.change(file, {
      text: await readFile(join(folder, file)),
      author,
      dryRun: report.dryRun,
    });
    report.policy.push({ file, errors, warnings });
    if (errors[0]) skip(file, `it was not saved; line ${errors[0].line}: ${errors[0].message}`);
    else report.filesRead++;
  }
  for (const name of RULES.filter((one) => plain.has(one))) {
    await readFile(join(folder, name))
      .then((file) => adoptRules(parts.authority, file, name, report))
      .catch((error: Error) => skip(name, `it was not saved; ${error.message}`));
  }
  return plain.has('history') ? join(folder, 'history') : undefined;
}
