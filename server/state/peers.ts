// How each neighbour connects, what has passed between us, and how far each of its groups has been pulled.
import type { Direction, RefusedPost, Traffic } from '../schema/peers.js';
import { type Database, durably } from './database.js';

export interface Inbound {
  addresses: string[];
  username?: string;
  hash?: string;
  groups?: string;
  read?: boolean;
  connections?: number;
}

/** The password has to be sent, so it is kept as it is. */
export interface Remote {
  url: string;
  username?: string;
  password?: string;
  ca?: string;
  starttls?: boolean;
}

/** How far back the first pull of each group goes. */
export interface FirstPull {
  firstDays?: number;
  firstArticles?: number;
}

export interface PeerSetup {
  site: string;
  inbound?: Inbound;
  outbound?: Remote & { connections?: number; post?: boolean };
  pull?: Remote & { schedule?: string; groups?: string } & FirstPull;
}

export type TrafficTotals = Record<Direction, Traffic> & { pathName?: string; refusedPosts?: RefusedPost[] };

/** The last article dealt with. Its ID tells whether the number still means the same, and is empty if it was skipped. */
export interface PullMark {
  number: number;
  id: string;
}

export class PeerRecords {
  constructor(private readonly database: Database) {}

  list(): { setup: PeerSetup; totals?: TrafficTotals }[] {
    return this.database
      .prepare<[], { setup: string; books: string | null }>('SELECT setup, books FROM peers')
      .all()
      .map(({ setup, books }) => ({ setup: JSON.parse(setup), totals: books ? JSON.parse(books) : undefined }));
  }

  put(setup: PeerSetup, keepMarks: boolean): void {
    const upsert = 'INSERT INTO peers VALUES (?, ?, NULL) ON CONFLICT DO UPDATE SET setup = excluded.setup';
    durably(this.database, () => {
      this.database.prepare(upsert).run(setup.site, JSON.stringify(setup));
      if (!keepMarks) this.forgetMarks(setup.site);
    });
  }

  remove(site: string): void {
    durably(this.database, () => {
      this.database.prepare('DELETE FROM peers WHERE site = ?').run(site);
      this.forgetMarks(site);
    });
  }

  rename(from: string, setup: PeerSetup): void {
    durably(this.database, () => {
      this.database
        .prepare('UPDATE peers SET site = ?, setup = ? WHERE site = ?')
        .run(setup.site, JSON.stringify(setup), from);
      this.database.prepare('UPDATE OR REPLACE pull_marks SET site = ? WHERE site = ?').run(setup.site, from);
    });
  }

  saveTotals(site: string, totals: TrafficTotals): void {
    this.database.prepare('UPDATE peers SET books = ? WHERE site = ?').run(JSON.stringify(totals), site);
  }

  mark(site: string, group: string): PullMark | undefined {
    const query = 'SELECT number, id FROM pull_marks WHERE site = ? AND name = ?';
    return this.database.prepare<[string, string], PullMark>(query).get(site, group);
  }

  setMark(site: string, group: string, { number, id }: PullMark): void {
    const replace = this.database.prepare('REPLACE INTO pull_marks VALUES (?, ?, ?, ?)');
    durably(this.database, () => replace.run(site, group, number, id));
  }

  private forgetMarks(site: string): void {
    this.database.prepare('DELETE FROM pull_marks WHERE site = ?').run(site);
  }
}
