// A neighbour's entry in sys, as the fields of its form. A change touches only that entry's lines.

import { Failure } from '../base/failure.js';
import type { Change } from '../changes/change.js';
import type { Core } from '../core/core.js';
import { requirePatterns } from '../core/formats.js';
import { type Policy, requireSound } from '../news/policy.js';
import type { PeerEntry } from '../schema/peers.js';
import type { Outline } from '../schema/policy.js';

export type Entry = Outline['entries'][number];
type SysParts = { core: Core; policy: Policy };

const WILDMAT = /^\s*wildmat\s+(?=[^\s,])/;

/** One flag. Those with letters or names after them go on to the next comma. */
const FLAG = /[AONTW][^,]*|[^,\s][\d@/_-]*/g;

const flagsIn = (text = ''): string[] => text.match(FLAG) ?? [];

export async function entriesOf({
  core,
  policy,
}: SysParts): Promise<{ text: Buffer; named(site: string): Entry | undefined }> {
  const { text } = await policy.read('sys');
  const { entries } = await core.ask('outline', 'sys', text);
  const byName = new Map(entries.reverse().map((entry) => [entry.fields[0]?.toLowerCase(), entry]));
  return { text, named: (site) => byName.get(site.toLowerCase()) };
}

export function formOf({ fields: [, aliases, groups = '', distributions, flags = ''] }: Entry): PeerEntry {
  const cap = (flag: string): number | undefined => {
    const digits = flagsIn(flags)
      .findLast((one) => one[0] === flag)
      ?.slice(1);
    return !digits ? undefined : Number(digits);
  };
  return { aliases: aliases || undefined, groups, distributions, maxBytes: cap('<'), maxGroups: cap('G') };
}

function withCommas(list = ''): string {
  const items = list
    .replace(WILDMAT, '')
    .split(/[\s,]+/)
    .filter(Boolean);
  return `${WILDMAT.test(list) ? 'wildmat ' : ''}${items.join(',')}`;
}

function editedFlags(text: string, { maxBytes, maxGroups, groups }: PeerEntry, onlyLocal: boolean | undefined): string {
  const replaced = (flag: string): boolean =>
    /^[<G]\d/.test(flag) || (onlyLocal ? /^L/.test(flag) : onlyLocal === false && /^L0*$/.test(flag));
  const flags = flagsIn(text).filter((flag) => !replaced(flag));
  flags.push(
    ...(onlyLocal ? ['L'] : []),
    ...(maxBytes ? [`<${maxBytes}`] : []),
    ...(maxGroups ? [`G${maxGroups}`] : []),
  );
  return flags.join(WILDMAT.test(groups) || /[,AO]/.test(text) ? ',' : '');
}

function lineOf(site: string, form: PeerEntry, before: Entry | undefined, onlyLocal?: boolean): string {
  const [aliases, groups, distributions] = Object.entries({
    aliases: form.aliases ?? '',
    groups: form.groups,
    // INN's distributions have no word for all.
    distributions: WILDMAT.test(form.groups)
      ? (form.distributions ?? '!local').replace(/^\s*all\s*(,|$)/, '')
      : (form.distributions ?? 'all,!local').replace(/^[\s,]+/, '') || 'all',
  }).map(([field, list]) => {
    if (/[:/\\]/.test(list))
      throw new Failure('BAD_REQUEST', `"${list}" cannot hold a colon or a slash`, `sys.${field}`);
    return withCommas(list);
  });
  const [flags = 'f', target = ''] = before?.fields.slice(4) ?? [];
  return `${site}${aliases && `/${aliases}`}:${groups}${distributions && `/${distributions}`}:${editedFlags(flags, form, onlyLocal)}:${target}`;
}

/** Without a form, the entry goes. `onlyLocal` sets or clears the flag L, which keeps relayed articles out. */
export async function planEntry(
  parts: SysParts,
  change: Change,
  name: string,
  form: PeerEntry | undefined,
  onlyLocal?: boolean,
): Promise<void> {
  const { text, named } = await entriesOf(parts);
  const before = named(name);
  const line = form && lineOf(name, form, before, onlyLocal);
  if (before ? line === lineOf(name, formOf(before), before) : !line) return;
  for (const field of ['groups', 'distributions'] as const)
    await requirePatterns(withCommas(form?.[field]), `sys.${field}`);

  const mark = /^\xEF\xBB\xBF/.exec(text.toString('latin1'))?.[0] ?? '';
  const end = /\r\n|\r|\n/.exec(text.toString('latin1'))?.[0] ?? '\n';
  const lines = text.length === 0 ? ['ME:all'] : text.toString('latin1', mark.length).split(/\r\n|\r|\n/);
  if (lines.at(-1) === '') lines.pop();
  const [at, count] = before ? [before.line - 1, before.lastLine - before.line + 1] : [lines.length, 0];
  lines.splice(at, count, ...(line ? [Buffer.from(line).toString('latin1')] : []));
  const edited = Buffer.from(mark + lines.map((one) => one + end).join(''), 'latin1');
  requireSound('sys', await parts.policy.plan(change, 'sys', edited, text), form?.aliases ? 'sys.aliases' : undefined);
}
