// Turns expire.ctl and storage.conf into an explist. Where that cannot say the same, it keeps articles longer.
import { blocksOf, parametersIn, readBlocks, type Scoped } from './blocks.js';
import { type Line, type Place, readLines, unreadable } from './files.js';
import type { InnConf } from './inn-conf.js';
import type { Report } from './report.js';
import { asPatterns, itemsOf } from './wildmat.js';

/** The least, the usual and the most days. */
type Times = [number, number, number];
const NEVER = Number.POSITIVE_INFINITY;
const FOR_GOOD: Times = [NEVER, NEVER, NEVER];
const LONGEST_DAYS = 49_710;

interface Rule extends Line {
  /** Groups, or a storage class. */
  subject: string;
  letter: string;
  times: Times;
  differences: string[];
}

interface Storage extends Place {
  method: string;
  storageClass: string;
  patterns: string[];
  /** It takes only some articles of its groups, so the rest go on to later entries. */
  partial: boolean;
}

export interface PolicyLine extends Place {
  text: string;
}

const shown = (days: number): string => (days === NEVER ? 'never' : `${Number(days.toFixed(6))}`);
const longer = (a: Times, b: Times): Times => [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.max(a[2], b[2])];
const withoutPoison = (patterns: string[]): string[] => patterns.map((item) => item.replace(/^@/, '!'));

function lineOf({ file, line }: Place, patterns: string[], letter: string, times: Times): PolicyLine {
  return { file, line, text: `${asPatterns(patterns)}\t${letter}\t${times.map(shown).join('-')}\t-` };
}

function daysOf(line: Line, word = ''): number {
  if (/^never$/i.test(word)) return NEVER;
  if (!/^\+?(\d+\.?\d*|\.\d+)$/.test(word)) throw unreadable(line, `"${word}" is neither a number of days nor never`);
  return Number(word) > LONGEST_DAYS ? NEVER : Number(word);
}

function ruleOf(line: Line, fields: string[], byGroup: boolean): Rule {
  if (fields.length !== (byGroup ? 5 : 4)) {
    const form = byGroup ? 'pattern:flag:min:default:max' : 'class:min:default:max';
    throw unreadable(line, `with groupbaseexpiry ${byGroup} in inn.conf, a line is ${form}`);
  }
  const [subject = '', flag = ''] = byGroup ? fields : [fields[0], 'A'];
  const letter = /^x?([mua])x?$/i.exec(flag)?.[1]?.toLowerCase().replace('a', 'x');
  if (!letter) throw unreadable(line, `the flag "${flag}" is not M, U or A, with or without X`);
  if (!(byGroup ? /\S/ : /^(\d+|\*)$/).test(subject))
    throw unreadable(line, byGroup ? 'the pattern is missing' : `"${subject}" is not the number of a class, or *`);
  const [least = 0, usual = 0, most = 0] = fields.slice(-3).map((word) => daysOf(line, word));
  const times: Times = [least, Math.max(least, usual), Math.max(least, usual, most)];
  const differences = [
    ...(least > usual || usual > most ? ['the later times are raised, since they must be in order here'] : []),
    ...(/x/i.test(flag) ? ['there is no flag X, so a cross-post stays in its other groups for their own times'] : []),
  ];
  return { ...line, subject, letter, times, differences };
}

function storageOf(entry: Scoped): Storage {
  const { file, line, name } = entry.block;
  const patterns = itemsOf(entry.text('newsgroups') ?? '');
  const storageClass = entry.text('class');
  if (patterns.length === 0 || !/^\d+$/.test(storageClass ?? ''))
    throw unreadable(entry.block, 'a method needs newsgroups, and the number of its class');
  const limited = /[1-9]/.test(`${entry.text('size')}${entry.text('expires')}`);
  const partial = limited || entry.flag('exactmatch', false) || patterns.some((item) => item.startsWith('@'));
  return { file, line, method: name, storageClass: `${Number(storageClass)}`, patterns, partial };
}

/** INN gives a line with `!p` to every group that p does not fit, whatever else the line lists. */
function groupLines(rules: Rule[], report: Report): PolicyLine[] {
  for (const [index, rule] of rules.entries()) {
    if (!itemsOf(rule.subject).some((item) => item.startsWith('!'))) continue;
    const wider = 'INN applies a line with ! to all groups that the exception does not fit';
    rule.differences.push(`${wider}; here it is an exception, and earlier lines keep articles at least as long`);
    for (const earlier of rules.slice(0, index)) {
      const times = longer(earlier.times, rule.times);
      const overlaps = earlier.letter === rule.letter || [earlier.letter, rule.letter].includes('x');
      if (!overlaps || times.join() === earlier.times.join()) continue;
      earlier.times = times;
      earlier.differences.push(`its times are raised to those of line ${rule.line}`);
      report.warn(earlier, `its times are raised, since ${wider}, as line ${rule.line} has; check explist`);
    }
  }
  return rules.toReversed().map((rule) => {
    const patterns = withoutPoison(itemsOf(rule.subject));
    return lineOf(rule, patterns[0]?.startsWith('!') ? ['*', ...patterns] : patterns, rule.letter, rule.times);
  });
}

/** The groups of which CNFS may hold articles. INN never expires those by time. */
function cnfsLines(storage: Storage[]): PolicyLine[] {
  return storage.flatMap((entry, index) => {
    if (entry.method !== 'cnfs') return [];
    const takenEarlier = storage
      .slice(0, index)
      .filter(({ method, partial, patterns }) => method !== 'cnfs' && !partial && !patterns.join().includes('!'))
      .flatMap(({ patterns }) => patterns.map((item) => `!${item}`));
    return lineOf(entry, [...withoutPoison(entry.patterns), ...takenEarlier], 'x', FOR_GOOD);
  });
}

function classLines(rules: Rule[], storage: Storage[]): PolicyLine[] {
  const timesOf = ({ method, storageClass }: Storage): Times => {
    const rule = rules.findLast((one) => one.subject === storageClass) ?? rules.findLast((one) => one.subject === '*');
    return method === 'trash' ? [0, 0, 0] : method === 'cnfs' || !rule ? FOR_GOOD : rule.times;
  };
  return storage.flatMap((entry, index) => {
    if (entry.method === 'trash') return [];
    const times = (entry.partial ? storage.slice(index) : [entry]).map(timesOf).reduce(longer);
    return lineOf(entry, withoutPoison(entry.patterns), 'x', times);
  });
}

function reportStorage(conf: InnConf, storage: Storage[], byGroup: boolean, report: Report): void {
  for (const entry of storage) {
    const what = `${entry.method} for ${entry.patterns.join()}`;
    if (entry.method === 'cnfs')
      report.changed(entry, what, 'CNFS drops articles only for room, so explist keeps these groups for good');
    else if (entry.method === 'trash')
      report.leftOut(entry, what, 'these articles are stored here; refuse them with a filter, or the flag x in active');
    else if (entry.partial && !byGroup)
      report.changed(entry, what, 'explist goes by group alone, so these keep the longest time of the later classes');
    else report.changed(entry, what, 'all articles are in one log here');
  }
  const cnfs = storage.find(({ method }) => method === 'cnfs');
  if (!cnfs) return;
  const kilobytes = (readLines(conf.path('pathetc', 'cycbuff.conf')) ?? [])
    .map(({ text }) => Number(/^cycbuff:.*:(\d+)$/.exec(text)?.[1] ?? 0))
    .reduce((sum, one) => sum + one, 0);
  const cap = `set max-spool-bytes${kilobytes > 0 ? ` to ${Math.ceil(kilobytes / 1024)}M` : ''} and when-full to evict`;
  report.warn(cnfs, `nothing expires from the groups that were in CNFS. To reuse room as it did, ${cap}`);
}

/** One number here says both how old an article may be and how long its ID is remembered. */
function memoryLine(conf: InnConf, remember: (Line & { days: number }) | undefined, report: Report): PolicyLine[] {
  const cutoff = Number(/-c\s*(\d+)/.exec(conf.text('innflags') ?? '')?.[1] ?? conf.number('artcutoff', 10));
  const days = cutoff === 0 ? NEVER : Math.max(cutoff + 1, remember?.days ?? 0);
  const why = `one time serves for both, so ${days === NEVER ? 'no article is too old and no ID is forgotten' : `articles up to ${shown(days)} days old are taken and remembered`}`;
  report.changed(conf.place('artcutoff'), `artcutoff: ${cutoff}`, why);
  if (remember?.days === days) report.carried(remember, remember.text);
  else if (remember) report.changed(remember, remember.text, why);
  const { file, line } = remember ?? conf.place('artcutoff');
  return days === NEVER ? [] : [{ file, line, text: `/expired/\tx\t${shown(days)}\t-` }];
}

export function readExpiry(conf: InnConf, report: Report): PolicyLine[] {
  const [file, byGroup] = [conf.path('pathetc', 'expire.ctl'), conf.flag('groupbaseexpiry', true)];
  const rules: Rule[] = [];
  let remember: (Line & { days: number }) | undefined;
  for (const line of readLines(file) ?? []) {
    const fields = line.text.replace(/\s*#.*/, '').split(/\s*:\s*/);
    if (fields[0] !== '/remember/') rules.push(ruleOf(line, fields, byGroup));
    else if (remember) throw unreadable(line, `line ${remember.line} has already said how long to remember`);
    else remember = { ...line, days: daysOf(line, fields[1]) };
  }
  const whole = readBlocks(conf.path('pathetc', 'storage.conf'));
  const storage = blocksOf(whole, ['method']).map(storageOf);
  reportStorage(conf, storage, byGroup, report);
  report.leftOutTogether(
    parametersIn(whole).filter(({ name }) => name === 'options' || name === 'filtered'),
    'there are no storage methods here',
  );
  const lines = byGroup ? [...cnfsLines(storage), ...groupLines(rules, report)] : classLines(rules, storage);
  const allCnfs = storage.length > 0 && storage.every(({ method }) => method === 'cnfs' || method === 'trash');
  for (const rule of rules) {
    const unused = !byGroup && !storage.some((one) => [one.storageClass, '*'].includes(rule.subject));
    if (unused) report.leftOut(rule, rule.text, 'storage.conf has no such class');
    else if (allCnfs) report.changed(rule, rule.text, 'it has no effect, as in INN, since all articles are in CNFS');
    else if (rule.differences.length > 0) report.changed(rule, rule.text, rule.differences.join('; '));
    else report.carried(rule, rule.text);
  }
  const rest = lines.some(({ text }) => text.startsWith('all\tx')) ? [] : [lineOf({ file }, ['*'], 'x', FOR_GOOD)];
  return [...memoryLine(conf, remember, report), ...lines, ...rest];
}
