// Reads and changes the policy files. A revision is committed to the database first and then put in force,
// so after a crash between the two, the next start finishes the change.

import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Core, SavedPolicy } from '../core/core.js';
import type { ActiveEdit } from '../schema/groups.js';
import type { Diff, PolicyFile, PolicyTest, Review, Revision } from '../schema/policy.js';
import type { Revisions } from '../state/revisions.js';
import type { Expiry } from './expiry.js';
import { diffOf } from './policy-diff.js';

const checks = {
  sys: 'checkSys',
  active: 'checkActive',
  explist: 'checkExplist',
  newsgroups: 'checkNewsgroups',
} as const;
const activations = { sys: 'applySys', active: 'applyActive', explist: 'applyExplist' } as const;

export interface Edit {
  /** The whole file; or for active, a change to some groups. */
  text: Buffer | ActiveEdit;
  author: string;
  dryRun: boolean;
  /** The edit is refused unless the file's tag is one of these. */
  expectedTags?: string[];
}

async function textOf(revisions: Revisions, file: PolicyFile, id: number): Promise<Buffer> {
  const text = await revisions.text(file, id);
  if (!text) throw new Failure('NOT_FOUND', `${file} has no revision ${id}`);
  return text;
}

export function savedPolicy(revisions: Revisions, file: PolicyFile): SavedPolicy | undefined {
  const revision = revisions.latest(file);
  return revision === 0 ? undefined : { revision, text: () => textOf(revisions, file, revision) };
}

export class Policy {
  private readonly changes = new SerialQueue();
  private readonly latestTexts = new Map<PolicyFile, { revision: number; text: Buffer }>();

  constructor(
    private readonly core: Core,
    private readonly revisions: Revisions,
    private readonly expiry: Expiry,
    private readonly logger: Logger,
  ) {}

  /** As it was saved, except that active has today's marks and groups. */
  async read(file: PolicyFile): Promise<{ text: Buffer; tag: string }> {
    const revision = this.revisions.latest(file);
    if (this.latestTexts.get(file)?.revision !== revision) {
      this.latestTexts.set(file, { revision, text: await this.revision(file, revision) });
    }
    const text = await this.revision(file, revision);
    return file === 'active' ? this.core.ask('readActive', text) : { text, tag: `r${revision}` };
  }

  async revision(file: PolicyFile, id: number): Promise<Buffer> {
    const latest = this.latestTexts.get(file);
    return latest?.revision === id ? latest.text : textOf(this.revisions, file, id);
  }

  history(file: PolicyFile, before: number, limit: number): Revision[] {
    return this.revisions.list(file, before, limit);
  }

  /** Edits are made one at a time, so that a tag is still true when its edit is saved. */
  change(file: PolicyFile, edit: Edit): Promise<Review & { tag?: string }> {
    return this.changes.run(() => this.changeNow(file, edit));
  }

  /** Against the revision of that file before it. */
  async diff(file: PolicyFile, id: number): Promise<Diff> {
    const earlier = this.revisions.list(file, id, 1)[0]?.id ?? 0;
    return diffOf(file, await this.revision(file, earlier), await this.revision(file, id));
  }

  /** `input` is a list of groups, or an article. */
  async test(input: string, sys: string | undefined): Promise<PolicyTest> {
    return this.core.ask('testPolicy', input, sys === undefined ? (await this.read('sys')).text : Buffer.from(sys));
  }

  /** An entry with this site's name says what it accepts, so taking a neighbour's name would end that feed. */
  async requireNoNeighbourNamed(name: string): Promise<void> {
    const { feeds } = await this.core.ask('feeds');
    if (feeds.some((feed) => feed.inSys && feed.site.toLowerCase() === name.toLowerCase())) {
      throw new Failure('CONFLICT', `sys has a neighbour named ${name}; rename that entry ME if it means this site`);
    }
  }

  /** No file changes until the work is done. */
  withoutChanges<T>(work: () => Promise<T>): Promise<T> {
    return this.changes.run(work);
  }

  /** After the site's name has changed. */
  reapplySys(): Promise<void> {
    return this.changes.run(async () => {
      await this.core.ask('applySys', (await this.read('sys')).text, this.revisions.latest('sys'));
    });
  }

  private edited(live: Buffer, { names, chosen, except, flag }: ActiveEdit): Promise<Buffer> {
    if (!names === !chosen) throw new Failure('BAD_REQUEST', 'give either names or chosen');
    return this.core.ask('editActive', live, {
      names: names ?? [],
      chosen,
      except,
      flag: flag === 'remove' ? '' : flag,
    });
  }

  private async changeNow(file: PolicyFile, edit: Edit): Promise<Review & { tag?: string }> {
    const needsCurrent = edit.expectedTags || edit.dryRun || !Buffer.isBuffer(edit.text);
    const current = needsCurrent ? await this.read(file) : { text: Buffer.alloc(0), tag: '' };
    if (edit.expectedTags && !edit.expectedTags.includes(current.tag)) {
      throw new Failure('STALE', `${file} has changed since it was read; read it again and repeat the edit`);
    }
    const text = Buffer.isBuffer(edit.text) ? edit.text : await this.edited(current.text, edit.text);
    const review = await this.core.ask(checks[file], text);
    if (review.errors.length > 0) return review;
    if (file === 'explist') review.effect.expire = await this.expiry.preview(text);
    if (edit.dryRun) return { ...review, diff: await diffOf(file, current.text, text), tag: current.tag };
    await this.core.ask('tendSpace'); // on a full disk, a stricter policy may be the way out
    const revision = await this.revisions.add(file, edit.author, text);
    if (file !== 'newsgroups') await this.core.ask(activations[file], text, revision);
    this.latestTexts.set(file, { revision, text });
    this.logger.info({ file, revision, author: edit.author }, 'policy saved');
    return { ...review, revision, tag: (await this.read(file)).tag };
  }
}
