// Takes INN's active and newsgroups. A later run adds new groups and raises high marks, but brings back no group
// that was removed here, and resets no flag that was changed here.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Core } from '../core/core.js';
import { readBytes, unreadable } from './files.js';
import type { InnConf } from './inn-conf.js';
import type { Planning } from './job.js';

const NAMES_SHOWN = 20;

/** Names are kept as Latin-1, since they must stay byte for byte. */
type Groups = Map<string, { high: bigint; flag: string }>;

export interface GroupLists {
  activeFile: string;
  active: Groups;
  descriptionsFile: string;
  descriptions: Map<string, string>;
}

const linesOf = (bytes: Buffer): string[] =>
  bytes
    .toString('latin1')
    .replace(/^\xEF\xBB\xBF/, '')
    .split(/\r\n?|\n/)
    .filter((line) => /[^ \t]/.test(line));
const wordsOf = (line: string): string[] => line.match(/[^ \t]+/g) ?? [];
const bytesOf = (lines: string[]): Buffer => Buffer.from(lines.map((line) => `${line}\n`).join(''), 'latin1');

export function groupsIn(active: Buffer): Groups {
  const groups: Groups = new Map();
  for (const [name = '', high = '', ...rest] of linesOf(active).map(wordsOf)) {
    const flag = rest.find((word) => !/^\d+$/.test(word)) ?? 'y';
    if (!name.startsWith('#') && /^\d+$/.test(high)) groups.set(name, { high: BigInt(high), flag });
  }
  return groups;
}

function descriptionsIn(newsgroups: Buffer): Map<string, string> {
  const lines = linesOf(newsgroups).filter((line) => !line.startsWith('#'));
  return new Map(lines.map((line) => [wordsOf(line)[0] ?? '', line]));
}

export async function readGroups(core: Core, conf: InnConf): Promise<GroupLists> {
  const [activeFile, descriptionsFile] = [conf.path('pathdb', 'active'), conf.path('pathdb', 'newsgroups')];
  const [active, descriptions = Buffer.alloc(0)] = [readBytes(activeFile), readBytes(descriptionsFile)];
  if (!active) throw unreadable({ file: activeFile }, 'there is no such file');
  const [error] = (await core.ask('checkActive', active)).errors;
  if (error) throw unreadable({ file: activeFile, line: error.line }, error.message);
  const [flaw] = (await core.ask('checkNewsgroups', descriptions)).errors;
  if (flaw) throw unreadable({ file: descriptionsFile, line: flaw.line }, flaw.message);
  return { activeFile, active: groupsIn(active), descriptionsFile, descriptions: descriptionsIn(descriptions) };
}

export function moderatedIn({ active }: GroupLists): string[] {
  return [...active].flatMap(([name, { flag }]) => (flag === 'm' ? Buffer.from(name, 'latin1').toString() : []));
}

/** `lines`, with each one whose first word is a key of `edits` replaced, and the other edits after them. */
function edited(lines: string[], edits: Map<string, string>): Buffer {
  const names = lines.map((line) => wordsOf(line)[0] ?? '');
  const known = new Set(names);
  const added = [...edits].flatMap(([name, line]) => (known.has(name) ? [] : line));
  return bytesOf([...lines.map((line, index) => edits.get(names[index] ?? '') ?? line), ...added]);
}

function listed(names: string[]): string {
  const more = names.length > NAMES_SHOWN ? ` and ${(names.length - NAMES_SHOWN).toLocaleString('en-US')} more` : '';
  return Buffer.from(names.slice(0, NAMES_SHOWN).join(', '), 'latin1').toString() + more;
}

async function save(
  { parts, change }: Planning,
  name: 'active' | 'newsgroups',
  file: string,
  live: Buffer,
  edits: Map<string, string>,
): Promise<void> {
  if (edits.size === 0) return;
  const [error] = (await parts.policy.plan(change, name, edited(linesOf(live), edits), live)).errors;
  if (error) throw unreadable({ file }, `with this site's own groups, ${error.message}`);
}

async function planDescriptions(
  planning: Planning,
  lists: GroupLists,
  isNew: (name: string) => boolean,
): Promise<void> {
  const { descriptionsFile: file, descriptions } = lists;
  const live = (await planning.parts.policy.read('newsgroups')).text;
  const ours = descriptionsIn(live);
  await save(
    planning,
    'newsgroups',
    file,
    live,
    new Map([...descriptions].filter(([name]) => isNew(name) && !ours.has(name))),
  );
  const differing = [...descriptions.keys()]
    .filter((name) => !isNew(name) || ours.has(name))
    .filter((name) => ours.get(name) !== descriptions.get(name));
  if (descriptions.size > 0)
    planning.report.carried({ file }, `descriptions: ${descriptions.size.toLocaleString('en-US')}`);
  if (differing.length > 0)
    planning.report.changed({ file }, listed(differing), 'their descriptions stay as they are here');
}

export async function planGroups(planning: Planning, lists: GroupLists): Promise<void> {
  const { parts, ledger, report } = planning;
  const { activeFile: file, active: theirs } = lists;
  const packed = ledger.recall('groups');
  const earlier = groupsIn(packed ? inflateRawSync(Buffer.from(packed, 'base64')) : Buffer.alloc(0));
  const live = (await parts.policy.read('active')).text;
  const [ours, edits, keptAsEdited] = [groupsIn(live), new Map<string, string>(), [] as string[]];
  for (const [name, { high, flag: theirFlag }] of theirs) {
    const [own, was] = [ours.get(name), earlier.get(name)];
    const flag = was && own?.flag !== was.flag ? own?.flag : theirFlag;
    if (flag !== theirFlag) keptAsEdited.push(name);
    if (flag && (flag !== own?.flag || high > own.high)) edits.set(name, `${name} ${high} 1 ${flag}`);
  }
  await save(planning, 'active', file, live, edits);
  await planDescriptions(planning, lists, (name) => !packed || (theirs.has(name) && !earlier.has(name)));
  const flags = [...theirs].map(([name, { flag }]) => `${name} 0 ${flag}`);
  ledger.note('groups', deflateRawSync(bytesOf(flags)).toString('base64'));

  report.carried({ file }, `groups: ${theirs.size.toLocaleString('en-US')}`, 'with their flags and high marks');
  report.count('groups', [...edits.keys()].filter((name) => !earlier.has(name)).length);
  if (keptAsEdited.length > 0)
    report.changed({ file }, listed(keptAsEdited), 'they stay as they were edited or removed here');
  const gone = [...earlier.keys()].filter((name) => !theirs.has(name) && ours.has(name));
  if (gone.length > 0)
    report.changed({ file }, listed(gone), 'INN has removed these groups, but they stay here with their articles');
}
