// The addresses of the public pages, both ways. A group's name is only ever the first part of a path, and what may
// follow it is never `search` or a Message-ID, so no name collides with another page.
import { withBrackets } from '../news/articles.js';

export type Target =
  | { page: 'directory' | 'search' | 'unknown' }
  | { page: 'group' | 'atom'; group: string }
  | { page: 'article' | 'thread' | 'raw'; id: string };

type Query = Record<string, string | number | undefined>;

/** `path` is what follows /read/, still percent-encoded. */
export function targetOf(path: string): Target {
  const [first = '', ...rest] = path.split('/').map(decodeURIComponent);
  const more = rest.join('/');
  if (path === '') return { page: 'directory' };
  if (more === '') return { page: 'group', group: first };
  if (more === 'atom') return { page: 'atom', group: first };
  if (first === '-' && more === 'search') return { page: 'search' };
  if (first !== 'id') return { page: 'unknown' };
  // A proxy may have decoded the slashes of an ID, and people leave out its brackets.
  const [, id = more, page = 'article'] = /^(.*?)(?:\/(thread|raw))?\/?$/s.exec(more) ?? [];
  return { page: page as 'article' | 'thread' | 'raw', id: withBrackets(id) };
}

function queryOf(query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value ? [[name, `${value}`]] : [],
  );
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

/** They are relative to the page at `path`, so they hold under any sub-path that a proxy gives the site. */
export class Links {
  private readonly root: string;

  constructor(path: string) {
    this.root = `${'../'.repeat(path.split('/').length)}read/`;
  }

  directory(query: Query = {}): string {
    return this.root + queryOf(query);
  }

  search(query: Query = {}): string {
    return `${this.root}-/search${queryOf(query)}`;
  }

  group(name: string, query: Query = {}): string {
    return this.root + encodeURIComponent(name) + queryOf(query);
  }

  atom(name: string): string {
    return `${this.group(name)}/atom`;
  }

  article(id: string): string {
    return `${this.root}id/${encodeURIComponent(id)}`;
  }

  thread(id: string, query: Query = {}): string {
    return `${this.article(id)}/thread${queryOf(query)}`;
  }

  raw(id: string): string {
    return `${this.article(id)}/raw`;
  }
}
