// Edits of active that concern some groups, and leave all the others as they are. So they conflict only group by group.
import { Failure } from '../base/failure.js';
import { type Change, tagOf } from '../changes/change.js';
import { requireAsLeft } from '../changes/history.js';
import type { Core } from '../core/core.js';
import { formats, requirePatterns } from '../core/formats.js';
import type { ActiveEdit } from '../schema/groups.js';

const NOTHING = Buffer.alloc(0);
const ALWAYS_THERE = Buffer.from('\ncontrol 0 1 y\njunk 0 1 y\n');

/** The groups of `theirs` that `ours` lacks, each as a line `name 0 1 flag`. */
async function missingFrom(ours: Buffer, theirs: Buffer): Promise<Buffer> {
  return (await formats.addMissingGroups(ours, theirs)).subarray(ours.length);
}

/** Of lines as missingFrom writes them. */
function flagsIn(lines: Buffer): Map<string, string> {
  const words = lines
    .toString()
    .split('\n')
    .slice(0, -1)
    .map((line) => line.split(' '));
  return new Map(words.map(([name = '', , , flag = '']) => [name, flag]));
}

const listed = (names: string[]): string =>
  names.slice(0, 5).join(', ') + (names.length > 5 ? ` and ${(names.length - 5).toLocaleString('en-US')} more` : '');

/** Whether uploads have made groups since `saved` was saved. */
export async function hasGrown(saved: Buffer, live: Buffer): Promise<boolean> {
  return (await missingFrom(Buffer.concat([saved, ALWAYS_THERE]), live)).length > 0;
}

/** `list`, and after it the groups of `live` that it lacks. */
export async function listKeepingGroups(list: Buffer, live: Buffer): Promise<Buffer> {
  if (!(await hasGrown(list, live))) return list;
  return formats.addMissingGroups(list.at(-1) === 10 ? list : Buffer.concat([list, Buffer.from('\n')]), live);
}

/** `live`, and after it the lines of `list` for the groups that it lacks. */
export async function withNewGroups(core: Core, live: Buffer, list: Buffer): Promise<Buffer> {
  const lines = await formats.filterGroups(list, 'all');
  return Buffer.concat([live, await core.ask('editActive', lines, { names: [], chosen: {}, flag: '' })]);
}

function requireExpectedFlags({ expected = {}, flag }: ActiveEdit, flags: Map<string, string>): void {
  const wanted = flag === 'remove' ? undefined : flag;
  const others = Object.keys(expected).filter(
    (name) => ![expected[name] || undefined, wanted].includes(flags.get(name)),
  );
  if (others.length > 0)
    throw new Failure('STALE', `${listed(others)} has been changed or removed since it was read; look at it again`);
}

/** Undefined if the edit says what it expects, and active is already as it asks. */
export async function editedActive(
  core: Core,
  change: Change,
  live: { text: Buffer; tag: string },
  edit: ActiveEdit,
): Promise<Buffer | undefined> {
  const { names, chosen, except, flag, onlyNew, expected } = edit;
  if (!names === !chosen) throw new Failure('BAD_REQUEST', 'give either names or chosen', 'names');
  await requirePatterns(chosen?.patterns, 'chosen.patterns');
  const groups = { names: names ?? [], chosen, except };
  const concerned = await missingFrom(await core.ask('editActive', live.text, { ...groups, flag: '' }), live.text);
  change.requireBase('active', tagOf(concerned.toString('latin1')), live.tag);
  if (expected) requireExpectedFlags(edit, flagsIn(concerned));
  if (onlyNew && concerned.length > 0) {
    const there = flagsIn(concerned);
    change.notes.push(`already in active, and left as before: ${listed([...there.keys()])}`);
    Object.assign(groups, { names: groups.names.filter((name) => !there.has(name)), chosen: undefined });
  }
  const text = await core.ask('editActive', live.text, { ...groups, flag: flag === 'remove' ? '' : flag });
  return (expected || onlyNew) && text.equals(live.text) ? undefined : text;
}

/** `live`, with each group that differs between `before` and `after` as it was before. */
export async function revertedActive(live: Buffer, before: Buffer, after: Buffer): Promise<Buffer> {
  const flagsOf = async (text: Buffer) => flagsIn(await missingFrom(NOTHING, text));
  const [now, was, left] = [await flagsOf(live), await flagsOf(before), await flagsOf(after)];
  const edits: string[] = [];
  for (const name of new Set([...was.keys(), ...left.keys()])) {
    const [wanted, usual] = [was.get(name), name === 'control' || name === 'junk' ? 'y' : undefined];
    if ([left.get(name) ?? usual, now.get(name)].includes(wanted ?? usual)) continue;
    requireAsLeft(name, now.get(name) === (left.get(name) ?? usual));
    edits.push(wanted ? `${name} 0 1 ${wanted}` : name);
  }
  return formats.replaceGroupLines(live, edits.join('\n'));
}
