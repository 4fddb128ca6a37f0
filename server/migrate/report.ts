// What became of each part of an INN site. Every step of a migration adds to it.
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

  count(things: string, more: number): void {
    this.counts[things] = (this.counts[things] ?? 0) + more;
  }
}
