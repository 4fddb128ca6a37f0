// Reads the policy files, and works out changes to them. A revision is committed to the database first and then put
// in force, so after a crash between the two, the next start finishes the change.

import { blaming, Failure } from '../base/failure.js';
import type { Change } from '../changes/change.js';
import { type Revertible, requireAsLeft } from '../changes/history.js';
import type { Settings } from '../config/settings.js';
import type { Core, SavedPolicy } from '../core/core.js';
import type { Grant } from '../core/grant.js';
import { whyNoMail } from '../mail/relay.js';
import type { ChangePart } from '../schema/changes.js';
import type { ActiveEdit } from '../schema/groups.js';
import type { Diff, PolicyFile, PolicyTest, Review, Revision } from '../schema/policy.js';
import type { RecordedPart } from '../state/change-records.js';
import type { Revisions } from '../state/revisions.js';
import { editedActive, hasGrown, revertedActive, withNewGroups } from './active-edits.js';
import type { Expiry } from './expiry.js';
import { diffOf } from './policy-diff.js';
import type { RevisionPruner } from './revision-pruner.js';

const checks = {
  active: 'checkActive',
  explist: 'checkExplist',
  newsgroups: 'checkNewsgroups',
  moderators: 'checkModerators',
} as const;
const activations = { sys: 'applySys', explist: 'applyExplist' } as const;

const CENTURY_MS = 36_500 * 86_400_000;

/** The author of the revision that keeps the groups that uploads made, before someone changes them. */
const UPLOADS = 'uploads';

/** With errors, nothing was planned. Otherwise `revision` is filled in once the change has been made. */
export type Planned = Review;

async function textOf(revisions: Revisions, file: PolicyFile, id: number): Promise<Buffer> {
  const text = await revisions.text(file, id);
  if (!text) throw new Failure('NOT_FOUND', `${file} has no revision ${id}`);
  return text;
}

export function savedPolicy(revisions: Revisions, file: PolicyFile): SavedPolicy | undefined {
  const revision = revisions.latest(file);
  return revision === 0 ? undefined : { revision, text: () => textOf(revisions, file, revision) };
}

/** For a change of which the file is only one part. */
export function requireSound(file: PolicyFile, { errors: [error] }: Planned, field?: string): void {
  if (!error) return;
  const cause = `nothing is changed, since ${file} would have an error: ${error.message}`;
  throw new Failure('BAD_REQUEST', cause, field);
}

export class Policy implements Revertible {
  private readonly latestTexts = new Map<PolicyFile, { revision: number; text: Buffer }>();

  constructor(
    private readonly core: Core,
    private readonly revisions: Revisions,
    private readonly pruner: RevisionPruner,
    private readonly expiry: Expiry,
    private readonly settings: Pick<Settings, 'site' | 'unknownGroups' | 'smtpUrl' | 'mailFrom'>,
  ) {}

  /** As it was saved, except that active has today's marks and groups. */
  async read(file: PolicyFile): Promise<{ text: Buffer; tag: string }> {
    const revision = this.revisions.latest(file);
    const text = await this.revision(file, revision);
    this.latestTexts.set(file, { revision, text });
    return file === 'active' ? this.core.ask('readActive', text) : { text, tag: `r${revision}` };
  }

  async revision(file: PolicyFile, id: number): Promise<Buffer> {
    const latest = this.latestTexts.get(file);
    return latest?.revision === id ? latest.text : textOf(this.revisions, file, id);
  }

  history(file: PolicyFile, before: number, limit: number): Revision[] {
    return this.revisions.list(file, before, limit);
  }

  /** Against the revision of that file before it. */
  async diff(file: PolicyFile, id: number): Promise<Diff> {
    const text = await this.revision(file, id);
    const earlier = this.revisions.list(file, id, 1)[0]?.id ?? 0;
    if (id > 0 && earlier < this.pruner.latestPruned(file))
      throw new Failure('GONE', `older revisions of ${file} have been pruned, so there is none to compare it with`);
    return diffOf(file, await this.revision(file, earlier), text);
  }

  /** The lines of LIST MODERATORS for a reader who sees those groups, as they go on the wire. */
  async listModerators(visible: Grant): Promise<string> {
    const { lines } = await this.core.ask('listModerators', (await this.read('moderators')).text, visible);
    return lines.map((line) => `${line.replace(/^\./, '..')}\r\n`).join('');
  }

  /** `input` is a list of groups, or an article. */
  async test(input: string, sys: string | undefined): Promise<PolicyTest> {
    const text = sys === undefined ? (await this.read('sys')).text : Buffer.from(sys);
    if (sys !== undefined) await blaming('sys', () => this.core.ask('testPolicy', 'junk', text));
    return blaming('input', () => this.core.ask('testPolicy', input, text));
  }

  /** An entry with this site's name says what it accepts, so taking a neighbour's name would end that feed. */
  async requireNoNeighbourNamed(name: string): Promise<void> {
    const { feeds } = await this.core.ask('feeds');
    if (feeds.some((feed) => feed.inSys && feed.site.toLowerCase() === name.toLowerCase())) {
      const cause = `sys has a neighbour named ${name}; rename that entry ME if it means this site`;
      throw new Failure('CONFLICT', cause, 'site');
    }
  }

  /** After the site's name has changed. */
  async reapplySys(): Promise<void> {
    await this.core.ask('applySys', (await this.read('sys')).text, this.revisions.latest('sys'));
  }

  /** Whether, after what `change` has planned so far, an upload makes the groups that it names. */
  makesGroups(change: Change): 'always' | 'until active is saved' | undefined {
    const unknownGroups = change.planned('setting', 'unknownGroups') ?? this.settings.unknownGroups;
    if (unknownGroups === 'create') return 'always';
    return unknownGroups === 'auto' && this.revisions.latest('active') === 0 ? 'until active is saved' : undefined;
  }

  /** A whole file in place of the one that its author read. */
  async planReplacement(change: Change, file: PolicyFile, text: Buffer): Promise<Planned> {
    const current = await this.read(file);
    change.requireBase(file, current.tag);
    return this.plan(change, file, text, current.text);
  }

  async planGroupEdit(change: Change, edit: ActiveEdit): Promise<Planned> {
    const live = await this.read('active');
    const text = await editedActive(this.core, change, live, edit);
    return text ? this.plan(change, 'active', text, live.text) : { errors: [], warnings: [], effect: {} };
  }

  /** Adds the groups of an active file that this site lacks. */
  async planNewGroups(change: Change, list: Buffer): Promise<Planned> {
    const { errors } = await this.core.ask('outline', 'active', list);
    if (errors.length > 0) return { errors, warnings: [], effect: {} };
    const live = (await this.read('active')).text;
    return this.plan(change, 'active', await withNewGroups(this.core, live, list), live);
  }

  /** `current` is the file as it was read for working `text` out. */
  async plan(change: Change, file: PolicyFile, text: Buffer, current?: Buffer): Promise<Planned> {
    const before = current ?? (await this.read(file)).text;
    const site = `${change.planned('setting', 'site') ?? this.settings.site}`;
    const review = await (file === 'sys' ? this.core.ask('checkSys', text, site) : this.core.ask(checks[file], text));
    if (review.errors.length > 0) return review;
    change.lose(review.effect.loses);
    if (file === 'explist') await this.previewExplist(change, review, text);
    if (file === 'active' && this.makesGroups(change) === 'until active is saved')
      change.notes.push(
        'uploads will no longer make the groups that they name, unless you set unknown-groups to create',
      );
    const noMail = review.effect.mailed?.count && whyNoMail(this.settings);
    if (noMail) change.notes.push(`posts that must be mailed will be refused, since ${noMail}`);
    const part: ChangePart = { subject: file, effect: review.effect, warnings: review.warnings };
    if (change.intent.dryRun) {
      review.diff = part.diff = await diffOf(file, before, text);
      change.add({ part });
    } else await this.addSteps(change, file, { text, before }, [review, part]);
    return review;
  }

  async revert(change: Change, { subject, before = 0, after = 0 }: RecordedPart<number>): Promise<void> {
    const file = subject as PolicyFile;
    const [was, left] = [await this.revisions.text(file, before), await this.revisions.text(file, after)];
    if (!was || !left) throw new Failure('GONE', `those revisions of ${file} have been pruned`);
    const now = (await this.read(file)).text;
    const text = file === 'active' ? await revertedActive(now, was, left) : was;
    if (text.equals(now)) return;
    requireAsLeft(file, file === 'active' || now.equals(left));
    requireSound(file, await this.plan(change, file, text, now));
  }

  async diffOfPart({ subject, before = 0, after = 0 }: RecordedPart<number>): Promise<Diff | undefined> {
    const file = subject as PolicyFile;
    const [was, left] = [await this.revisions.text(file, before), await this.revisions.text(file, after)];
    return was && left && diffOf(file, was, left);
  }

  // An archive that is given a relay's explist loses nothing today, and everything within a month.
  private async previewExplist(change: Change, { effect }: Review, explist: Buffer): Promise<void> {
    effect.expire = await this.expiry.preview(explist);
    if (effect.expire.kept === 0) return;
    const { articles } = await this.core.ask('expireLosses', { explist, now: Date.now() + CENTURY_MS });
    if (articles > (effect.loses?.articles ?? 0))
      change.notes.push(
        `stored articles that are now kept for good will expire in time: ${articles.toLocaleString('en-US')}`,
      );
  }

  private async addSteps(
    change: Change,
    file: PolicyFile,
    { text, before }: { text: Buffer; before: Buffer },
    [review, part]: [Review, ChangePart],
  ): Promise<void> {
    const { revisions } = this;
    const latest = revisions.latest(file);
    const unsaved = file === 'active' && (await hasGrown(await this.revision(file, latest), before));
    const saveEarlier = unsaved ? await revisions.prepare(file, UPLOADS, before) : () => latest;
    const save = await revisions.prepare(file, change.intent.author, text);
    let revision = 0;
    change.add({
      part,
      write() {
        const earlier = saveEarlier();
        revision = review.revision = part.revision = save();
        const record = { subject: file, before: earlier, after: revision };
        return { record, audit: `saved ${file} as revision ${revision}` };
      },
      apply: async () => {
        this.latestTexts.set(file, { revision, text });
        if (file === 'active') await this.core.ask('applyActive', text, revision, before);
        else if (file === 'sys' || file === 'explist') await this.core.ask(activations[file], text, revision);
        await this.pruner.prune(file);
      },
    });
  }
}
