// The neighbours that have been set up: who may come in, and the links that call out.

import { verifyPassword } from '../auth/secrets.js';
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { SerialQueue } from '../base/serial-queue.js';
import { formats, requirePatterns } from '../core/formats.js';
import type { Origin } from '../core/values.js';
import { AllowedAddresses } from '../net/allowed-addresses.js';
import type { Peer, PeerChange, PeerTest } from '../schema/peers.js';
import type { PeerSetup, TrafficTotals } from '../state/peers.js';
import { groupsOf, testPeer } from './connection-test.js';
import { healthOf } from './health.js';
import { Puller, type PullerParts } from './puller.js';
import { Pusher, type PusherParts } from './pusher.js';
import { ANY_LOGIN, peerTagOf, setupOf, withoutSecrets } from './setup.js';
import { type Entry, entriesOf, formOf } from './sys-entry.js';
import { TrafficCounters } from './traffic-counters.js';
import { warningsOf } from './warnings.js';

export interface Neighbour {
  setup: PeerSetup;
  /** A new one whenever the inbound setup changes. */
  addresses: AllowedAddresses;
  unresolved: string[];
  counters: TrafficCounters;
  pusher?: Pusher;
  puller?: Puller;
}

type NeighboursParts = PusherParts & Omit<PullerParts, 'originOf'> & { logger: Logger };

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
const loginOf = ({ site, inbound }: PeerSetup): string => (inbound?.username ?? site).toLowerCase();

export class Neighbours {
  private readonly known = new Map<string, Neighbour>();
  private readonly changes = new SerialQueue();
  private running = false;

  constructor(private readonly parts: NeighboursParts) {
    for (const { setup, totals } of parts.records.list()) this.add(setup, totals);
  }

  all(): Neighbour[] {
    return [...this.known.values()];
  }

  find(name: string): Neighbour | undefined {
    return this.known.get(name.toLowerCase());
  }

  readonly originOf = (name: string, run: number): Origin => {
    return { run, source: `peer:${name}`, peer: name, admin: false, groups: this.find(name)?.setup.inbound?.groups };
  };

  /** One that has a password as well must give it. */
  atAddress(address: string): Neighbour | undefined {
    return this.all().find(({ setup, addresses }) => !setup.inbound?.hash && addresses.has(address));
  }

  /** Null if no neighbour has that name, and none that may give any name has that password and address. */
  async withPassword(login: string, password: string, address: string): Promise<Neighbour | undefined | null> {
    const admits = async (one: Neighbour): Promise<boolean> => {
      const { hash, addresses = [] } = one.setup.inbound ?? {};
      const matches = (await verifyPassword(password, hash)) && one.setup.inbound?.hash === hash;
      return matches && (addresses.length === 0 || one.addresses.has(address));
    };
    const withLogin = (name: string): Neighbour[] =>
      this.all().filter(({ setup }) => setup.inbound?.hash && loginOf(setup) === name);
    const [named] = login === ANY_LOGIN ? [] : withLogin(login.toLowerCase());
    if (named) return (await admits(named)) ? named : undefined;
    for (const one of withLogin(ANY_LOGIN)) if (one.addresses.has(address) && (await admits(one))) return one;
    return null;
  }

  async list(): Promise<Peer[]> {
    const { named } = await entriesOf(this.parts);
    return Promise.all(this.all().map((one) => this.describe(one, named(one.setup.site))));
  }

  /** A site that is only in sys is described too. */
  async get(name: string): Promise<Peer> {
    const entry = (await entriesOf(this.parts)).named(name);
    return this.describe(entry && !this.find(name) ? this.fresh({ site: name }) : this.require(name), entry);
  }

  /** One that is unknown is described as having nothing set up. */
  async getOrBlank(name: string): Promise<Peer> {
    return this.describe(this.find(name) ?? this.fresh({ site: name }), (await entriesOf(this.parts)).named(name));
  }

  /** Puts a saved setup in force. */
  adopt(setup: PeerSetup): Promise<void> {
    return this.changes.run(async () => {
      const neighbour = this.find(setup.site) ?? this.add(setup);
      if (!same(neighbour.setup.inbound, setup.inbound))
        neighbour.addresses = new AllowedAddresses(setup.inbound?.addresses ?? []);
      neighbour.setup = setup;
      await Promise.all([this.restartLinks(neighbour), this.lookUp(neighbour)]);
    });
  }

  /** On a standby, whose database has been given the site's neighbours. */
  async adoptSaved(): Promise<void> {
    const saved = new Map(this.parts.records.list().map(({ setup }) => [setup.site.toLowerCase(), setup]));
    for (const name of [...this.known.keys()]) if (!saved.has(name)) await this.forget(name);
    for (const [name, setup] of saved) if (!same(this.known.get(name)?.setup, setup)) await this.adopt(setup);
  }

  forget(name: string): Promise<void> {
    return this.changes.run(async () => {
      const neighbour = this.find(name);
      this.known.delete(name.toLowerCase());
      await Promise.all([neighbour?.pusher?.stop(), neighbour?.puller?.stop()]);
    });
  }

  /** What would be stored for a change, if it is sound. */
  async checked(name: string, change: PeerChange): Promise<PeerSetup> {
    const setup = await setupOf(name, change, this.find(name)?.setup);
    for (const link of ['inbound', 'pull'] as const) await requirePatterns(setup[link]?.groups, `${link}.groups`);
    this.requireFreeNames(setup);
    return setup;
  }

  requireFreeNames(setup: PeerSetup): void {
    const { site: name } = setup;
    if (name.toLowerCase() === this.parts.settings.site.toLowerCase())
      throw new Failure('BAD_REQUEST', `${name} is the name of this site`, 'site');
    const clash = this.all().find(
      (other) => other !== this.find(name) && other.setup.inbound?.hash && loginOf(other.setup) === loginOf(setup),
    );
    if (clash && setup.inbound?.hash && loginOf(setup) !== ANY_LOGIN)
      throw new Failure('CONFLICT', `${clash.setup.site} already signs in with that user name`, 'inbound.username');
  }

  /** With a change, as it would be if that were saved. */
  async test(name: string, change: PeerChange): Promise<PeerTest> {
    const typed = change.outbound ?? change.pull;
    const setup = typed ? await this.checked(name, { ...change, inbound: undefined }) : this.require(name).setup;
    return testPeer(setup, this.parts.settings.site);
  }

  /** Our active, with those of its groups added that match and that we lack. */
  async activeWithGroupsOf(name: string, patterns: string): Promise<Buffer> {
    const { policy, settings } = this.parts;
    await requirePatterns(patterns, 'patterns');
    const theirs = await formats.filterGroups(await groupsOf(this.require(name).setup, settings), patterns);
    return formats.addMissingGroups((await policy.read('active')).text, theirs);
  }

  async retryNow(name: string): Promise<void> {
    const { pusher, puller } = this.require(name);
    await Promise.all([pusher?.retryNow(), puller?.retryNow()]);
  }

  async healthOf(neighbour: Neighbour): Promise<Peer['health']> {
    const paused = this.parts.feeds.isPaused(neighbour.setup.site);
    return healthOf(neighbour, { running: this.running, paused, backlog: await neighbour.pusher?.backlog() });
  }

  /** Follows a rename in sys, unless the new name has been set up already. The neighbour signs in as it did. */
  rename(from: string, to: string): void {
    const neighbour = this.find(from);
    if (!neighbour || this.find(to)) return;
    const { site, inbound } = neighbour.setup;
    const setup = { ...neighbour.setup, site: to };
    if (inbound?.hash) setup.inbound = { ...inbound, username: inbound.username ?? site };
    this.parts.records.rename(from, setup);
    this.known.delete(from.toLowerCase());
    this.known.set(to.toLowerCase(), neighbour);
    [neighbour.setup, neighbour.counters.site] = [setup, to];
    // Not awaited, since the change to sys may itself be one of these changes.
    void this.changes.run(async () => this.find(to) === neighbour && (await this.restartLinks(neighbour)));
  }

  /** Only a running server calls out. */
  start(): Promise<void> {
    this.running = true;
    return this.changes.run(async () => void (await Promise.all(this.all().map((one) => this.restartLinks(one)))));
  }

  async stop(): Promise<void> {
    this.running = false;
    await this.changes.run(() => Promise.all(this.all().map((one) => this.restartLinks(one))));
  }

  async lookUp(neighbour: Neighbour): Promise<void> {
    neighbour.unresolved = await neighbour.addresses.refresh();
  }

  saveTotals(final: boolean): void {
    this.parts.aggregator.flush(final);
    for (const { setup, counters } of this.all()) {
      if (counters.unsaved) this.parts.records.saveTotals(setup.site, counters.totals);
      counters.unsaved = false;
    }
  }

  private fresh(setup: PeerSetup, totals?: TrafficTotals): Neighbour {
    const addresses = new AllowedAddresses(setup.inbound?.addresses ?? []);
    return { setup, addresses, unresolved: [], counters: new TrafficCounters(setup.site, this.parts.logger, totals) };
  }

  private add(setup: PeerSetup, totals?: TrafficTotals): Neighbour {
    const neighbour = this.fresh(setup, totals);
    this.known.set(setup.site.toLowerCase(), neighbour);
    return neighbour;
  }

  private require(name: string): Neighbour {
    const neighbour = this.find(name);
    if (!neighbour) throw new Failure('NOT_FOUND', `no neighbour named ${name} has been set up`);
    return neighbour;
  }

  private async restartLinks(neighbour: Neighbour): Promise<void> {
    const { site: name, outbound, pull } = this.running ? neighbour.setup : ({ site: '' } as PeerSetup);
    const { pusher, puller, counters } = neighbour;
    const newPush = !same(pusher && [pusher.name, pusher.setup], outbound && [name, outbound]);
    const newPull = !same(puller && [puller.name, puller.setup], pull && [name, pull]);
    await Promise.all([newPush && pusher?.stop(), newPull && puller?.stop()]);
    if (newPush) neighbour.pusher = outbound && new Pusher(this.parts, name, outbound, neighbour.counters);
    if (newPull)
      neighbour.puller = pull && new Puller({ ...this.parts, originOf: this.originOf }, name, pull, neighbour.counters);
    if (newPush && this.running && pusher) counters.startAfresh('outbound');
    if (newPull && this.running && puller) counters.startAfresh('pull');
    if (newPush) neighbour.pusher?.start();
    if (newPull) neighbour.puller?.start();
  }

  private async describe(neighbour: Neighbour, entry: Entry | undefined): Promise<Peer> {
    const { pathName: _, refusedPosts: __, ...traffic } = neighbour.counters.totals;
    const sys = entry && formOf(entry);
    const backlog = await neighbour.pusher?.backlog();
    return {
      ...withoutSecrets(neighbour.setup),
      sys,
      tag: peerTagOf(neighbour.setup, sys),
      traffic,
      health: await this.healthOf(neighbour),
      deferred: backlog?.deferred ?? 0,
      parked: { count: backlog?.parked ?? 0, first: backlog?.firstParked ?? [] },
      refusedPosts: neighbour.counters.refusedPosts,
      nextPull: neighbour.puller?.next?.toISOString() ?? null,
      warnings: warningsOf(neighbour, sys, this.parts.settings),
    };
  }
}
