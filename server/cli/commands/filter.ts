import { type Command, Option } from 'commander';
import { parseSize, parseWhole } from '../../config/settings.js';
import type { Filter, FilterChange, FilterList, FilterScriptState, FilterTrial } from '../../schema/filters.js';
import { filterFields, filterKinds, filterModes, ratesPer } from '../../schema/names.js';
import { bounded, readFileOrInput } from '../arguments.js';
import { type ChangeOptions, sendChange, withChangeOptions } from '../changing.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { counted, number, show, table } from '../output.js';

type Terms = Partial<Omit<Filter, 'name'>>;

const KIND_FIELDS = [...new Set(Object.values(filterFields).flat())];
const place = bounded(parseWhole, 1, 64);

function placeOf(name: string, filters: Filter[]): number {
  const at = filters.findIndex((filter) => filter.name === name);
  if (at < 0) throw new UsageError(`there is no filter named "${name}"; "tidings filter list" shows them`);
  return at;
}

/** The filter with the options in place of its own values. It keeps only the fields of its kind. */
function withTerms(base: Partial<Filter> & { name: string }, terms: Terms): Filter {
  const kind = terms.kind ?? base.kind;
  if (!kind) throw new UsageError(`give --kind, as one of ${filterKinds.join(', ')}`);
  const fields: readonly (keyof Terms)[] = filterFields[kind];
  const stray = KIND_FIELDS.find((field) => terms[field] !== undefined && !fields.includes(field));
  if (stray) throw new UsageError(`a ${kind} filter has no --${stray}; it has --${fields.join(', --')}`);
  const values = ['groups' as const, ...fields].map((field) => [field, terms[field] ?? base[field]]);
  return { name: base.name, kind, mode: terms.mode ?? base.mode ?? 'log', ...Object.fromEntries(values) };
}

const termsInWords = (filter: Filter): string =>
  filterFields[filter.kind]
    .flatMap((field) => ((filter[field] ?? '') === '' ? [] : `${field} ${filter[field]}`))
    .join(', ');

async function list(options: ConnectionOptions): Promise<void> {
  const saved = await askSite<FilterList>(options, 'refuse', '/filters');
  const rows = saved.filters.map((filter, at) => [
    ...[filter.name, filter.mode, number(saved.hits[at] ?? 0)],
    ...[filter.groups ?? 'all', filter.kind, termsInWords(filter)],
  ]);
  await show(options.json, saved, () =>
    rows.length > 0
      ? table([['filter', 'mode', 'hits', 'groups', 'kind', ''], ...rows], [2])
      : ['there are no filters'],
  );
}

/** The edition that was read goes back with the edit, so a change by someone else in between is not undone. */
function change(options: ChangeOptions, edited: (filters: Filter[]) => FilterChange): Promise<void> {
  return withSite(options, 'refuse', async (client) => {
    const { filters, edition } = await client.json<FilterList>('/filters');
    await sendChange(client, '/filters', { method: 'PUT', body: { ...edited(filters), edition } }, options);
  });
}

function add(name: string, options: ChangeOptions & Terms & { at?: number }): Promise<void> {
  const filter = withTerms({ name }, options);
  return change(options, (filters) => {
    const known = filters.find((one) => one.name === name);
    if (!known) return { filters: filters.toSpliced((options.at ?? filters.length + 1) - 1, 0, filter) };
    if (JSON.stringify(withTerms(known, {})) === JSON.stringify(filter)) return { filters };
    throw new UsageError(`there is already a filter named "${name}"; "tidings filter edit" changes it`);
  });
}

function edit(name: string, options: ChangeOptions & Terms & { name?: string; at?: number }): Promise<void> {
  return change(options, (filters) => {
    const at = placeOf(name, filters);
    const filter = withTerms({ ...filters[at], name: options.name ?? name }, options);
    return {
      filters: filters.toSpliced(at, 1).toSpliced(options.at ? options.at - 1 : at, 0, filter),
      renamed: { from: name, to: filter.name },
    };
  });
}

function remove(name: string, options: ChangeOptions): Promise<void> {
  return change(options, (filters) => ({ filters: filters.toSpliced(placeOf(name, filters), 1) }));
}

async function set(path: string, options: ChangeOptions): Promise<void> {
  const text = new TextDecoder().decode(await readFileOrInput(path));
  await withSite(options, 'refuse', (client) =>
    sendChange(client, '/filters', { method: 'PUT', body: Buffer.from(text) }, options),
  );
}

async function tryOut(
  name: string | undefined,
  options: ConnectionOptions & Terms & { articles?: number },
): Promise<void> {
  const trial = await withSite(options, 'refuse', async (client) => {
    const { filters } = await client.json<FilterList>('/filters');
    const body = withTerms(
      { ...(name === undefined ? {} : filters[placeOf(name, filters)]), name: name ?? 'trial' },
      options,
    );
    return client.json<FilterTrial>('/filters/try', { method: 'POST', query: { articles: options.articles }, body });
  });
  const { decodeWords } = await import('../../base/mime.js'); // other commands start sooner without it
  await show(options.json, trial, () => [
    ...table(trial.first.map(({ id, subject, detail }) => [id, decodeWords(subject).slice(0, 50), detail])),
    `it hits ${number(trial.hits)} of the latest ${counted(trial.tried, 'article')}`,
  ]);
}

function scriptInWords({ state, path, passed, refused, failed, skipped, lastFailure }: FilterScriptState): string[] {
  if (state === 'none') return ['there is no filter script; TIDINGS_FILTER_SCRIPT names one'];
  const article = lastFailure?.id ? ` on ${lastFailure.id}` : '';
  return [
    `${path} is ${state}`,
    `${number(passed)} passed, ${number(refused)} refused, ${number(failed)} failed, ${number(skipped)} skipped`,
    ...(lastFailure ? [`it last failed at ${lastFailure.time}${article}: ${lastFailure.cause}`] : []),
  ];
}

async function script(options: ConnectionOptions & { reload?: boolean }): Promise<void> {
  const state = await (options.reload
    ? askSite<FilterScriptState>(options, 'refuse', '/filters/script/reload', { method: 'POST' })
    : askSite<FilterScriptState>(options, 'refuse', '/filters/script'));
  await show(options.json, state, () => scriptInWords(state));
}

function withTermOptions(command: Command): Command {
  return command
    .addOption(new Option('--kind <kind>', 'what it looks at').choices(filterKinds))
    .option('--groups <patterns>', 'the groups that it covers, as in sys (default: all)')
    .option(
      '--limit <number>',
      'the most bytes, groups, copies or articles that pass',
      bounded((text) => (/^\d+\.\d+$/.test(text) ? parseWhole(text) : parseSize(text)), 0, 2 ** 31),
    )
    .option('--minutes <number>', 'the time that a flood or a rate is counted over', bounded(parseWhole, 1, 10_080))
    .option('--header <name>', 'the header to look at')
    .option('--pattern <pattern>', 'for that header, or for entries of Path; with * and ?')
    .addOption(new Option('--per <what>', 'what a rate is of').choices(ratesPer))
    .option('--except <patterns>', 'those whom a rate leaves alone');
}

export function addFilter(program: Command): void {
  const filter = program.command('filter').description('refuse spam, floods and binaries');
  const changing = (name: string, description: string): Command =>
    withChangeOptions(filter.command(name).description(description));
  const saving = (name: string, description: string): Command =>
    withTermOptions(changing(name, description).argument('<name>'))
      .addOption(new Option('--mode <mode>', 'what a hit does (for a new filter: log)').choices(filterModes))
      .option('--at <number>', 'its place in the list', place);
  filter.command('list').description('show the filters and their hits').action(list);
  saving('add', 'add a filter').action(add);
  saving('edit', 'change, rename or move a filter').option('--name <name>', 'its new name').action(edit);
  changing('remove', 'remove a filter').argument('<name>').action(remove);
  changing('set', 'save all the filters from JSON, as "list --json" prints it')
    .argument('[file]', 'standard input without one', '-')
    .action(set);
  withTermOptions(filter.command('try').description('run a filter on the latest articles, and change nothing'))
    .argument('[name]', 'a saved filter to start from')
    .option('--articles <number>', 'how many (default: 20,000)', bounded(parseWhole, 1, 100_000))
    .action(tryOut);
  filter
    .command('script')
    .description("show the filter script's state and counts")
    .option('--reload', 'read its file again first')
    .action(script);
}
