// Keeps the access rules, the teams and the private hierarchies, and puts them in force.
import type { Change } from '../changes/change.js';
import { type Revertible, requireAsLeft } from '../changes/history.js';
import { sameState } from '../changes/same-state.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import { EVERY_GROUP } from '../core/grant.js';
import type { AccessChange, AccessPolicy } from '../schema/access.js';
import type { RecordedPart } from '../state/change-records.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { nextEdition } from '../state/stored-values.js';
import { type AccessState, checked, linesOf, notesOn } from './review.js';
import { type Identity, type Rights, RulesInForce } from './rights.js';
import { notesOnWeb } from './web-review.js';

export type NameCheck = (kind: 'user' | 'peer' | 'token', name: string) => boolean;

export function savedAccess(stored: KeyValueStore): AccessPolicy {
  return stored.get('access') ?? { rules: [], private: [], teams: {}, edition: 0 };
}

const stateOf = ({ edition: _, ...state }: AccessPolicy): AccessState => state;

export class Access implements Revertible {
  private rules: RulesInForce;
  /** Host names in the rules that could not be looked up last time. */
  unresolved: string[] = [];

  constructor(
    private readonly core: Core,
    private readonly stored: KeyValueStore,
    private readonly settings: Pick<Settings, 'search'>,
    private readonly exists: NameCheck,
  ) {
    this.rules = this.compiled(this.read());
  }

  read(): AccessPolicy {
    return savedAccess(this.stored);
  }

  rightsOf(who: Identity): Rights {
    return this.rules.rightsOf(who);
  }

  /** Before any caller comes. It finishes a change that a crash cut short. */
  async start(): Promise<void> {
    await this.lookUpNames();
    await this.closeQueues();
  }

  /** On a standby, whose database has been given the site's rules. */
  async adoptSaved(): Promise<void> {
    const rules = this.compiled(this.read());
    this.unresolved = await rules.lookUpNames();
    this.rules = rules;
  }

  async lookUpNames(): Promise<void> {
    this.unresolved = await this.rules.lookUpNames();
  }

  async plan(change: Change, wanted: AccessChange): Promise<void> {
    const saved = this.read();
    const before = stateOf(saved);
    const after = await checked(wanted, before);
    change.requireBase('the list of access rules', `${saved.edition}`);
    const policy = { ...after, edition: nextEdition('access rules', saved.edition, wanted.edition) };
    const rules = this.compiled(policy);
    const unresolved = await rules.lookUpNames();
    change.notes.push(...(await notesOnWeb(this.core, after, before, this.settings.search === 'on')));
    change.notes.push(...notesOn(after, before, (name) => this.isKnown(name)));
    if (unresolved.length > 0)
      change.notes.push(`these fit no caller until they can be looked up: ${unresolved.join(', ')}`);
    const closing = after.private.filter((name) => !before.private.includes(name));
    for (const name of closing)
      if (!(await this.hasGroups(name))) change.notes.push(`active has no group in ${name} yet; check its spelling`);
    const closesMore = closing.length > 0;
    if (closesMore) change.lose({ queueEntries: await this.core.ask('dropClosed', after.private, true) });
    change.edit({
      subject: 'access',
      before,
      after,
      lines: linesOf,
      audit: `saved ${after.rules.length} access rules${after.private.length > 0 ? `, with ${after.private.join(', ')} private` : ''}`,
      write: () => {
        this.stored.set('access', policy);
        if (closesMore) this.stored.set('queuesToClose', true);
      },
      apply: async () => {
        [this.rules, this.unresolved] = [rules, unresolved];
        if (!sameState(before.private, after.private)) await this.core.ask('applyPrivate', after.private);
        await this.closeQueues();
      },
    });
  }

  revert(change: Change, { before, after }: RecordedPart<AccessState>): Promise<void> {
    requireAsLeft('the list of access rules', sameState(stateOf(this.read()), after));
    return this.plan(change, before ?? { rules: [] });
  }

  /** A neighbour keeps its rule. */
  renamePeer(from: string, to: string): void {
    const saved = this.read();
    const old = [`peer:${from}`, ...(this.exists('user', from) ? [] : [from])].map((name) => name.toLowerCase());
    const renamed = (name: string): string => (old.includes(name.toLowerCase()) ? `peer:${to}` : name);
    const rules = saved.rules.map((rule) => ({ ...rule, users: rule.users?.map(renamed) }));
    if (!rules.some(({ users }, place) => !sameState(users, saved.rules[place]?.users))) return;
    this.stored.set('access', { ...saved, rules, edition: saved.edition + 1 });
    this.rules = this.compiled(this.read());
    void this.lookUpNames();
  }

  private compiled(policy: AccessPolicy): RulesInForce {
    return new RulesInForce(policy, (name) => this.exists('user', name));
  }

  private async hasGroups(hierarchy: string): Promise<boolean> {
    const { total } = await this.core.ask('groups', { patterns: hierarchy }, 0, 1, Buffer.alloc(0), EVERY_GROUP);
    return total > 0;
  }

  private isKnown(item: string): boolean {
    const [, kind, name = ''] = /^(peer|token):(.*)$/.exec(item) ?? [];
    return kind ? this.exists(kind as 'peer' | 'token', name) : this.exists('user', item) || this.exists('peer', item);
  }

  private async closeQueues(): Promise<void> {
    if (!this.stored.get('queuesToClose')) return;
    await this.core.ask('dropClosed', this.read().private, false);
    this.stored.set('queuesToClose', false);
  }
}
