// Fetches news on a schedule: from a reader server group by group, or from our feed at another Tidings.

import { nextTime, OFF } from '../base/calendar.js';
import type { Settings } from '../config/settings.js';
import { formats, groupNames } from '../core/formats.js';
import type { Intake } from '../news/intake.js';
import type { Policy } from '../news/policy.js';
import type { PeerSetup } from '../state/peers.js';
import { GroupPull, type GroupPullParts } from './group-pull.js';
import { callTidings, feedThere, jsonOf } from './http-client.js';
import { Link } from './link.js';
import { NntpClient } from './nntp-client.js';

const USUAL_SCHEDULE = '*/10 * * * *';

export interface PullerParts extends GroupPullParts {
  settings: Settings;
  policy: Policy;
  intake: Intake;
}

export class Puller extends Link<NonNullable<PeerSetup['pull']>, PullerParts> {
  /** A pull is owed from the start. */
  next: Date | undefined = this.setup.schedule === OFF ? undefined : new Date();
  private asked = false;
  private underWay: GroupPull | undefined;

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
      this.underWay ??= new GroupPull(
        this.parts,
        () => this.name,
        this.setup,
        (slice) => {
          if (slice.bytes > 0) this.madeProgress();
          this.counters.count('pull', slice);
        },
      );
      await this.underWay.pull(client, await this.chooseGroups(client));
      this.counters.pulledAllBut([...this.underWay.notes]);
      this.underWay = undefined;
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
}
