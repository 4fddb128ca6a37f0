// Turns the entries of newsfeeds into lines of sys. No program that they name is run.
import { basename } from 'node:path';
import { type Place, unreadable } from './files.js';
import type { InnConf } from './inn-conf.js';
import { type FeedEntry, type Newsfeeds, readNewsfeeds } from './newsfeeds.js';
import type { Report } from './report.js';

/** The programs whose work this site does itself. */
const BUILT_IN = new Map(
  Object.entries({
    innfeed: 'this site pushes to its neighbours itself',
    startinnfeed: 'this site pushes to its neighbours itself',
    controlchan: 'this site obeys control messages itself, by the rules from control.ctl',
    'perl-nocem': 'this site obeys NoCeM notices itself, from the issuers in nocem.ctl',
    overchan: 'this site makes overviews itself',
  }),
);

export interface Route extends Place {
  /** In sys. It is that of the entry, unless sys cannot have that. */
  name: string;
  text: string;
  entry: FeedEntry;
  /** The entry that says what INN does with the articles: the one that it funnels into, or itself. */
  outlet: FeedEntry;
}

export interface Routing {
  me: Place & { text: string };
  routes: Route[];
  /** The entry that hands notices to perl-nocem. */
  nocem?: FeedEntry;
}

const programOf = ({ type, target }: FeedEntry): string | undefined =>
  'cpx'.includes(type) ? basename(target.split(/\s/)[0] ?? '') : undefined;

export const isInnfeed = (entry: FeedEntry): boolean => /^(start)?innfeed$/.test(programOf(entry) ?? '');

const after = (sign: string, items: string[]): string => (items.length > 0 ? sign + items.join() : '');

/** A name such as `gateway!` is never in Path, so under another name the entry must not look there either. */
function nameAndFlagsOf({ name, flags }: FeedEntry): [string, string[]] {
  const usable = name.replace(/[^!-~]|[!,\\]/g, '-').replace(/^-+|-+$/g, '');
  const kept = flags.filter((flag) => !flag.startsWith('F'));
  if (usable === name && !/^me$/i.test(name)) return [name, kept];
  return [/^(me)?$/i.test(usable) ? `${usable}-feed` : usable, [...kept, 'Ap']];
}

function routeOf(entry: FeedEntry, outlet: FeedEntry, me: FeedEntry): Route {
  const { file, line, exclusions, distributions } = entry;
  const [name, flags] = nameAndFlagsOf(entry);
  const patterns = [...(me.line < line ? me.patterns : []), ...entry.patterns].join() || '!*';
  const text = `${name}${after('/', exclusions)}:wildmat ${patterns}${after('/', distributions)}:${flags.join()}:`;
  return { file, line, name, text, entry, outlet };
}

function outletOf(entry: FeedEntry, { entries }: Newsfeeds): FeedEntry {
  if (entry.type !== 'm') return entry;
  const outlet = entries.find(({ name }) => name.toLowerCase() === entry.target.toLowerCase());
  if (outlet && outlet.type !== 'm') return outlet;
  throw unreadable(entry, `it funnels into ${entry.target || 'nothing'}, which is no file, channel or program entry`);
}

/** Undefined if the entry is a neighbour's. */
function reasonAgainst({ name, text, entry, outlet }: Route, site: string): string | undefined {
  const items = outlet.flags.findLast((flag) => flag.startsWith('W')) ?? 'n';
  if (programOf(outlet) !== undefined && !isInnfeed(outlet))
    return (
      `the program ${outlet.target} is not run. To hand a command these articles as batches, ` +
      `add ${text} to sys, and run "tidings batch ${name} --exec COMMAND" from cron`
    );
  if (outlet.type === 'l' || outlet.target === '/dev/null') return 'it sends nothing. "tidings log" lists each article';
  if (outlet.type === 'f' && !/[nfm]/.test(items))
    return 'its file holds facts about articles, and is no queue. "tidings log" lists each article';
  if (entry.name.toLowerCase() === site.toLowerCase()) return "it has this site's own name";
  return undefined;
}

export function readRouting(conf: InnConf, site: string, report: Report): Routing {
  const newsfeeds = readNewsfeeds(conf.path('pathetc', 'newsfeeds'));
  const { me, entries, variables } = newsfeeds;
  for (const variable of variables) report.carried(variable, `$${variable.name}`, 'it is written out where it is used');
  const checks = (conf.flag('verifygroups', false) ? 'e' : '') + (conf.flag('wanttrash', false) ? 'j' : '');
  const flags = checks && `A${checks}`;
  const text = `ME${after('/', me.exclusions)}:wildmat *${after('/', me.distributions)}:${flags}:`;
  report.carried(me, text, me.patterns.length > 0 ? "its patterns are put before each later entry's" : undefined);
  for (const entry of [me, ...entries]) {
    const name = /\$\w+/.exec([entry.exclusions, entry.patterns, entry.distributions].join())?.[0];
    if (name) report.warn(entry, `${name} fits nothing, as in INN: it is not set above, or is inside another variable`);
  }
  const outlets = entries.map((entry) => outletOf(entry, newsfeeds));
  const routes = entries.flatMap((entry, index) => {
    const route = routeOf(entry, outlets[index] ?? entry, me);
    const builtIn = BUILT_IN.get(programOf(entry) ?? '');
    const isFunnel = entry.type === 'f' && outlets.some((outlet, other) => outlet === entry && other !== index);
    const against = reasonAgainst(route, site);
    if (builtIn) report.changed(entry, entry.name, `the program ${entry.target} is not run, since ${builtIn}`);
    else if (against) report.leftOut(entry, entry.name, against);
    else if (isFunnel) report.changed(entry, entry.name, 'each entry that funnels into it has a queue of its own');
    else if (route.name === entry.name) report.carried(entry, route.text);
    else report.changed(entry, route.text, `a neighbour here cannot be named ${entry.name}`);
    return builtIn || against || isFunnel ? [] : route;
  });
  const nocem = entries.find((entry) => programOf(entry) === 'perl-nocem');
  return { me: { file: me.file, line: me.line, text }, routes, nocem };
}
