// Turns the `hosts` of readers.conf into addresses, ranges and host names.
import { isIP } from 'node:net';
import { itemsOf, matcherOf } from './wildmat.js';

/** The first and the last of a run of IPv4 addresses. */
type Span = [number, number];
const MOST_ADDRESSES = 1000;
const ALL_IPV6 = ['::1', '2000::/3', '8000::/1'];

export interface Hosts {
  /** Undefined if every caller fits. */
  addresses?: string[];
  /** The items that no list of addresses can say. */
  lost: string[];
}

const numberOf = (address: string): number => address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);

function spansOfRange(item: string): Span[] | undefined {
  const [address = '', mask = '32'] = item.split('/');
  const size = isIP(mask) === 4 ? 2 ** 32 - numberOf(mask) : /^\d+$/.test(mask) ? 2 ** (32 - Number(mask)) : 0;
  if (isIP(address) !== 4 || size < 1 || !Number.isInteger(Math.log2(size))) return undefined;
  const first = numberOf(address) - (numberOf(address) % size);
  return [[first, first + size - 1]];
}

/** A star fits dots too, so with fewer than four parts only one at the end is understood. */
function spansOfPattern(item: string): Span[] | undefined {
  const parts = item.replace(/(\.\*)+$/, '.*').split('.');
  const open = parts.length < 4 && item.endsWith('*') && !parts.slice(0, -1).join().includes('*');
  if (!/^[\d.*?[\]^-]+$/.test(item) || !(open || parts.length === 4)) return undefined;
  if (parts.at(-1) === '*') parts.pop();
  let starts = [0];
  for (const part of parts) {
    const fits = matcherOf([part]);
    const values = Array.from({ length: 256 }, (_, value) => value).filter((value) => fits(`${value}`));
    if (starts.length * values.length > 65_536) return undefined;
    starts = starts.flatMap((start) => values.map((value) => start * 256 + value));
  }
  const size = 256 ** (4 - parts.length);
  return starts.map((start) => [start * size, (start + 1) * size - 1]);
}

function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [first, last] of spans.toSorted((a, b) => a[0] - b[0])) {
    const before = result.at(-1);
    if (before && first <= before[1] + 1) before[1] = Math.max(before[1], last);
    else result.push([first, last]);
  }
  return result;
}

function without(spans: Span[], [from, to]: Span): Span[] {
  return spans
    .flatMap(([first, last]): Span[] => [
      [first, Math.min(last, from - 1)],
      [Math.max(first, to + 1), last],
    ])
    .filter(([first, last]) => first <= last);
}

function rangesOf([first, last]: Span): string[] {
  if (first > last) return [];
  let bits = 0;
  while (first % 2 ** (32 - bits) !== 0 || first + 2 ** (32 - bits) - 1 > last) bits++;
  const address = [24, 16, 8, 0].map((shift) => (first >>> shift) & 255).join('.');
  return [bits === 32 ? address : `${address}/${bits}`, ...rangesOf([first + 2 ** (32 - bits), last])];
}

/** An IPv6 address or range, or a host's name. */
function otherOf(item: string): string[] | undefined {
  const [, address = '', bits = '0'] = /^([^/]*)(?:\/(\d+))?$/.exec(item) ?? [];
  const prefix = /^((?:[1-9a-f][\da-f]{0,3}:){1,6})\*$/i.exec(item)?.[1];
  if (item === '*') return ALL_IPV6;
  if (prefix) return [`${prefix}:/${(prefix.split(':').length - 1) * 16}`];
  const isName = /^([\w-]+\.)*[\w-]*[a-z][\w-]*$/i.test(item);
  return isName || (isIP(address) === 6 && Number(bits) <= 128) ? [item] : undefined;
}

export function hostsOf(list = '*'): Hosts {
  const items = itemsOf(list).filter((item) => item !== 'stdin');
  if (items.includes('*') && !items.some((item) => item.startsWith('!'))) return { lost: [] };
  let [spans, others, lost]: [Span[], string[], string[]] = [[], [], []];
  for (const item of items) {
    const host = item.replace(/^!/, '');
    const own = spansOfRange(host) ?? spansOfPattern(host);
    if (host === item) {
      spans = joined([...spans, ...(own ?? [])]);
      others.push(...(otherOf(host) ?? []));
      if (!own && !otherOf(host)) lost.push(item);
    } else if (own) spans = joined(own).reduce(without, spans);
    // An exception that cannot be made must not let its hosts in.
    else [spans, others, lost] = [[], [], items.slice(0, items.indexOf(item) + 1)];
  }
  const addresses = [...spans.flatMap(rangesOf), ...new Set(others)];
  return addresses.length > MOST_ADDRESSES ? { addresses: [], lost: items } : { addresses, lost };
}

/** Whether a caller may be in both. A list that is undefined holds everyone. */
export function mayOverlap(some: string[] | undefined, others: string[] | undefined): boolean {
  const overlap = (a: string, b: string): boolean => {
    const [[x] = [], [y] = []] = [spansOfRange(a), spansOfRange(b)];
    if (x && y) return x[0] <= y[1] && y[0] <= x[1];
    return !((x && b.includes(':')) || (y && a.includes(':')));
  };
  const resolved = (list: string[]): string[] =>
    list.flatMap((one) => (one === 'localhost' ? ['127.0.0.1', '::1'] : one));
  return !some || !others || resolved(some).some((a) => resolved(others).some((b) => overlap(a, b)));
}
