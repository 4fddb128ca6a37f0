// A neighbour's set-up as words like outbound.url=nntp://news.example.org, with the names that the API has.
import type { Peer, PeerPatch } from '../schema/peers.js';
import { readNamedFile } from './arguments.js';
import { UsageError } from './exit.js';
import { readPassword } from './password.js';

const PARTS = ['sys', 'outbound', 'inbound', 'pull'] as const;
type Part = (typeof PARTS)[number];
type Value = string | number | boolean | string[] | undefined;

/** Without a field, the part is turned off. */
export interface Assignment {
  part: Part;
  field?: string;
  value?: Value;
}

async function readValue(name: string, field: string, text: string): Promise<Value> {
  if (field === 'password') return text === '-' ? readPassword(name) : text;
  if (text === '') return field === 'distributions' ? '' : field === 'starttls' ? false : undefined;
  if (field === 'ca') return (await readNamedFile(text)).toString();
  if (field === 'addresses') return [text];
  if (/^(read|post|starttls|keepPassword)$/.test(field)) {
    if (!/^(yes|no|true|false|on|off)$/.test(text)) throw new UsageError(`${name} is yes or no`);
    return /^(yes|true|on)$/.test(text);
  }
  return /^(connections|max|first)/.test(field) && /^\d+$/.test(text) ? Number(text) : text;
}

export async function readAssignments(words: string[]): Promise<Assignment[]> {
  const assignments: Assignment[] = [];
  for (const word of words) {
    const [, name = '', first, field, text = ''] = /^((\w+)(?:\.(\w+))?)=(.*)$/s.exec(word) ?? [];
    const part = PARTS.find((known) => known === first);
    if (!part || (!field && (text !== 'off' || part === 'sys'))) {
      throw new UsageError(
        `"${word.replace(/=.*/s, '=')}" is not like sys.groups=comp or pull=off; the parts are ${PARTS.join(', ')}`,
      );
    }
    assignments.push({ part, field, value: field && (await readValue(name, field, text)) });
  }
  return assignments;
}

/** The API replaces whole parts, so the fields that are not named are sent as they are. */
export function patchOf(before: Peer | undefined, assignments: Assignment[]): PeerPatch {
  const parts: Partial<Record<Part, Record<string, Value>>> = {};
  for (const { part, field, value } of assignments) {
    if (field) parts[part] = { ...before?.[part], ...parts[part], [field]: value };
  }
  const off = assignments.flatMap(({ part, field }) => (field ? [] : part));
  return { ...parts, off: before && off } as PeerPatch;
}

export function fieldLinesOf(peer: Peer): string[] {
  const shown = (field: string, value: unknown): string[] => {
    if (field === 'hasPassword') return value ? ['password is set'] : [];
    if (field === 'ca') return ['ca is set'];
    return [`${field}=${typeof value === 'boolean' ? (value ? 'yes' : 'no') : value}`];
  };
  return PARTS.flatMap((part) =>
    Object.entries(peer[part] ?? {}).flatMap(([field, value]) => shown(field, value).map((line) => `${part}.${line}`)),
  );
}
