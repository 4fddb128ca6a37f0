// Every view has an address after the #, so the console works under any path that a proxy gives it.
import { signal } from '@preact/signals';

export type Query = Record<string, string | number | boolean | undefined>;

export interface Route {
  parts: string[];
  query: Record<string, string | undefined>;
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function readRoute(): Route {
  const [path = '', search = ''] = location.hash.slice(1).split('?');
  return {
    parts: path.split('/').filter(Boolean).map(decoded),
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

const route = signal(readRoute());
addEventListener('hashchange', () => (route.value = readRoute()));

export function useRoute(): Route {
  return route.value;
}

/** With its question mark; empty if no part has a value. */
export function searchOf(query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, `${value}`]],
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}

export function href(parts: (string | number)[], query: Query = {}): string {
  return `#/${parts.map(encodeURIComponent).join('/')}${searchOf(query)}`;
}

/** The present view, with part of its query changed. */
export function hrefWith(changes: Query): string {
  return href(route.value.parts, { ...route.value.query, ...changes });
}

export function go(address: string): void {
  location.hash = address;
}

/** Without a new entry in the browser's history. */
export function replaceRoute(address: string): void {
  history.replaceState(null, '', address);
  route.value = readRoute();
}
