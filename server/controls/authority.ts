// Who may change the group list: the operator's rules and keys.

import { Failure } from '../base/failure.js';
import type { Change } from '../changes/change.js';
import { type Revertible, requireAsLeft } from '../changes/history.js';
import { entryLine } from '../changes/line-diff.js';
import { sameState } from '../changes/same-state.js';
import {
  type AddedKeys,
  type ControlKey,
  ControlRule,
  type ControlRules,
  EncodingRule,
  RULE_GROUPS,
  type SavedRules,
  type Signature,
} from '../schema/controls.js';
import type { RecordedPart } from '../state/change-records.js';
import type { ControlKeys, StoredKey } from '../state/control-keys.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { nextEdition } from '../state/stored-values.js';
import { charsetNamed } from './encodings.js';
import { readKeys } from './key-files.js';
import type { Message } from './message.js';
import { signedPartOf } from './pgp-sig-header.js';
import { doubtsAbout } from './rule-doubts.js';
import { type Requester, type Ruling, rulingsFor } from './rules.js';
import { type Signed, verify } from './signatures.js';

// Only what a group's name may hold, and the signs of a pattern. Anything else would never match.
const CAN_MATCH = /^[\s,|]*[\w+.*?!@-][\w+.*?!@,|\s-]*$/;

/** The name of a change's part that holds them. The part with the other rules has no name. */
const ENCODINGS = 'charsets';

const shown = ({ armored: _, ...key }: StoredKey): ControlKey => key;

export class Authority implements Revertible {
  private cachedRules: SavedRules | undefined;

  constructor(
    private readonly stored: KeyValueStore,
    private readonly keyring: ControlKeys,
    private readonly settings: { data: string },
  ) {}

  rules(): SavedRules {
    return { rules: [], encodings: [], edition: 0, ...this.stored.get('controlRules') };
  }

  /** The same, without reading them again. */
  rulesInForce(): SavedRules {
    this.cachedRules ??= this.rules();
    return this.cachedRules;
  }

  /** Only new patterns are checked, so that a saved one never stands in the way of an edit to the list. */
  planEdit(change: Change, edited: ControlRules): void {
    for (const list of ['rules', 'encodings'] as const) {
      const saved = new Set(this.rules()[list].map(({ groups }) => groups));
      const at = edited[list]?.findIndex(({ groups }) => !saved.has(groups) && !CAN_MATCH.test(groups)) ?? -1;
      if (at >= 0) throw new Failure('BAD_REQUEST', `groups must be ${RULE_GROUPS}`, `${list}.${at}.groups`);
    }
    for (const [at, { charset }] of edited.encodings?.entries() ?? [])
      if (!charsetNamed(charset))
        throw new Failure(
          'BAD_REQUEST',
          `${JSON.stringify(charset)} is no charset that can be read; give one such as koi8-r`,
          `encodings.${at}.charset`,
        );
    const known = new Set(this.rules().rules.map((rule) => entryLine(rule, ControlRule)));
    const isNew = (rule: ControlRule): boolean => !known.has(entryLine(rule, ControlRule));
    change.notes.push(...doubtsAbout(edited.rules, this.keys(), isNew).map(({ doubt }) => doubt));
    this.planRules(change, edited);
  }

  /** A list that is left out stays as it is. */
  planRules(change: Change, { rules, encodings, edition: expected }: Partial<ControlRules>): void {
    const before = this.rules();
    change.requireBase('the list of rules', `${before.edition}`);
    const edition = nextEdition('rules', before.edition, expected);
    const planList = (list: 'rules' | 'encodings', after: object[], noun: string, name?: string): void =>
      change.edit<object[]>({
        subject: 'rules',
        name,
        before: before[list],
        after,
        lines: (all) => all.map((rule) => entryLine(rule, list === 'rules' ? ControlRule : EncodingRule)),
        audit: `saved ${after.length} ${noun}${after.length === 1 ? '' : 's'}`,
        write: () => {
          this.stored.set('controlRules', { ...this.rules(), [list]: after, edition });
          this.cachedRules = undefined;
        },
      });
    if (rules) planList('rules', rules, 'control rule');
    if (encodings && !sameState(encodings, before.encodings))
      planList('encodings', encodings, 'charset rule', ENCODINGS);
  }

  keys(): ControlKey[] {
    return this.keyring.list().map(shown);
  }

  async planKeys(change: Change, file: Buffer): Promise<AddedKeys> {
    const { keys, refused } = await readKeys(file, this.settings.data);
    if (keys.length === 0)
      throw new Failure(
        'BAD_REQUEST',
        refused.slice(0, 5).join('; ') ||
          'there is no PGP PUBLIC KEY BLOCK in it; export the key with gpg --armor --export',
      );
    return { keys: this.planReadKeys(change, keys), refused };
  }

  /** For keys from `readKeys`, which may be given as `trusted`. One that is trusted already stays so. */
  planReadKeys(change: Change, keys: StoredKey[]): ControlKey[] {
    return keys.map((key) => {
      if (change.planned('key', key.fingerprint)) return shown(key);
      const known = this.keyOf(key.fingerprint);
      // Two different keys of PGP 2 can be made to have one fingerprint.
      const isSame = known && (key.fingerprint.length > 32 || known.armored === key.armored);
      const after = isSame ? { ...key, added: known.added, trusted: key.trusted || known.trusted } : key;
      this.planKey(change, key.fingerprint, after, 'added');
      return shown(after);
    });
  }

  /** Whether the key's weak signatures count as good. */
  planTrust(change: Change, fingerprint: string, trusted: boolean): ControlKey {
    const after = { ...this.existingKey(fingerprint), trusted };
    this.planKey(change, after.fingerprint, after, `${trusted ? 'trusted' : 'stopped trusting'} weak signatures by`);
    return shown(after);
  }

  planKeyRemoval(change: Change, fingerprint: string): void {
    this.planKey(change, this.existingKey(fingerprint).fingerprint, undefined, 'removed');
  }

  revert(
    change: Change,
    { subject, name = '', before, after }: RecordedPart<ControlRule[] | EncodingRule[] | StoredKey>,
  ): void {
    if (subject === 'rules' && name === ENCODINGS) {
      requireAsLeft('the list of charsets', sameState(this.rules().encodings, after));
      this.planRules(change, { encodings: before as EncodingRule[] });
    } else if (subject === 'rules') {
      requireAsLeft('the list of rules', sameState(this.rules().rules, after));
      this.planRules(change, { rules: before as ControlRule[] });
    } else {
      const [now, left, was] = [this.keyOf(name), after as StoredKey | undefined, before as StoredKey | undefined];
      requireAsLeft(`the key ${name}`, now?.armored === left?.armored && !now?.trusted === !left?.trusted);
      this.planKey(change, name, was && { ...was, trusted: Boolean(was.trusted) }, was ? 'restored' : 'removed');
    }
  }

  async verify(message: Message): Promise<Signature> {
    const signed = signedPartOf(message);
    return 'status' in signed ? signed : this.verifySigned(signed);
  }

  verifySigned(signed: Signed): Promise<Signature> {
    return verify(signed, this.keyring.list(), this.settings.data);
  }

  rulingsFor(requester: Requester, groups: string[]): Promise<(group: string) => Ruling> {
    return rulingsFor(this.rulesInForce().rules, this.keyring.list(), requester, groups);
  }

  private keyOf(fingerprint: string): StoredKey | undefined {
    return this.keyring.list().find((key) => key.fingerprint === fingerprint.toUpperCase());
  }

  private existingKey(fingerprint: string): StoredKey {
    const key = this.keyOf(fingerprint);
    if (!key) throw new Failure('NOT_FOUND', `no key has the fingerprint ${fingerprint}`);
    return key;
  }

  private planKey(change: Change, fingerprint: string, after: StoredKey | undefined, verb: string): void {
    change.edit({
      subject: 'key',
      name: fingerprint,
      before: this.keyOf(fingerprint),
      after,
      lines: ({ userIds, weak, trusted }) => [
        ...userIds,
        ...(weak ? [`weak: ${weak}`] : []),
        ...(trusted ? ['its weak signatures are trusted'] : []),
      ],
      audit: `${verb} the key ${fingerprint}`,
      write: () => (after ? this.keyring.add([after]) : this.keyring.remove(fingerprint)),
    });
  }
}
