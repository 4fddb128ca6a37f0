// Pulls groups from a reader server. What it answers oddly is passed over, so that the rest still comes.

import type { Core } from '../core/core.js';
import type { Origin, PullSlice } from '../core/values.js';
import type { FirstPull, PeerRecords } from '../state/peers.js';
import { isLimited, startOfLatest } from './first-pull.js';
import { type Listed, type ListedHeader, readListing } from './listing.js';
import type { NntpClient, Reply } from './nntp-client.js';
import type { RunAggregator } from './run-aggregator.js';

const LISTED_AT_ONCE = 2000;
const LONGEST_LISTING = 32 << 20;
const LISTINGS = [
  ['HDR', 225],
  ['XHDR', 221],
  ['XOVER', 224],
] as const;
const MOST_BREAKS = 3;
const MOST_NOTES = 10;

export interface GroupPullParts {
  core: Core;
  records: PeerRecords;
  aggregator: RunAggregator;
  originOf(name: string, run: number): Origin;
}

class GroupRefused extends Error {}

/** After 400 the connection is gone. Any other odd reply may be about this group alone. */
function refuse(command: string, { code, text }: Reply): never {
  throw new (code === 400 ? Error : GroupRefused)(`it answered ${command} with ${text}`);
}

/** One pull, over as many calls as it takes. */
export class GroupPull {
  /** The first few things that were passed over. */
  readonly notes = new Set<string>();
  /** How often the connection has ended at an article, by its group and number. */
  private readonly breaks = new Map<string, number>();
  private listing = 0;

  constructor(
    private readonly parts: GroupPullParts,
    private readonly site: () => string,
    private readonly limits: FirstPull,
    private readonly onSlice: (slice: PullSlice) => void,
  ) {}

  /** Throws if the connection ends, or if every group is refused. */
  async pull(client: NntpClient, groups: string[]): Promise<void> {
    let refused = 0;
    for (const group of groups) {
      await this.pullGroup(client, group).catch((error: Error) => {
        if (!(error instanceof GroupRefused) || ++refused === groups.length) throw error;
        this.note(`the group ${group}: ${error.message}`);
      });
    }
  }

  private note(what: string): void {
    this.notes.add(this.notes.size < MOST_NOTES ? what : 'more that is not listed here');
  }

  private async pullGroup(client: NntpClient, group: string): Promise<void> {
    const reply = await client.ask(`GROUP ${group}`);
    if (reply.code !== 211 && reply.code !== 411) refuse(`GROUP ${group}`, reply);
    const [count = 0, low = 0, high = 0] = reply.words.map(Number);
    if (reply.code === 411 || !(count > 0 && Number.isSafeInteger(high))) {
      // All that comes to it from now on is new, and must not be limited as a first pull is.
      if (reply.code === 211 && count === 0 && isLimited(this.limits) && !this.parts.records.mark(this.site(), group))
        this.parts.records.setMark(this.site(), group, { number: 0, id: '' });
      return;
    }

    let from = await this.startOf(client, group, low, high);
    for (let [width, held] = [LISTED_AT_ONCE, false]; from <= high; ) {
      const to = Math.min(from + width - 1, high);
      const { rows, odd } = await this.list(client, 'Message-ID', from, to);
      if (odd > 0) this.note(`a row without a number, in the list of ${group}`);
      from = to + 1;
      width = rows.length === 0 ? Math.min(4 * width, 32 * LISTED_AT_ONCE) : LISTED_AT_ONCE;
      if (rows.length > 0) held = await this.fetch(client, group, rows, held);
    }
  }

  private async startOf(client: NntpClient, group: string, low: number, high: number): Promise<number> {
    const { records } = this.parts;
    const mark = records.mark(this.site(), group);
    if (mark?.id === '' && mark.number <= high) return Math.max(low, mark.number + 1);
    const there = mark && (await client.ask(`STAT ${mark.number}`));
    if (mark && there?.code === 223 && there.words[1] === mark.id) return mark.number + 1;
    // If the mark no longer names the same article, the group may have been renumbered. Going over it again is cheap.
    if (!isLimited(this.limits)) return low;
    const datesOf = async (from: number, to: number) => (await this.list(client, 'Date', from, to)).rows;
    const latest = await startOfLatest(this.limits, { low, high }, datesOf);
    // Its article may just have been cancelled, and then nothing that came after it may be skipped.
    const start = Math.max(low, Math.min(latest, (mark?.number ?? Infinity) + 1));
    if (Number.isSafeInteger(start)) records.setMark(this.site(), group, { number: Math.max(start - 1, 0), id: '' });
    return start;
  }

  /**
   * An upstream that fails on every article, as over a quota, must not lose them all. So the mark passes a failed
   * article only once a later one has come. Returns whether the mark is being held back.
   */
  private async fetch(client: NntpClient, group: string, rows: Listed[], held: boolean): Promise<boolean> {
    const { core, records, aggregator, originOf } = this.parts;
    const breaksAt = (number: number): number => this.breaks.get(`${group} ${number}`) ?? 0;
    const avoided = rows.filter(({ number }) => breaksAt(number) >= MOST_BREAKS);
    const asked = rows.filter(({ number }) => breaksAt(number) < MOST_BREAKS);
    const listing = Buffer.from(asked.map(({ number, value }) => `${number} ${value}\n`).join(''), 'latin1');
    const slice = await aggregator.during('ingest', 'NNTP pull', `peer:${this.site()}`, async (run) =>
      client.connection.fetchListed(await core.ready(), originOf(this.site(), run), listing),
    );
    this.onSlice(slice);
    if (slice.brokeAt > 0) this.breaks.set(`${group} ${slice.brokeAt}`, breaksAt(slice.brokeAt) + 1);
    if (slice.ended) throw new Error(`in ${group}, ${client.redact(slice.ended.message)}`);

    for (const { number } of avoided) this.note(`${group}:${number}: the connection kept ending there`);
    for (const { number, reply } of slice.passedOver) this.note(`${group}:${number}: it said ${client.redact(reply)}`);
    if (held && slice.lastFetched === 0) return true;
    const firstHeld = [...avoided, ...slice.passedOver]
      .filter(({ number }) => number > slice.lastFetched)
      .reduce((least, { number }) => Math.min(least, number), Infinity);
    const mark = rows.findLast(({ number }) => number < firstHeld);
    if (mark) records.setMark(this.site(), group, { number: mark.number, id: mark.value });
    return firstHeld < Infinity;
  }

  private async list(
    client: NntpClient,
    header: ListedHeader,
    from: number,
    to: number,
  ): Promise<ReturnType<typeof readListing>> {
    for (let way = this.listing; ; way++) {
      const [verb, success] = LISTINGS[way] ?? LISTINGS[0];
      const command = verb === 'XOVER' ? verb : `${verb} ${header}`;
      const reply = await client.ask(`${command} ${from}-${to}`);
      if (reply.code === 420 || reply.code === 423) return { rows: [], odd: 0 };
      if (reply.code === success) {
        this.listing = way;
        return readListing(await client.readBlock(command, LONGEST_LISTING), header, from, to);
      }
      if (reply.code < 500 || way === LISTINGS.length - 1) refuse(command, reply);
    }
  }
}
