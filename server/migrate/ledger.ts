// What earlier runs took from INN, piece by piece, so that a later run takes only what INN has changed since,
// and undoes no edit that was made here. It is part of the change, so a revert takes it back too.
import { type Change, tagOf } from '../changes/change.js';
import type { RecordedPart } from '../state/change-records.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { Taken } from '../state/stored-values.js';
import { blamingPlace, type Place } from './files.js';
import type { Report } from './report.js';

export interface Piece<State> extends Place {
  /** Such as `user:ann`. */
  key: string;
  what: string;
  /** As INN has it. Undefined if it no longer does. */
  theirs: unknown;
  /** As this site has it. Undefined if it does not. */
  ours: State | undefined;
  /** Plans to take it, and gives what `ours` will then be. */
  take(): State | undefined | Promise<State | undefined>;
}

function planTaken(change: Change, stored: KeyValueStore, edits: Taken): void {
  const now = stored.get('takenFromInn') ?? {};
  const keys = Object.keys(edits).filter((key) => (edits[key] ?? null) !== (now[key] ?? null));
  const pick = (from: Taken): Taken => Object.fromEntries(keys.map((key) => [key, from[key] ?? null]));
  if (keys.length === 0) return;
  const kept = Object.entries({ ...now, ...edits }).filter(([, value]) => value !== null);
  change.edit<Taken>({
    subject: 'migration',
    before: pick(now),
    after: pick(edits),
    lines: () => [],
    name: 'notes for its next run',
    audit: 'noted what has been taken from INN',
    write: () => stored.set('takenFromInn', Object.fromEntries(kept)),
  });
}

export function revertTaken(change: Change, stored: KeyValueStore, { before = {} }: RecordedPart<Taken>): void {
  planTaken(change, stored, before);
}

export class Ledger {
  private readonly earlier: Taken;
  private readonly edits: Taken = {};

  constructor(
    private readonly stored: KeyValueStore,
    private readonly report: Report,
  ) {
    this.earlier = stored.get('takenFromInn') ?? {};
  }

  recall(key: string): string | undefined {
    return this.earlier[key] ?? undefined;
  }

  note(key: string, value: string): void {
    this.edits[key] = value;
  }

  /** The names of one kind that INN has now, or had at an earlier run. */
  namesOf(kind: string, present: Iterable<string>): string[] {
    const earlier = Object.keys(this.earlier).filter((key) => key.startsWith(`${kind}:`));
    return [...new Set([...present, ...earlier.map((key) => key.slice(kind.length + 1))])];
  }

  /** Says whether the piece was taken. */
  async offer<State>(piece: Piece<State>): Promise<boolean> {
    const { key, what, theirs, ours } = piece;
    const [wasTheirs, wasOurs] = this.recall(key)?.split(' ') ?? [];
    const [isNew, edited] = [tagOf(theirs) !== (wasTheirs ?? tagOf(undefined)), wasOurs && tagOf(ours) !== wasOurs];
    if (edited && isNew) {
      this.report.leftOut(piece, what, "it has changed both here and in INN since the last run; this site's stays");
      this.report.warn(piece, `${what} has changed in INN, but was edited here too, and stays as it is`);
    } else if (edited) this.report.changed(piece, what, 'it stays as it was edited here');
    if (edited || !isNew) return false;
    const left = tagOf(await blamingPlace(piece, piece.take));
    this.edits[key] = theirs === undefined ? null : `${tagOf(theirs)} ${left}`;
    if (theirs === undefined) this.report.changed(piece, what, 'INN no longer has it, so it is removed here');
    else if (!wasOurs && ours !== undefined && left !== tagOf(ours))
      this.report.changed(piece, what, "INN's replaces the one that this site had");
    return true;
  }

  plan(change: Change): void {
    planTaken(change, this.stored, this.edits);
  }
}
