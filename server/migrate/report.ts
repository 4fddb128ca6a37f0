// What became of each part of an INN site. Every step of a migration adds to it.
import { basename } from 'node:path';
import type { MigrationItem } from '../schema/migration.js';
import type { Place } from './files.js';

export class Report {
  readonly items: MigrationItem[] = [];
  /** By a plural noun, such as `articles`. */
  readonly counts: Record<string, number> = {};
  /** What the operator must see, even without reading the items. */
  readonly warnings: string[] = [];

  add(item: MigrationItem): void {
    this.items.push(item);
  }

  carried({ file, line }: Place, what: string, why?: string): void {
    this.add({ file, line, outcome: 'carried', what, why });
  }

  changed({ file, line }: Place, what: string, why: string): void {
    this.add({ file, line, outcome: 'changed', what, why });
  }

  leftOut({ file, line }: Place, what: string, why: string): void {
    this.add({ file, line, outcome: 'left-out', what, why });
  }

  /** For what the operator must not miss. */
  warn({ file, line }: Place, warning: string): void {
    this.warnings.push(`${basename(file)}${line === undefined ? '' : `:${line}`}: ${warning}`);
  }

  /** One item for each file, which names these parameters of it and their lines. */
  leftOutTogether(parameters: (Place & { name: string })[], why: string): void {
    for (const file of new Set(parameters.map((one) => one.file))) {
      const own = parameters.filter((one) => one.file === file);
      const line = own.length === 1 ? own[0]?.line : undefined;
      this.leftOut({ file, line }, own.map((one) => (line ? one.name : `${one.name} (${one.line})`)).join(', '), why);
    }
  }

  /** File by file as they were first named, and line by line, with what is about a whole file last. */
  inOrder(): MigrationItem[] {
    const files = new Map([...new Set(this.items.map(({ file }) => file))].map((file, place) => [file, place]));
    const placeOf = ({ file, line = 2 ** 30 }: MigrationItem): number => (files.get(file) ?? 0) * 2 ** 31 + line;
    return this.items.toSorted((a, b) => placeOf(a) - placeOf(b));
  }

  count(things: string, more: number): void {
    this.counts[things] = (this.counts[things] ?? 0) + more;
  }
}
