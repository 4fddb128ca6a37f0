// Works out changes to a neighbour: how it connects, its entry in sys, and what goes with it when it is removed.
import type { TokenAuth } from '../auth/token-auth.js';
import { Failure } from '../base/failure.js';
import type { Change } from '../changes/change.js';
import { type Revertible, requireAsLeft } from '../changes/history.js';
import { fieldLines } from '../changes/line-diff.js';
import { sameState } from '../changes/same-state.js';
import type { Core } from '../core/core.js';
import type { Feeds } from '../news/feeds.js';
import type { Policy } from '../news/policy.js';
import type { PeerChange, PeerEntry, PeerPatch } from '../schema/peers.js';
import type { RecordedPart } from '../state/change-records.js';
import type { PeerRecords, PeerSetup } from '../state/peers.js';
import type { Neighbours } from './neighbours.js';
import { peerTagOf, sameHost, withoutSecrets } from './setup.js';
import { entriesOf, formOf, planEntry } from './sys-entry.js';

const LINKS = ['inbound', 'outbound', 'pull'] as const;

interface NeighbourEditorParts {
  core: Core;
  policy: Policy;
  feeds: Feeds;
  tokenAuth: TokenAuth;
  records: PeerRecords;
  neighbours: Neighbours;
}

function linesOf(setup: PeerSetup, before: PeerSetup | undefined): string[] {
  const secretOf = (link?: { password?: string; hash?: string; addresses?: unknown }) => link?.password ?? link?.hash;
  const renewed = LINKS.filter((link) => {
    const [now, earlier] = [secretOf(setup[link]), secretOf(before?.[link])];
    return now && earlier && now !== earlier;
  });
  return [...fieldLines(withoutSecrets(setup)), ...renewed.map((link) => `${link} has another password`)];
}

export class NeighbourEditor implements Revertible {
  constructor(private readonly parts: NeighbourEditorParts) {}

  /** A link that is left out is turned off. */
  async planWhole(change: Change, name: string, wanted: PeerChange): Promise<void> {
    await this.planPatch(change, name, { ...wanted, off: [...LINKS] }, true);
  }

  /** A link that is left out stays as it is, unless it is among those to turn off. */
  async planPatch(change: Change, name: string, { off = [], ...wanted }: PeerPatch, mayBeNew = false): Promise<void> {
    const { before, inSys, form } = await this.requireBase(change, name, mayBeNew);
    const setup = await this.parts.neighbours.checked(name, wanted);
    for (const link of LINKS)
      if (!wanted[link] && !off.includes(link)) Object.assign(setup, { [link]: before?.[link] });
    const onlyLocal = setup.outbound?.post ?? (before?.outbound?.post ? false : undefined);
    const entry = wanted.sys ?? (onlyLocal === undefined ? undefined : form);
    if (entry) await planEntry(this.parts, change, name, entry, onlyLocal);
    if (wanted.sys && !inSys) {
      this.parts.feeds.planResume(change, name);
      await this.noteQueue(change, name, 'from before, and will be sent');
    }
    this.planSetup(change, name, setup);
  }

  async planRemoval(change: Change, name: string, fromSys: boolean): Promise<void> {
    const { inSys } = await this.requireBase(change, name, false);
    if (fromSys) await planEntry(this.parts, change, name, undefined);
    this.planSetup(change, name, undefined);
    if (inSys && !fromSys) return;
    const { tokenAuth, feeds } = this.parts;
    for (const token of tokenAuth.list().filter(({ site }) => site?.toLowerCase() === name.toLowerCase())) {
      tokenAuth.planRevocation(change, token.name);
      change.notes.push(`its token ${token.name} is revoked for good`);
    }
    feeds.planResume(change, name);
    await this.noteQueue(change, name, 'and stay so until the queue is dropped or they expire');
  }

  revert(change: Change, { name = '', before, after }: RecordedPart<PeerSetup>): void {
    requireAsLeft(`the neighbour ${name}`, sameState(this.parts.neighbours.find(name)?.setup, after));
    if (before) this.parts.neighbours.requireFreeNames(before);
    this.planSetup(change, name, before);
  }

  private async requireBase(
    change: Change,
    name: string,
    mayBeNew: boolean,
  ): Promise<{ before?: PeerSetup; inSys: boolean; form?: PeerEntry }> {
    const before = this.parts.neighbours.find(name)?.setup;
    const entry = (await entriesOf(this.parts)).named(name);
    if (before || entry) change.refuseIfOnlyNew(`a neighbour named ${name}`, 'site');
    else if (!mayBeNew) throw new Failure('NOT_FOUND', `no neighbour named ${name} has been set up`);
    change.requireBase(`the neighbour ${name}`, peerTagOf(before ?? { site: name }, entry && formOf(entry)));
    return { before, inSys: entry !== undefined, form: entry && formOf(entry) };
  }

  private async noteQueue(change: Change, name: string, fate: string): Promise<void> {
    const feed = (await this.parts.feeds.list()).find(({ site }) => site.toLowerCase() === name.toLowerCase());
    if (feed?.queued) change.notes.push(`articles are queued for it (${feed.queued.toLocaleString('en-US')}) ${fate}`);
  }

  private planSetup(change: Change, name: string, after: PeerSetup | undefined): void {
    const { records, neighbours } = this.parts;
    const before = neighbours.find(name)?.setup;
    change.edit({
      subject: 'neighbour',
      name,
      before,
      after,
      lines: (setup) => linesOf(setup, before),
      audit: `${after ? 'set up' : 'removed'} the neighbour ${name}`,
      write: () => (after ? records.put(after, sameHost(after.pull, before?.pull)) : records.remove(name)),
      apply: () => (after ? neighbours.adopt(after) : neighbours.forget(name)),
    });
  }
}
