// Reads public keys out of a file: armoured blocks among other text, a binary export, a keyring or a keybox.
// OpenPGP.js judges each key first. One that it holds too old goes to GnuPG 1, and is labelled as weak.
import { Failure } from '../base/failure.js';
import type { StoredKey } from '../state/control-keys.js';
import { Gnupg1Unavailable, type ListedKey, listKey } from './gnupg1.js';
import { isKeybox, keysInKeybox, packetsIn, splitKeys, unarmored } from './packets.js';

const MOST_KEYS = 1000;
const DSA = 17;

/** How OpenPGP.js says that something is of too old a kind. Its errors have no codes. */
export const OBSOLETE = /too weak|insecure|not considered secure|is unsupported|shorter than|weak/i;

export interface ReadKeys {
  keys: StoredKey[];
  /** A sentence for each key that cannot be used. */
  refused: string[];
}

function weaknessOf({ algorithm, bits }: ListedKey, version: number): string {
  const size = `of ${bits.toLocaleString('en-US')} bits`;
  if (version < 4) return `a PGP 2 key ${size}`;
  if (algorithm === DSA) return `a DSA key ${size}`;
  return bits < 2048 ? `an RSA key ${size}` : 'a key with an old kind of self-signature or subkey';
}

async function weakKey(packets: Buffer, version: number, data: string): Promise<StoredKey> {
  const pgp = await import('openpgp');
  const listed = await listKey(data, packets).catch((error: Error) => {
    if (!(error instanceof Gnupg1Unavailable)) throw error;
    throw new Error(`it is too old to verify with, except through GnuPG 1, and ${error.message}`);
  });
  if (!listed || listed.userIds.length === 0) throw new Error('it is of an old kind, and GnuPG 1 cannot read it');
  const { fingerprint, userIds } = listed;
  if (listed.revoked) throw new Error(`${userIds[0]} has been revoked`);
  if (!listed.canSign) throw new Error(`${userIds[0]} cannot sign`);
  const armored = pgp.armor(pgp.enums.armor.publicKey, packets);
  const weak = weaknessOf(listed, version);
  return { fingerprint, userIds, added: new Date().toISOString(), armored, weak, trusted: false };
}

async function usableKey(packets: Buffer, data: string): Promise<StoredKey> {
  const version = packetsIn(packets)[0]?.version ?? 0;
  if (version < 4) return weakKey(packets, version, data);
  const key = await (await import('openpgp')).readKey({ binaryKey: packets });
  const userIds = key.getUserIDs();
  try {
    await key.getSigningKey(undefined, null);
  } catch (error) {
    const { message } = error as Error;
    if (OBSOLETE.test(message)) return weakKey(packets, version, data);
    throw new Error(`${userIds[0]} cannot sign: ${message.split(': ').at(-1)}`);
  }
  const fingerprint = key.getFingerprint().toUpperCase();
  return { fingerprint, userIds, added: new Date().toISOString(), armored: key.armor(), trusted: false };
}

/** An error stands for a part of the file that cannot be cut into keys. */
function candidatesIn(file: Buffer): (Buffer | Error)[] {
  const attempt = (cut: () => Buffer[]): (Buffer | Error)[] => {
    try {
      return cut();
    } catch (error) {
      return [error as Error];
    }
  };
  if (isKeybox(file)) return attempt(() => keysInKeybox(file).flatMap(splitKeys));
  // A packet begins with its top bit set. So may a text, but that has no NUL.
  if ((file[0] ?? 0) & 0x80 && file.includes(0)) return attempt(() => splitKeys(file));
  const lines = file.toString().split(/\r\n|\r|\n/);
  return lines
    .map((line) => line.trim())
    .join('\n')
    .split(/(?=^-----BEGIN PGP \w+ KEY BLOCK-----$)/m)
    .filter((block) => /^-----BEGIN PGP \w+ KEY BLOCK/.test(block))
    .flatMap((block) =>
      attempt(() => {
        if (!block.startsWith('-----BEGIN PGP PUBLIC'))
          throw new Error('it is a private key; give only the public one');
        const keys = splitKeys(unarmored(block));
        if (keys.length === 0) throw new Error('its block holds no public key');
        return keys;
      }),
    );
}

/** GnuPG 1 sees only copies, in the folder `scratch` beneath `data`. Of a key that is there twice, the last counts. */
export async function readKeys(file: Buffer, data: string): Promise<ReadKeys> {
  const candidates = candidatesIn(file);
  if (candidates.length > MOST_KEYS)
    throw new Failure('BAD_REQUEST', `it has ${candidates.length} keys, and at most ${MOST_KEYS} are added at once`);
  const [keys, refused] = [new Map<string, StoredKey>(), [] as string[]];
  for (const [index, candidate] of candidates.entries()) {
    try {
      if (candidate instanceof Error) throw candidate;
      const key = await usableKey(candidate, data);
      keys.set(key.fingerprint, key);
    } catch (error) {
      refused.push(`key ${index + 1} was not added: ${(error as Error).message}`);
    }
  }
  return { keys: [...keys.values()], refused };
}
