// Reads and removes articles, and says what became of an article.

import { Failure } from '../base/failure.js';
import type { Fetched } from '../core/addon.js';
import { type ArticleBytes, articleBytesOf } from '../core/article-bytes.js';
import type { Core } from '../core/core.js';
import { EVERY_GROUP, type Grant } from '../core/grant.js';
import type { CoreAcceptance, InMilliseconds, Remark } from '../core/values.js';
import type { Submissions } from '../moderation/submissions.js';
import type { LogPage, SiteTrace, Trace } from '../schema/articles.js';
import type { ControlMessage } from '../schema/controls.js';
import type { ControlInbox } from '../state/control-inbox.js';
import type { Policy } from './policy.js';

/** What a trace needs in order to say what came of a group control message. */
interface ControlDecisions {
  catchUp(): Promise<void>;
  inbox: Pick<ControlInbox, 'find'>;
}

/** Says what became of an article at each neighbour. */
interface SiteTracer {
  ofArticle(acceptance: CoreAcceptance, remarks: Remark[]): Promise<SiteTrace[]>;
}

export const HIGHEST_NUMBER = 2n ** 64n - 1n;

/** People leave the brackets off, since shells make them awkward. */
export function withBrackets(id: string): string {
  const trimmed = id.trim();
  return /^<|>$/.test(trimmed) ? trimmed : `<${trimmed}>`;
}

function withIsoTime<T>(timed: InMilliseconds<T>): Omit<T, 'time'> & { time: string } {
  return { ...timed, time: new Date(timed.time).toISOString() };
}

function bytesOf(fetched: Fetched, name: string): ArticleBytes {
  if (fetched === 'unknown') throw new Failure('NOT_FOUND', `this site has no article ${name}`);
  if (fetched === 'gone') throw new Failure('GONE', `the article ${name} is no longer here`);
  return articleBytesOf(fetched);
}

const stateNotes = {
  live: '',
  held: 'it has expired from its groups, and is held for the feeds that still have it queued',
  expired: 'it has expired, and its ID is remembered',
  removed: 'an operator removed it, and its ID is remembered',
  evicted: 'it was removed before its time to make room, and its ID is remembered',
  cancelled: 'it was cancelled, and its ID is remembered',
  lost: 'its stored copy was damaged, so it will be accepted if it is sent again',
};

function controlNote(
  { control, groupControl, imported, cancels }: CoreAcceptance,
  decided?: ControlMessage,
): string | false {
  if (decided)
    return `it is a control message, and ${decided.state === 'waiting' ? 'waits for the operator' : `was ${decided.state}`}: ${decided.reason}`;
  if (groupControl) return 'it is a group control message; what was decided is no longer kept';
  const why = imported ? 'an import obeys none' : 'it is not of a kind that is obeyed';
  return Boolean(control) && !cancels && `it is a control message, but ${why}`;
}

function detailOf(acceptance: CoreAcceptance, remarks: Remark[], decided?: ControlMessage, asNotice?: string): string {
  const { state = 'live', goneLinks } = acceptance;
  const notes = [
    stateNotes[state],
    state === 'live' && goneLinks.length > 0 && `it has expired from ${goneLinks.join(', ')}`,
    acceptance.junked && 'it is in junk, since active has none of its groups to file it in',
    controlNote(acceptance, decided),
    asNotice,
    acceptance.note,
    ...remarks
      .filter(({ source }) => source === '')
      .slice(-3)
      .map(({ text }) => text),
    acceptance.salvaged && 'it was salvaged from within a damaged article, and may be a quotation',
  ];
  return notes.filter(Boolean).join('; ');
}

export class Articles {
  constructor(
    private readonly core: Core,
    private readonly policy: Policy,
    private readonly controls: ControlDecisions,
    private readonly deliveries: SiteTracer,
    private readonly submissions: Submissions,
    private readonly notices: { noteOn(id: string, links: string[]): Promise<string | undefined> },
  ) {}

  async byId(given: string, grant: Grant): Promise<ArticleBytes> {
    const id = withBrackets(given);
    return bytesOf(await this.core.ask('articleById', id, grant), id);
  }

  async byNumber(group: string, number: bigint, grant: Grant): Promise<ArticleBytes> {
    const fetched = number > HIGHEST_NUMBER ? 'unknown' : await this.core.ask('articleByNumber', group, number, grant);
    return bytesOf(fetched, `${group}:${number}`);
  }

  /** With `forget`, the ID leaves history too, and would be accepted again. */
  async remove(given: string, forget: boolean): Promise<void> {
    const id = withBrackets(given);
    if (!(await this.core.ask('remove', id, forget))) throw new Failure('NOT_FOUND', `this site has no article ${id}`);
  }

  /** A malformed ID may really have had no brackets, so it is tried as given too. */
  async trace(given: string, grant: Grant = EVERY_GROUP): Promise<Trace> {
    const id = withBrackets(given);
    const stored =
      (await this.traceExactly(id, grant)) ?? (id === given ? undefined : await this.traceExactly(given, grant));
    const trace = this.withModeration(id, grant, stored);
    if (!trace) throw new Failure('NOT_FOUND', `this site has not accepted ${id}, nor refused it recently`);
    return trace;
  }

  async log(query: { after?: string; last?: number; limit: number }): Promise<LogPage> {
    const [sequence = 0, serial = 0] = query.after?.split('.').map(Number) ?? [];
    const page = await (query.last === undefined
      ? this.core.ask('logFrom', sequence, serial, query.limit)
      : this.core.ask('logTail', query.last));
    return { ...page, lines: page.lines.map(withIsoTime) };
  }

  private withModeration(id: string, grant: Grant, stored: Trace | undefined): Trace | undefined {
    const found = this.submissions.trace(id, (group) => grant.allows(group));
    if (!found) return stored;
    const { time, source, detail, ...moderation } = found;
    if (stored?.verdict === 'accepted')
      return { ...stored, moderation, detail: [stored.detail, detail].filter(Boolean).join('; ') };
    const unfiled = { links: [], goneLinks: [], sites: [], refusals: stored?.refusals ?? [] };
    return { id, verdict: 'unapproved', detail, time, source, moderation, ...unfiled };
  }

  private async traceExactly(id: string, grant: Grant): Promise<Trace | undefined> {
    if (grant !== EVERY_GROUP && (await this.core.ask('articleById', id, grant)) === 'unknown') return undefined;
    const revision = await this.core.ask('routingRevision', id);
    const found = await this.core.ask('trace', id, await this.policy.revision('sys', revision ?? 0));
    const refusals = found.refusals.map(withIsoTime);
    if (!found.acceptance) {
      const latest = refusals.at(-1);
      return latest && { id, ...latest, links: [], goneLinks: [], sites: [], refusals };
    }
    // It arrived between the two questions.
    if ((found.acceptance.sysRevision ?? revision) !== revision) return this.traceExactly(id, grant);
    for (const field of ['links', 'goneLinks'] as const)
      found.acceptance[field] = found.acceptance[field].filter((link) => grant.allows(link.replace(/:\d+$/, '')));
    const {
      control: _control,
      groupControl,
      junked: _junked,
      imported: _imported,
      cancels: _cancels,
      note: _note,
      sequence: _sequence,
      ...acceptance
    } = found.acceptance;
    if (groupControl) await this.controls.catchUp();
    const asNotice = await this.notices.noteOn(id, acceptance.links);
    return {
      id,
      verdict: 'accepted',
      detail: detailOf(found.acceptance, found.remarks, this.controls.inbox.find('id', id), asNotice),
      ...acceptance,
      time: new Date(acceptance.time).toISOString(),
      // The patterns of sys, and what a neighbour has said, may name any group or article.
      sites: grant === EVERY_GROUP ? await this.deliveries.ofArticle(found.acceptance, found.remarks) : [],
      refusals,
    };
  }
}
