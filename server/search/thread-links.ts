// Keeps the tables that put articles into groups, months and threads. A thread is all the Message-IDs that References
// connect, whether their articles are here or not. So the order of arrival does not matter, and neither do loops.
import type { ArticleParts } from '../core/search-queries.js';
import type { Database } from '../state/database.js';
import { BLOCK } from './index-format.js';

function statementsFor(database: Database) {
  const prepare = (sql: string) => database.prepare(sql);
  return {
    threadOf: prepare('SELECT thread FROM ids WHERE hash = ?').pluck(),
    addId: prepare('INSERT OR IGNORE INTO ids VALUES (?, ?)'),
    sizeUpTo: prepare('SELECT count(*) FROM (SELECT 1 FROM ids WHERE thread = ? LIMIT ?)').pluck(),
    moveIds: prepare('UPDATE ids SET thread = ? WHERE thread = ?'),
    moveLinks: prepare('UPDATE links SET thread = ? WHERE thread = ?'),
    addLink: prepare('INSERT INTO links VALUES (?, ?, ?, ?)'),
    dropLink: prepare('DELETE FROM links WHERE grp = ? AND date = ? AND sequence = ? RETURNING thread').pluck(),
    hasLinks: prepare('SELECT 1 FROM links WHERE thread = ? LIMIT 1').pluck(),
    dropIds: prepare('DELETE FROM ids WHERE thread = ?'),
    countMonth: prepare(
      'INSERT INTO months VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET articles = articles + excluded.articles',
    ),
    countBlock: prepare('INSERT INTO blocks VALUES (?, ?) ON CONFLICT DO UPDATE SET links = links + excluded.links'),
  };
}

/** It serves one transaction, which ends with `saveCounts`. */
export class ThreadLinks {
  private readonly sql: ReturnType<typeof statementsFor>;
  private readonly months = new Map<string, number>();
  private readonly blocks = new Map<number, number>();

  constructor(database: Database) {
    this.sql = statementsFor(database);
  }

  add({ sequence, date, idHash, references, groupIds }: ArticleParts): void {
    let thread: number | undefined;
    const unknown: number[] = [];
    for (const hash of [idHash, ...references]) {
      const its = this.sql.threadOf.get(hash) as number | undefined;
      if (its === undefined) unknown.push(hash);
      else thread = thread === undefined || thread === its ? its : this.join(thread, its);
    }
    thread ??= sequence;
    for (const hash of unknown) this.sql.addId.run(hash, thread);
    for (const group of groupIds) this.sql.addLink.run(group, date, sequence, thread);
    this.count(sequence, date, groupIds, 1);
  }

  remove(sequence: number, date: number, groupIds: number[]): void {
    for (const group of groupIds) {
      const thread = this.sql.dropLink.get(group, date, sequence);
      if (!this.sql.hasLinks.get(thread)) this.sql.dropIds.run(thread);
    }
    this.count(sequence, date, groupIds, -1);
  }

  saveCounts(): void {
    for (const [place, change] of this.months) this.sql.countMonth.run(...place.split(' '), change);
    for (const [block, change] of this.blocks) this.sql.countBlock.run(block, change);
  }

  /** The smaller one is renamed, so a huge thread costs no more to join than a short one. */
  private join(one: number, other: number): number {
    for (let most = 16; ; most *= 8) {
      const [ofOne, ofOther] = [one, other].map((thread) => this.sql.sizeUpTo.get(thread, most)) as [number, number];
      if (ofOne === most && ofOther === most) continue;
      const [kept, renamed] = ofOne >= ofOther ? [one, other] : [other, one];
      this.sql.moveIds.run(kept, renamed);
      this.sql.moveLinks.run(kept, renamed);
      return kept;
    }
  }

  private count(sequence: number, date: number, groupIds: number[], change: number): void {
    const [month, block] = [new Date(date * 1000).toISOString().slice(0, 7), Math.floor(sequence / BLOCK)];
    for (const group of groupIds)
      this.months.set(`${group} ${month}`, (this.months.get(`${group} ${month}`) ?? 0) + change);
    this.blocks.set(block, (this.blocks.get(block) ?? 0) + change * groupIds.length);
  }
}
