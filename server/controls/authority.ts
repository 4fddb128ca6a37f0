// Who may change the group list: the operator's rules and keys.

import { Failure } from '../base/failure.js';
import type { AddedKeys, ControlKey, ControlRules, Signature } from '../schema/controls.js';
import type { ControlKeys } from '../state/control-keys.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { nextEdition } from '../state/stored-values.js';
import type { Message } from './message.js';
import { type Claim, Rulebook, type Ruling } from './rules.js';
import { readKeys, signatureOf } from './signatures.js';

export class Authority {
  private book: Rulebook | undefined;

  constructor(
    private readonly stored: KeyValueStore,
    private readonly ring: ControlKeys,
  ) {}

  rules(): Required<ControlRules> {
    return this.stored.get('controlRules') ?? { rules: [], edition: 0 };
  }

  saveRules({ rules, edition }: ControlRules): void {
    this.stored.set('controlRules', { rules, edition: nextEdition('rules', this.rules().edition, edition) });
    this.book = undefined;
  }

  keys(): ControlKey[] {
    return this.ring.list().map(({ armored: _, ...key }) => key);
  }

  async addKeys(file: Buffer): Promise<AddedKeys> {
    const { keys, refused } = await readKeys(file);
    if (keys.length === 0)
      throw new Failure(
        'BAD_REQUEST',
        refused.slice(0, 5).join('; ') ||
          'there is no PGP PUBLIC KEY BLOCK in it; export the key with gpg --armor --export',
      );
    this.ring.add(keys);
    return { keys: keys.map(({ armored: _, ...key }) => key), refused };
  }

  removeKey(fingerprint: string): void {
    if (!this.ring.remove(fingerprint)) throw new Failure('NOT_FOUND', `no key has the fingerprint ${fingerprint}`);
  }

  verify(message: Message): Promise<Signature> {
    return signatureOf(message, this.ring.list());
  }

  consult(claim: Claim): (group: string) => Ruling {
    this.book ??= new Rulebook(this.rules().rules);
    return this.book.consult(claim, this.ring.list());
  }
}
