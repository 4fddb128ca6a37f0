// Checks a signature against the site's keys: with OpenPGP.js, which is loaded when it is first needed, or with
// GnuPG 1 where the key or the hash is weak.
import type { Key } from 'openpgp';
import type { Signature } from '../schema/controls.js';
import type { StoredKey } from '../state/control-keys.js';
import { Gnupg1Unavailable, type Verdict, verifyDetached } from './gnupg1.js';
import { OBSOLETE } from './key-files.js';
import { packetsIn, TAGS, unarmored } from './packets.js';

/** The signer's clock may be ahead. */
const MOST_AHEAD_MS = 86_400_000;
const REPLAY_MS = 30 * 86_400_000;
const WEAK_HASHES: Record<number, string> = { 1: 'MD5', 2: 'SHA-1', 3: 'RIPEMD-160' };
const BAD: Signature = { status: 'bad', detail: 'its signature does not fit its text' };
const parsedRings = new WeakMap<StoredKey[], Promise<{ stored: StoredKey; parsed: Key }[]>>();

export interface Signed {
  text: Buffer;
  /** Not armoured. */
  signature: Buffer;
}

export const mayBeReplayed = ({ made }: Signature): boolean => Date.now() - Date.parse(made ?? '') > REPLAY_MS;

const signedBy = (key: StoredKey): string => `it is signed by ${key.userIds[0] ?? key.fingerprint}`;
const unknownKey = (id: string): Signature => ({
  status: 'unknown-key',
  detail: `it is signed by an unknown key, ${id}`,
});
const tooOld = (cause: string): Signature => ({
  status: 'too-old',
  detail: `its signature is too old to verify: ${cause}`,
});

function weakSignature(key: StoredKey, { made, hash }: Verdict & { is: 'good' }): Signature {
  const causes = [key.weak, WEAK_HASHES[hash] && `the hash ${WEAK_HASHES[hash]}`].filter(Boolean);
  const weak = causes.join(' and ') || 'an old form of signature';
  return {
    status: key.trusted ? 'good' : 'weak',
    detail: `${signedBy(key)}, but weakly, with ${weak}`,
    fingerprint: key.fingerprint,
    made: made.toISOString(),
    weak,
  };
}

async function verifyWeak({ text, signature }: Signed, keys: StoredKey[], data: string): Promise<Signature> {
  // A key of a later version would stop GnuPG 1 in its search of the others.
  const ring = keys.map(({ armored }) => unarmored(armored)).filter((key) => (packetsIn(key)[0]?.version ?? 0) <= 4);
  const verdict = await verifyDetached(data, ring, signature, text).catch((error: Error) => {
    if (error instanceof Gnupg1Unavailable) return error;
    throw error;
  });
  if (verdict instanceof Error) return tooOld(verdict.message);
  if (verdict.is === 'unknown-key') return unknownKey(verdict.keyId);
  if (verdict.is === 'unsupported') return tooOld('GnuPG 1 does not know its algorithm');
  if (verdict.is === 'expired') return { status: 'bad', detail: 'its signature or its key has expired or is revoked' };
  if (verdict.is !== 'good') return BAD;
  if (verdict.made.getTime() > Date.now() + MOST_AHEAD_MS)
    return { status: 'bad', detail: 'its signature is dated more than a day ahead' };
  const key = keys.find(({ fingerprint }) => fingerprint.padEnd(40, '0') === verdict.fingerprint.padEnd(40, '0'));
  return key ? weakSignature(key, verdict) : BAD;
}

/** `among` has the keys that GnuPG 1 should try, and `otherwise` is the answer if there are none. */
type Undecided = { among: StoredKey[]; otherwise: Signature };

async function verifyStrong(signed: Signed, keyring: StoredKey[]): Promise<Signature | Undecided> {
  const pgp = await import('openpgp');
  const signature = await pgp.readSignature({ binarySignature: signed.signature });
  const [keyId] = signature.getSigningKeyIDs();
  if (!keyId) return BAD;
  if (!parsedRings.has(keyring)) {
    const parse = async (stored: StoredKey) => ({ stored, parsed: await pgp.readKey({ armoredKey: stored.armored }) });
    parsedRings.set(keyring, Promise.all(keyring.filter(({ weak }) => !weak).map(parse)));
  }
  const key = (await parsedRings.get(keyring))?.find(({ parsed }) => parsed.getKeys(keyId).length > 0);
  if (!key) return { among: keyring.filter(({ weak }) => weak), otherwise: unknownKey(keyId.toHex().toUpperCase()) };
  const message = await pgp.createMessage({ binary: signed.text });
  const date = new Date(Date.now() + MOST_AHEAD_MS);
  try {
    await pgp.verify({ message, signature, verificationKeys: key.parsed, date, format: 'binary', expectSigned: true });
  } catch (error) {
    return OBSOLETE.test((error as Error).message) ? { among: [key.stored], otherwise: BAD } : BAD;
  }
  const made = signature.packets[0]?.created?.toISOString();
  return { status: 'good', detail: signedBy(key.stored), fingerprint: key.stored.fingerprint, made };
}

/** Undefined unless the data is one signature and nothing else. */
function versionOf(signature: Buffer): number | undefined {
  try {
    const [first, second] = packetsIn(signature);
    return first?.tag === TAGS.signature && !second ? first.version : undefined;
  } catch {
    return undefined;
  }
}

/** `data` is the site's folder. Throws only for trouble that may pass, such as a full disk. */
export async function verify(signed: Signed, keyring: StoredKey[], data: string): Promise<Signature> {
  const version = versionOf(signed.signature);
  if (version === undefined) return BAD;
  const found: Signature | Undecided =
    version < 4
      ? { among: keyring, otherwise: unknownKey('in the form of PGP 2') }
      : await verifyStrong(signed, keyring).catch(() => BAD);
  if ('status' in found) return found;
  return found.among.length > 0 ? verifyWeak(signed, found.among, data) : found.otherwise;
}
