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

const CAPS = /[<G]\d+/g;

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
    const digits = new RegExp(`${flag}(\\d+)`).exec(flags)?.[1];
    return digits === undefined ? undefined : Number(digits);
  };
  return { aliases: aliases || undefined, groups, distributions, maxBytes: cap('<'), maxGroups: cap('G') };
}

const withCommas = (list = ''): string =>
  list
    .split(/[\s,]+/)
    .filter(Boolean)
    .join(',');

function withHopLimit(flags: string, onlyLocal: boolean | undefined): string {
  if (onlyLocal === undefined) return flags;
  return onlyLocal ? `${flags.replace(/L\d*/g, '')}L` : flags.replace(/L0*(?!\d)/g, '');
}

function lineOf(site: string, form: PeerEntry, before: Entry | undefined, onlyLocal?: boolean): string {
  const [aliases, groups, distributions] = Object.entries({
    aliases: form.aliases ?? '',
    groups: form.groups,
    distributions: (form.distributions ?? 'all,!local').replace(/^[\s,]+/, '') || 'all',
  }).map(([field, list]) => {
    if (/[:/\\]/.test(list))
      throw new Failure('BAD_REQUEST', `"${list}" cannot hold a colon or a slash`, `sys.${field}`);
    return withCommas(list);
  });
  const [flags = 'f', target = ''] = before?.fields.slice(4) ?? [];
  const caps = (form.maxBytes ? `<${form.maxBytes}` : '') + (form.maxGroups ? `G${form.maxGroups}` : '');
  return `${site}${aliases && `/${aliases}`}:${groups}${distributions && `/${distributions}`}:${withHopLimit(flags.replace(CAPS, ''), onlyLocal)}${caps}:${target}`;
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
