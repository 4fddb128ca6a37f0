// Fetches news on a schedule: from a reader server group by group, or from our feed at another Tidings.

import { nextTime, OFF } from '../base/calendar.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import { formats, groupNames } from '../core/formats.js';
import type { Origin } from '../core/values.js';
import type { Intake } from '../news/intake.js';
import type { Policy } from '../news/policy.js';
import type { PeerRecords, PeerSetup, PullMark } from '../state/peers.js';
import { callTidings, feedThere, jsonOf } from './http-client.js';
import { Link } from './link.js';
import { NntpClient } from './nntp-client.js';
import type { RunAggregator } from './run-aggregator.js';

const USUAL_SCHEDULE = '*/10 * * * *';
const LISTED_AT_ONCE = 2000;
const LONGEST_LISTING = 32 << 20;
const LISTINGS = [
  ['HDR Message-ID', 225],
  ['XHDR Message-ID', 221],
  ['XOVER', 224],
] as const;

function lastOf(listing: Buffer): PullMark {
  const line = listing.toString('latin1', listing.lastIndexOf('\n', -2) + 1).trim();
  const fields = line.split('\t');
  return {
    number: Number.parseInt(line, 10),
    id: (fields.length > 7 ? fields[4] : line.split(/\s+/)[1])?.trim() ?? '',
  };
}

export interface PullerParts {
  settings: Settings;
  core: Core;
  policy: Policy;
  intake: Intake;
  records: PeerRecords;
  aggregator: RunAggregator;
  originOf(name: string, run: number): Origin;
}

export class Puller extends Link<NonNullable<PeerSetup['pull']>, PullerParts> {
  /** A pull is owed from the start. */
  next: Date | undefined = this.setup.schedule === OFF ? undefined : new Date();
  private asked = false;
  private listing = 0;

  start(): void {
    this.repeat('pull', async () => {
      const wait = (this.next?.getTime() ?? Number.POSITIVE_INFINITY) - Date.now();
      if (wait > 0 && !this.asked) return this.sleep(Math.min(wait, 10_000));
      this.asked = false;
      this.next = new Date();
      await (this.speaksHttp
        ? this.pullBatches()
        : NntpClient.call(this.callOptions('pull'), (client) => this.pullGroups(client)));
      this.counters.succeeded('pull');
      this.madeProgress();
      this.next = nextTime(this.setup.schedule ?? USUAL_SCHEDULE, this.parts.settings.timeZone);
    });
  }

  override retryNow(): Promise<void> {
    this.asked = true;
    return super.retryNow();
  }

  private pullBatches(): Promise<void> {
    return this.connected('pull', async () => {
      const feed = await feedThere(this.callOptions('pull'));
      if (!feed) throw new Error('its sys has no entry for the site of this token');
      const route = `/feeds/${encodeURIComponent(feed)}`;
      while (!this.stopped && (await this.pullBatch(route))) this.madeProgress();
    });
  }

  private async pullBatch(route: string): Promise<boolean> {
    const response = await callTidings(this.callOptions('pull'), `${route}/batch?compress=gzip`);
    try {
      const cursor = response.headers['tidings-cursor'];
      if (response.statusCode === 204) return false;
      if (!cursor) throw new Error('its answer has no Tidings-Cursor');
      const caller = { role: 'peer', label: `peer:${this.name}`, site: this.name } as const;
      const parts = [{ bytes: response }];
      const { summary, release } = await this.parts.intake.take({
        caller,
        label: 'HTTP pull',
        everyArticle: false,
        parts,
      });
      release();
      const { accepted, duplicate, rejected, damage } = summary;
      this.counters.count('pull', { counts: { accepted, duplicate, rejected } });
      if (damage[0]) throw new Error(`its batch came damaged, and is fetched again: ${damage[0].cause}`);
      await jsonOf(
        await callTidings(this.callOptions('pull'), `${route}/ack`, Buffer.from(JSON.stringify({ cursor }))),
      );
      return true;
    } finally {
      response.destroy();
    }
  }

  private pullGroups(client: NntpClient): Promise<void> {
    return this.connected('pull', async () => {
      await client.beginReading();
      for (const group of await this.chooseGroups(client)) await this.pullGroup(client, group);
    });
  }

  private async chooseGroups(client: NntpClient): Promise<string[]> {
    const { policy, settings } = this.parts;
    const theirs = await client.list('LIST', settings.maxPolicyBytes);
    if (this.setup.groups) return groupNames(await formats.filterGroups(theirs, this.setup.groups));
    const ours = new Set(await groupNames((await policy.read('active')).text));
    const shared = (await groupNames(theirs)).filter((name) => ours.has(name) && !/^(junk|control(\..*)?)$/.test(name));
    if (shared.length === 0) throw new Error('active has none of its groups; fetch its list, or say which to pull');
    return shared;
  }

  private async pullGroup(client: NntpClient, group: string): Promise<void> {
    const { core, records, aggregator, originOf } = this.parts;
    const reply = client.require(`GROUP ${group}`, await client.ask(`GROUP ${group}`), 211, 411);
    const [count = 0, low = 0, high = 0] = reply.words.map(Number);
    if (reply.code === 411 || !(count > 0 && Number.isSafeInteger(high))) return;

    // If the mark no longer names the same article, the group may have been renumbered. Going over it again is cheap.
    const mark = records.mark(this.name, group);
    const there = mark && (await client.ask(`STAT ${mark.number}`));
    let from = mark && there?.code === 223 && there.words[1] === mark.id ? mark.number + 1 : low;
    for (let width = LISTED_AT_ONCE; from <= high; ) {
      const to = Math.min(from + width - 1, high);
      const listing = await this.list(client, `${from}-${to}`);
      from = to + 1;
      width = listing.length === 0 ? Math.min(4 * width, 32 * LISTED_AT_ONCE) : LISTED_AT_ONCE;
      if (listing.length === 0) continue;
      const slice = await aggregator.during('ingest', 'NNTP pull', `peer:${this.name}`, async (run) =>
        client.connection.fetchListed(await core.ready(), originOf(this.name, run), listing),
      );
      if (slice.bytes > 0) this.madeProgress();
      this.counters.count('pull', slice);
      if (slice.ended) throw new Error(`in ${group}, ${client.redact(slice.ended.message)}`);
      records.setMark(this.name, group, lastOf(listing));
    }
  }

  private async list(client: NntpClient, range: string): Promise<Buffer> {
    for (;;) {
      const [command, success] = LISTINGS[this.listing] ?? LISTINGS[0];
      const reply = await client.ask(`${command} ${range}`);
      if (reply.code === 420 || reply.code === 423) return Buffer.alloc(0);
      if (reply.code === success) return client.readBlock(command, LONGEST_LISTING);
      if (reply.code < 500 || this.listing === LISTINGS.length - 1) client.require(command, reply);
      this.listing++;
    }
  }
}
