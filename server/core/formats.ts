// The addon's parsers and matchers that need no store. native/addon/formats.cc is the other side.
import { addon, type Json, parse } from './addon.js';

/** A group's new line in each file; its name alone to remove the line, or empty for no change. */
export type GroupChange = Record<'name' | 'active' | 'newsgroups', string>;

export interface ParsedGroupLists {
  /** A group within `scope` that is not among `groups` is removed. */
  changesFor(
    remove: boolean,
    groups: { name: string; moderated: boolean; description: Buffer }[],
    scope: string,
  ): Promise<Json<{ changes: GroupChange[] }>>;
  close(): Promise<unknown>;
}

interface Formats {
  /** Values are trimmed, and otherwise byte for byte. */
  splitArticle(article: Buffer): { headers: { name: Buffer; value: Buffer }[]; body: Buffer };
  /** Whether a control message may make or remove a group of that name. */
  isControllableName(name: string): boolean;
  fitsSenders(list: string, address: string): boolean;
  firstCovering(lists: string[], names: string): Promise<Json<{ places: number[] }>>;
  groupNames(list: Buffer): Promise<Json<{ names: string[] }>>;
  replaceGroupLines(list: Buffer, lines: string): Promise<Buffer>;
  addMissingGroups(ourActive: Buffer, theirActive: Buffer): Promise<Buffer>;
  GroupLists: new (active: Buffer, newsgroups: Buffer, sys: Buffer, site: string) => ParsedGroupLists;
}

export const formats = addon as unknown as Formats;

/** For each name, the index of the first list of control-rule patterns that covers it, or -1. */
export async function firstCovering(lists: string[], names: string[]): Promise<number[]> {
  return parse(await formats.firstCovering(lists, names.join(','))).places;
}

export async function groupNames(list: Buffer): Promise<string[]> {
  return parse(await formats.groupNames(list)).names;
}
