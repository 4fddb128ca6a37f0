import { type Command, Option } from 'commander';
import { parseWhole } from '../../config/settings.js';
import { noticeStates } from '../../schema/names.js';
import type { NocemEdit, NocemIssuer, NocemSetup, Notice, NoticePage, TranslatedIssuers } from '../../schema/nocem.js';
import { bounded, readFileOrInput } from '../arguments.js';
import { type ChangeOptions, replyToChange, withChangeOptions } from '../changing.js';
import type { Client } from '../client.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { number, say, show, table } from '../output.js';

const ROUTE = '/controls/nocem';
const numbered = bounded(parseWhole, 1, Number.MAX_SAFE_INTEGER);

type Edited = (setup: NocemSetup) => Partial<NocemEdit>;

const isFor = (address: string) => (one: NocemIssuer) => one.issuer.toLowerCase() === address.toLowerCase();
const wordsIn = (lists: string[]): string[] => lists.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean);

async function list(options: ConnectionOptions): Promise<void> {
  const setup = await askSite<NocemSetup>(options, 'refuse', ROUTE);
  const rows = setup.issuers.map(({ issuer, types, key }) => [issuer, types.join(','), key ?? issuer]);
  await show(options.json, setup, () => [
    ...(rows.length > 0
      ? table([['issuer', 'types', 'key'], ...rows])
      : ['there are no issuers, so no notice is read']),
    `groups: ${setup.groups.join(', ')}`,
    ...setup.problems,
  ]);
}

/** The edition that was read goes back with the edit, so a change by someone else in between is not undone. */
async function save(client: Client, options: ChangeOptions, edited: Edited): Promise<void> {
  const setup = await client.json<NocemSetup>(ROUTE);
  const body = { issuers: setup.issuers, edition: setup.edition, ...edited(setup) };
  const { problems } = await replyToChange<NocemSetup>(client, ROUTE, { method: 'PUT', body }, options);
  if (!options.dryRun) for (const problem of problems) say(problem);
}

const edit = (options: ChangeOptions, edited: Edited): Promise<void> =>
  withSite(options, 'refuse', (client) => save(client, options, edited));

/** One that is there already keeps its place, and its key unless another is given. */
function withIssuer(issuers: NocemIssuer[], { issuer, types, key }: NocemIssuer): NocemIssuer[] {
  const at = issuers.findIndex(isFor(issuer));
  const entry = { issuer, types, key: (key ?? issuers[at]?.key) || undefined };
  return at < 0 ? [...issuers, entry] : issuers.with(at, entry);
}

function remove(address: string, options: ChangeOptions): Promise<void> {
  return edit(options, ({ issuers }) => {
    if (!issuers.some(isFor(address)))
      throw new UsageError(`${address} is no issuer; "tidings control nocem list" shows them`);
    return { issuers: issuers.filter((one) => !isFor(address)(one)) };
  });
}

async function importIssuers(path: string, options: ChangeOptions): Promise<void> {
  const body = await readFileOrInput(path);
  await withSite(options, 'refuse', async (client) => {
    const found = await client.json<TranslatedIssuers>(`${ROUTE}/translate`, { method: 'POST', body });
    for (const note of found.notes) say(note);
    if (found.issuers.length === 0) throw new UsageError(`there is no issuer in ${path}`);
    await save(client, options, ({ issuers }) => ({
      issuers: [...issuers, ...found.issuers.filter(({ issuer }) => !issuers.some(isFor(issuer)))],
    }));
  });
}

async function notices(options: ConnectionOptions & { state?: string; limit: number; before?: number }): Promise<void> {
  const { state, limit, before } = options;
  const page = await askSite<NoticePage>(options, 'refuse', `${ROUTE}/notices`, { query: { state, limit, before } });
  const rows = page.notices.map((one) => [
    ...[`${one.number}`, one.time, one.issuer, one.type, one.state],
    ...[one.listed, one.removed, one.blocked].map(number),
    one.reason,
  ]);
  const heads = ['number', 'came', 'issuer', 'type', 'state', 'listed', 'removed', 'blocked', 'why'];
  await show(options.json, page, () => (rows.length > 0 ? table([heads, ...rows], [0, 5, 6, 7]) : ['there are none']));
}

function approve(notice: number, options: ChangeOptions): Promise<void> {
  return withSite(options, 'refuse', async (client) => {
    const done = ({ removed, blocked }: Notice): string =>
      `obeyed: ${number(removed)} removed, and ${number(blocked)} to be refused`;
    await replyToChange<Notice>(client, `${ROUTE}/notices/${notice}/obey`, { method: 'POST' }, options, done);
  });
}

export function addNocem(control: Command): Command {
  const nocem = control.command('nocem').description('say whose NoCeM notices remove spam, and see what they did');
  const change = (name: string, description: string): Command =>
    withChangeOptions(nocem.command(name).description(description));
  nocem.command('list').description('show the issuers').action(list);
  change('add', 'trust an issuer, or alter one')
    .argument('<issuer>', 'the address in the Issuer line of its notices')
    .requiredOption('--types <list>', 'the types of notice to obey, such as spam, or * for all')
    .option('--key <name>', "the user ID or fingerprint that must have signed (at first, the issuer's address)")
    .action((issuer: string, options: ChangeOptions & { types: string; key?: string }) =>
      edit(options, ({ issuers }) => ({
        issuers: withIssuer(issuers, { issuer, types: wordsIn([options.types]), key: options.key }),
      })),
    );
  change('remove', 'stop obeying an issuer').argument('<issuer>').action(remove);
  change('import', "add those issuers of INN's nocem.ctl that are new")
    .argument('[file]', 'standard input without one', '-')
    .action(importIssuers);
  change('groups', 'say in which groups notices are looked for')
    .argument('<group...>')
    .action((groups: string[], options: ChangeOptions) => edit(options, () => ({ groups: wordsIn(groups) })));
  nocem
    .command('notices')
    .description('show recent notices and what each did, newest first')
    .addOption(new Option('--state <state>', 'only these').choices(noticeStates))
    .option('--limit <count>', 'at most so many', bounded(parseWhole, 1, 1000), 100)
    .option('--before <number>', 'only those with lower numbers', numbered)
    .action(notices);
  change('approve', 'obey a notice that was not obeyed, if a trusted issuer signed it')
    .argument('<number>', 'as in the list of notices', numbered)
    .action(approve);
  return nocem;
}
