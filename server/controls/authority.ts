// Who may change the group list: the operator's rules and keys.

import { Failure } from '../base/failure.js';
import type { AddedKeys, ControlKey, ControlRule, ControlRules, Signature } from '../schema/controls.js';
import type { ControlKeys } from '../state/control-keys.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { nextEdition } from '../state/stored-values.js';
import type { Message } from './message.js';
import { type Requester, type Ruling, rulingsFor } from './rules.js';
import { readKeys, signatureOf } from './signatures.js';

export class Authority {
  private cachedRules: ControlRule[] | undefined;

  constructor(
    private readonly stored: KeyValueStore,
    private readonly keyring: ControlKeys,
  ) {}

  rules(): Required<ControlRules> {
    return this.stored.get('controlRules') ?? { rules: [], edition: 0 };
  }

  saveRules({ rules, edition }: ControlRules): void {
    this.stored.set('controlRules', { rules, edition: nextEdition('rules', this.rules().edition, edition) });
    this.cachedRules = undefined;
  }

  keys(): ControlKey[] {
    return this.keyring.list().map(({ armored: _, ...key }) => key);
  }

  async addKeys(file: Buffer): Promise<AddedKeys> {
    const { keys, refused } = await readKeys(file);
    if (keys.length === 0)
      throw new Failure(
        'BAD_REQUEST',
        refused.slice(0, 5).join('; ') ||
          'there is no PGP PUBLIC KEY BLOCK in it; export the key with gpg --armor --export',
      );
    this.keyring.add(keys);
    return { keys: keys.map(({ armored: _, ...key }) => key), refused };
  }

  removeKey(fingerprint: string): void {
    if (!this.keyring.remove(fingerprint)) throw new Failure('NOT_FOUND', `no key has the fingerprint ${fingerprint}`);
  }

  verify(message: Message): Promise<Signature> {
    return signatureOf(message, this.keyring.list());
  }

  rulingsFor(requester: Requester, groups: string[]): Promise<(group: string) => Ruling> {
    this.cachedRules ??= this.rules().rules;
    return rulingsFor(this.cachedRules, this.keyring.list(), requester, groups);
  }
}
