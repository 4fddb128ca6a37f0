// The addon's parsers and matchers that need no store. native/addon/formats.cc is the other side.
import { blaming } from '../base/failure.js';
import { addon, type Handle } from './addon.js';

/** A group's new line in each file; its name alone to remove the line, or empty for no change. */
export type GroupChange = Record<'name' | 'active' | 'newsgroups', string>;

export interface ParsedGroupLists extends Handle {
  /** A group within `scope` that is not among `groups` is removed. */
  changesFor(
    remove: boolean,
    groups: { name: string; moderated: boolean; description: Buffer }[],
    scope: string,
  ): Promise<{ changes: GroupChange[] }>;
  close(): Promise<unknown>;
}

interface Formats {
  /** Values are trimmed, and otherwise byte for byte. */
  splitArticle(article: Buffer): { headers: { name: Buffer; lead: Buffer; value: Buffer }[]; body: Buffer };
  /** Whether a control message may make or remove a group of that name. */
  isControllableName(name: string): boolean;
  fitsSenders(list: string, address: string): boolean;
  fittingWildmat(wildmat: string, names: string[]): { names: string[] };
  firstCovering(lists: string[], names: string): Promise<{ places: number[] }>;
  groupNames(list: Buffer): Promise<{ names: string[] }>;
  /** The lines of a list of groups whose names match. */
  filterGroups(list: Buffer, patterns: string): Promise<Buffer>;
  replaceGroupLines(list: Buffer, lines: string): Promise<Buffer>;
  addMissingGroups(ourActive: Buffer, theirActive: Buffer): Promise<Buffer>;
  openGroupLists(active: Buffer, newsgroups: Buffer, sys: Buffer, site: string): ParsedGroupLists;
}

export const formats = addon as unknown as Formats;

/** For each name, the index of the first list of control-rule patterns that covers it, or -1. */
export async function firstCovering(lists: string[], names: string[]): Promise<number[]> {
  return (await formats.firstCovering(lists, names.join(','))).places;
}

/** Throws BAD_REQUEST, naming the field, unless it is empty or holds sound patterns as in sys. */
export async function requirePatterns(patterns: string | undefined, field: string): Promise<void> {
  if (patterns) await blaming(field, () => formats.filterGroups(Buffer.alloc(0), patterns));
}

export async function groupNames(list: Buffer): Promise<string[]> {
  return (await formats.groupNames(list)).names;
}
