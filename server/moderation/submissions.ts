// Takes a post to the moderator of its group, through the outbox or the local queue, and says where it is.
import { createHash } from 'node:crypto';
import { Failure } from '../base/failure.js';
import { decodeWords, headersOf, rawText } from '../base/mime.js';
import type { CoreSubmission, ModerationTerms } from '../core/values.js';
import { type Outbox, providerOf } from '../mail/outbox.js';
import type { Posted } from '../schema/articles.js';
import type { Whereabouts } from '../schema/moderation.js';
import type { SubmissionRecord, SubmissionRecords } from '../state/submissions.js';

/** The address in the moderators file that means the queue. */
export const LOCAL = 'local';

const MOST_OF_A_GROUP = { count: 1000, bytes: 64 * 2 ** 20 };
const MOST_IN_ALL = { count: 10_000, bytes: 512 * 2 ** 20 };
/** For how long the same text from the same poster is the same post, though it has no Message-ID. */
const REPEAT_MS = 86_400_000;
const LONGEST_SHOWN = 300;

export type Provenance = Pick<SubmissionRecord, 'source' | 'standing' | 'print' | 'approvedFor'>;

/** `refusal` says why it was not taken. Otherwise `record` is its own, or that of the same post sent earlier. */
export type Submitted = { record: SubmissionRecord; refusal?: string };

export interface Location extends Whereabouts {
  /** In words. */
  detail: string;
}

export function printOf(source: string, text: Buffer): string {
  return createHash('sha256').update(`${source}\n`).update(text).digest('base64').slice(0, 22);
}

async function headingOf(text: Buffer): Promise<{ from: string; subject: string }> {
  const headers = await headersOf(await rawText(text.subarray(0, text.indexOf('\n\n') + 2)));
  const shown = (name: string): string => decodeWords(headers.get(name) ?? '').slice(0, LONGEST_SHOWN);
  return { from: shown('from'), subject: shown('subject') };
}

export class Submissions {
  constructor(
    private readonly records: SubmissionRecords,
    private readonly outbox: Outbox,
  ) {}

  /** What the core must know of the ways out of this site. */
  get ways(): Pick<ModerationTerms, 'whyNoMail' | 'providers'> {
    return { whyNoMail: this.outbox.whyNoMail, providers: this.outbox.providers.names() };
  }

  /** The answer for its poster. */
  async submit(id: string, submission: CoreSubmission, provenance: Provenance): Promise<Posted> {
    const { record, refusal } = (await this.prepare(id, submission, provenance))();
    if (refusal) return { id: record.id, verdict: 'duplicate', detail: refusal, links: [] };
    const { detail, ...moderation } = this.locate(record);
    return { id: record.id, verdict: 'unapproved', detail, links: [], moderation };
  }

  /** Reads the post now. The function that it returns hands it on, durably, and may be part of a transaction. */
  async prepare(
    id: string,
    { group, address, text }: CoreSubmission,
    provenance: Provenance,
  ): Promise<() => Submitted> {
    const heading = await headingOf(text);
    const add = (): SubmissionRecord => {
      const common = { id, group, time: new Date().toISOString(), bytes: text.length, ...heading, ...provenance };
      if (address !== LOCAL) {
        const mail = this.outbox.add({ recipient: address, about: `${id} for ${group}`, text });
        return this.records.add({ ...common, state: 'mailed', mail }, undefined);
      }
      this.requireRoom(group, text.length);
      return this.records.add({ ...common, state: 'waiting', mail: null }, text);
    };
    return () => this.repeated(id, group, provenance.print) ?? { record: this.records.together(add) };
  }

  /** Where the post went last, among the groups that `visible` allows. */
  trace(id: string, visible: (group: string) => boolean): (Location & { time: string; source: string }) | undefined {
    const record = this.records.withId(id).find(({ group }) => visible(group));
    return record && { ...this.locate(record), time: record.time, source: record.source };
  }

  private locate({ group, state, mail: number, moderator, note }: SubmissionRecord): Location {
    const at = (where: Whereabouts['state'], detail: string): Location => ({ group, state: where, detail });
    if (state === 'waiting') return at('waiting', `it waits for a moderator of ${group} on this site`);
    if (state === 'rejected') return at('rejected', `${moderator} rejected it for ${group}${note && `: ${note}`}`);
    if (state !== 'mailed') return at('approved', `${moderator} approved it for ${group}${note && `; ${note}`}`);
    const mail = this.outbox.find(number ?? 0);
    const provider = mail && providerOf(mail.recipient);
    const whom = `the moderator of ${group}${mail ? `, ${provider ? `by way of ${provider}` : mail.recipient}` : ''}`;
    if (!mail) return at('mailed', `it went through the outbox to ${whom}, which no longer has its record`);
    if (mail.state === 'sent' && provider) return at('mailed', `it went to ${whom}: ${mail.reply}`);
    if (mail.state === 'sent') return at('mailed', `it was mailed to ${whom}`);
    if (mail.state === 'discarded') return at('mail-discarded', `its mail to ${whom}, was discarded unsent`);
    if (mail.state === 'failed') return at('mail-failed', `it could not be mailed to ${whom}: ${mail.reply}`);
    return at('in-outbox', `it waits in the outbox for ${whom}${mail.reply && `: ${mail.reply}`}`);
  }

  requireRoom(group: string, bytes: number): void {
    const groups = this.records.groups();
    const isFull = (among: typeof groups, most: typeof MOST_IN_ALL): boolean =>
      among.reduce((sum, one) => sum + one.count, 1) > most.count ||
      among.reduce((sum, one) => sum + one.bytes, bytes) > most.bytes;
    const own = groups.filter((one) => one.group === group);
    if (isFull(own, MOST_OF_A_GROUP) || isFull(groups, MOST_IN_ALL))
      throw new Failure('TRY_LATER', `too many posts wait for the moderators of ${group}`);
  }

  // A moderator may send a cross-post on to the next group's under the same Message-ID, so each group counts apart.
  private repeated(id: string, group: string, print: string): Submitted | undefined {
    const record =
      this.records.withId(id).find((one) => one.group === group) ??
      this.records.withPrint(print, group, new Date(Date.now() - REPEAT_MS).toISOString());
    if (!record) return undefined;
    const { state, detail } = this.locate(record);
    if (state === 'mail-discarded') return undefined;
    if (record.print === print) return { record, refusal: state === 'rejected' ? detail : undefined };
    if (state === 'rejected') return undefined;
    return { record, refusal: `another post with its Message-ID has gone to the moderator of ${group}` };
  }
}
