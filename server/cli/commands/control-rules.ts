// tidings control rule and tidings control charset: two ordered lists that are saved together.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { ControlRule, EncodingRule, SavedRules, TranslatedRules } from '../../schema/controls.js';
import { controlActions, controlVerbs } from '../../schema/names.js';
import { bounded, readFileOrInput } from '../arguments.js';
import { type ChangeOptions, sendChange, withChangeOptions } from '../changing.js';
import type { Client } from '../client.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { say, show, table } from '../output.js';

const ROUTE = '/controls/rules';
const place = bounded(parseWhole, 1, 5000);

interface ListKind<Entry> {
  field: 'rules' | 'encodings';
  noun: string;
  /** The fields of an entry, which are also the names of its options. */
  columns: (keyof Entry & string)[];
  defaults: Partial<Entry>;
  required: (keyof Entry & string)[];
  empty: string;
  options(command: Command): Command;
}

function verbsIn(text: string): ControlRule['verbs'] {
  const words = text.split(',').map((word) => word.trim());
  const known = controlVerbs.filter((verb) => words.includes(verb));
  if (known.length < new Set(words).size) throw new InvalidArgumentError(`expected some of ${controlVerbs}`);
  return known;
}

const withScope = (command: Command): Command =>
  command
    .option('--groups <patterns>', 'the groups that it fits, such as de.*,!de.alt.*')
    .option('--sender <addresses>', 'the senders that it fits, with * and ? (at first, *)');

const RULES: ListKind<ControlRule> = {
  field: 'rules',
  noun: 'rule',
  columns: ['verbs', 'groups', 'sender', 'key', 'action'],
  defaults: { verbs: [...controlVerbs], sender: '*' },
  required: ['groups', 'action'],
  empty: 'there are no rules, so every request waits',
  options: (command) =>
    withScope(command)
      .option('--verbs <list>', `some of ${controlVerbs} (at first, all)`, verbsIn)
      .option('--key <name>', 'the user ID or fingerprint that must have signed; "" for none')
      .addOption(new Option('--action <action>', 'what becomes of the request').choices(controlActions)),
};

const CHARSETS: ListKind<EncodingRule> = {
  field: 'encodings',
  noun: 'charset',
  columns: ['groups', 'sender', 'charset', 'force'],
  defaults: { sender: '*' },
  required: ['groups', 'charset'],
  empty: 'there are none, so a description is read as UTF-8, or else as windows-1252',
  options: (command) =>
    withScope(command)
      .option('--charset <label>', 'such as koi8-r')
      .option('--force', 'even if the message names a charset')
      .option('--no-force', 'only if it names none'),
};

const cellsOf = <Entry>({ columns }: ListKind<Entry>, entry: Entry): string[] =>
  columns.map((column) => `${entry[column] || ''}`);

function withNew<Entry>(kind: ListKind<Entry>, present: Entry[], found: Entry[]): Entry[] {
  const known = new Set(present.map((entry) => cellsOf(kind, entry).join('\n')));
  return [...present, ...found.filter((entry) => !known.has(cellsOf(kind, entry).join('\n')))];
}

/** The edition that was read goes back with the edit, so a change by someone else in between is not undone. */
async function save(client: Client, options: ChangeOptions, edited: (saved: SavedRules) => object): Promise<void> {
  const saved = await client.json<SavedRules>(ROUTE);
  await sendChange(client, ROUTE, { method: 'PUT', body: { ...saved, ...edited(saved) } }, options);
}

function addList<Entry>(parent: Command, kind: ListKind<Entry>): void {
  const { field, noun, columns } = kind;
  const edit = (options: ChangeOptions, edited: (entries: Entry[]) => Entry[]): Promise<void> =>
    withSite(options, 'refuse', (client) =>
      save(client, options, (saved) => ({ [field]: edited(saved[field] as Entry[]) })),
    );
  const entryAt = (entries: Entry[], at: number): Entry => {
    const entry = entries[at - 1];
    if (!entry) throw new UsageError(`there is no ${noun} ${at}; "tidings control ${noun} list" shows them`);
    return entry;
  };
  const merged = (base: Partial<Entry>, given: ChangeOptions): Entry =>
    Object.fromEntries(columns.map((name) => [name, (given[name] ?? base[name]) || undefined])) as Entry;
  const change = (name: string, description: string): Command =>
    withChangeOptions(parent.command(name).description(description));

  parent
    .command('list')
    .description('show them; for each group, the first that fits decides')
    .action(async (options: ConnectionOptions) => {
      const saved = await askSite<SavedRules>(options, 'refuse', ROUTE);
      const rows = (saved[field] as Entry[]).map((entry, at) => [`${at + 1}`, ...cellsOf(kind, entry)]);
      await show(options.json, saved, () =>
        rows.length > 0 ? table([['number', ...columns], ...rows], [0]) : [kind.empty],
      );
    });
  kind
    .options(change('add', `add a ${noun}`))
    .option('--at <number>', 'its place', place, 1)
    .action((options: ChangeOptions & { at: number }) => {
      const missing = kind.required.find((name) => !options[name]);
      if (missing) throw new UsageError(`a ${noun} needs --${missing}`);
      const entry = merged(kind.defaults, options);
      const differs = (other: Entry): boolean => withNew(kind, [other], [entry]).length > 1;
      return edit(options, (entries) => entries.filter(differs).toSpliced(options.at - 1, 0, entry));
    });
  kind
    .options(change('edit', `alter a ${noun}, or move it`))
    .argument('<number>', 'as in the list', place)
    .option('--at <number>', 'its new place', place)
    .action((at: number, options: ChangeOptions & { at?: number }) =>
      edit(options, (entries) =>
        entries.toSpliced(at - 1, 1).toSpliced((options.at ?? at) - 1, 0, merged(entryAt(entries, at), options)),
      ),
    );
  change('remove', `remove a ${noun}`)
    .argument('<number>', 'as in the list', place)
    .action((at: number, options: ChangeOptions) =>
      edit(options, (entries) => {
        const unwanted = entryAt(entries, at);
        return entries.filter((entry) => entry !== unwanted);
      }),
    );
}

async function importRules(path: string, options: ChangeOptions & { replace?: boolean }): Promise<void> {
  const body = await readFileOrInput(path);
  await withSite(options, 'refuse', async (client) => {
    const found = await client.json<TranslatedRules>(`${ROUTE}/translate`, { method: 'POST', body });
    for (const note of found.notes) say(note);
    if (found.rules.length + found.encodings.length === 0) throw new UsageError(`there is no rule in ${path}`);
    await save(client, options, ({ rules, encodings }) => ({
      rules: withNew(RULES, options.replace ? [] : rules, found.rules),
      encodings: withNew(CHARSETS, options.replace ? [] : encodings, found.encodings),
    }));
  });
}

export function addControlRules(control: Command): void {
  const rule = control.command('rule').alias('rules').description('say which requests are applied or ignored');
  addList(rule, RULES);
  withChangeOptions(rule.command('import').description("add the rules of INN's control.ctl or C News's controlperm"))
    .argument('[file]', 'standard input without one', '-')
    .option('--replace', 'remove the present rules and charsets')
    .action(importRules);
  const charset = control.command('charset').aliases(['charsets', 'encoding', 'encodings']);
  addList(charset.description('say how descriptions are read whose message names no charset'), CHARSETS);
}
