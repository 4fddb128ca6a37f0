// One change while it is being worked out. Nothing here alters anything: changes.ts makes the steps, or only reports them.

import { createHash } from 'node:crypto';
import { Failure } from '../base/failure.js';
import type { ChangePart, Subject } from '../schema/changes.js';
import type { Losses } from '../schema/expire.js';
import type { RecordedPart } from '../state/change-records.js';
import { diffOfLines } from './line-diff.js';
import { sameState } from './same-state.js';

export interface Intent {
  author: string;
  dryRun?: boolean;
  /** The tags of what the author saw. Without them, the change is made to whatever is there. */
  basedOn?: string[];
  /** It may create, and must not replace. */
  onlyNew?: boolean;
}

export interface Step {
  /** What the report says of it. */
  part?: ChangePart;
  /** Writes to the database, inside the change's one transaction. */
  write?(): { record?: RecordedPart; audit?: string };
  /** Puts what was written in force. If a crash comes first, the next start must do the same from the database. */
  apply?(): unknown;
}

/** A value that is kept as JSON. It is undefined while it does not exist. */
export interface ValueEdit<State> {
  subject: Subject;
  name?: string;
  before: State | undefined;
  after: State | undefined;
  /** For people to read, and so without secrets. */
  lines(state: State): string[];
  audit: string;
  write(): void;
  apply?(): unknown;
}

/** Anyone who may read a value may have its tag, so `shown` must hold no secret. */
export function tagOf(...shown: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(shown)).digest('base64url').slice(0, 16);
}

export class Change {
  readonly steps: Step[] = [];
  readonly loses: Losses = { articles: 0, queueEntries: 0 };
  readonly notes: string[] = [];
  readonly tags: string[] = [];
  private readonly edits: ValueEdit<unknown>[] = [];

  constructor(readonly intent: Intent) {}

  /** Refuses the change if its author saw none of these tags. The first is the one that the report gives. */
  requireBase(what: string, tag: string, ...others: string[]): void {
    this.tags.push(tag);
    const { basedOn } = this.intent;
    if (basedOn && ![tag, ...others].some((one) => basedOn.includes(one)))
      throw new Failure('STALE', `${what} has changed since it was read; read it again and repeat the edit`);
  }

  /** For something that exists. */
  refuseIfOnlyNew(what: string, field: string): void {
    if (this.intent.onlyNew) throw new Failure('STALE', `there is already ${what}`, field);
  }

  add(step: Step): void {
    this.steps.push(step);
  }

  edit<State>(edit: ValueEdit<State>): void {
    const { subject, name, before, after, audit } = edit;
    const linesOf = (state: State | undefined): string[] => (state === undefined ? [] : edit.lines(state));
    const differs = !sameState(before, after);
    const part = differs ? { subject, name, diff: diffOfLines(linesOf(before), linesOf(after)) } : undefined;
    this.edits.push(edit);
    this.add({
      part,
      write() {
        edit.write();
        return { audit, record: part && { ...part, before, after } };
      },
      apply: edit.apply,
    });
  }

  /** What an earlier step of this change makes of a value, if any does. */
  planned(subject: Subject, name: string): unknown {
    return this.edits.findLast((edit) => edit.subject === subject && edit.name === name)?.after;
  }

  /** Takes back all that has been planned, and says why. */
  abandon(note: string): void {
    this.steps.length = this.edits.length = this.loses.articles = this.loses.queueEntries = 0;
    this.notes.splice(0, this.notes.length, note);
  }

  lose({ articles = 0, queueEntries = 0 }: Partial<Losses> = {}): void {
    this.loses.articles += articles;
    this.loses.queueEntries += queueEntries;
  }
}
