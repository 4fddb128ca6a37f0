// X-PGP-Sig, as signcontrol writes it and pgpverify reads it. OpenPGP.js is loaded when it is first needed.
import type { Key } from 'openpgp';
import type { Signature } from '../schema/controls.js';
import type { StoredKey } from '../state/control-keys.js';
import type { Message } from './message.js';

const MUST_BE_SIGNED = ['control', 'message-id', 'date'];
const OBSOLETE = /too weak|insecure|not considered secure|is unsupported|shorter than|weak/i;
const parsedRings = new WeakMap<StoredKey[], Promise<Key[]>>();

/** PGP 2 wrote packets of versions 2 and 3, which OpenPGP.js does not read. */
function isOfPgp2(packets: Buffer): boolean {
  const [tag = 0, length = 0] = packets;
  const lengthBytes = tag & 0x40 ? (length < 192 ? 1 : length < 255 ? 2 : 5) : ([1, 2, 4, 0][tag & 3] ?? 0);
  return (tag & 0x80) !== 0 && [2, 3].includes(packets[1 + lengthBytes] ?? 0);
}

async function usableKeys(block: string): Promise<Key[]> {
  if (block.includes('PRIVATE KEY')) throw new Error('it is a private key; give only the public one');
  const packets = Buffer.from(/\n\n([^=-]*)/.exec(block)?.[1] ?? '', 'base64');
  if (isOfPgp2(packets)) throw new Error('it was made by PGP 2, and is too old to verify with');
  const keys = await (await import('openpgp')).readKeys({ armoredKeys: block });
  for (const key of keys) {
    await key.getSigningKey(undefined, null).catch((error: Error) => {
      const cause = OBSOLETE.test(error.message) ? 'is too old to verify with' : 'cannot sign';
      throw new Error(`${key.getUserIDs()[0]} ${cause}: ${error.message.split(': ').at(-1)}`);
    });
  }
  return keys;
}

/** Reads every armoured block, whatever lies between them. */
export async function readKeys(file: Buffer): Promise<{ keys: StoredKey[]; refused: string[] }> {
  const lines = file.toString().split(/\r\n|\r|\n/);
  const blocks = lines
    .map((line) => line.trim())
    .join('\n')
    .split(/(?=^-----BEGIN PGP \w+ KEY BLOCK-----$)/m);
  const [keys, refused]: [StoredKey[], string[]] = [[], []];
  for (const [index, block] of blocks.filter((one) => one.startsWith('-----BEGIN')).entries()) {
    try {
      for (const key of await usableKeys(block)) {
        const [fingerprint, added] = [key.getFingerprint().toUpperCase(), new Date().toISOString()];
        keys.push({ fingerprint, userIds: key.getUserIDs(), added, armored: key.armor() });
      }
    } catch (error) {
      refused.push(`key ${index + 1} was not added: ${(error as Error).message}`);
    }
  }
  return { keys, refused };
}

function signedText(message: Message, list: string): Buffer {
  const headers = list.split(',').map((name) => `${name}: ${message.signedValue(name)}\n`);
  const text = `X-Signed-Headers: ${list}\n${headers.join('')}\n${message.body.toString('latin1')}`;
  return Buffer.from(text.replaceAll('\r\n', '\n').replace(/(?<![ \t])[ \t]+\n/g, '\n'), 'latin1');
}

function flawInList(message: Message, list: string): string | undefined {
  const names = list.toLowerCase().split(',');
  const [missing, twice] = [
    MUST_BE_SIGNED.find((name) => !names.includes(name)),
    names.find((name) => message.all(name).length > 1),
  ];
  if (new Set(names).size < names.length) return 'its signature lists a header twice';
  if (missing) return `its signature does not cover its ${missing} header`;
  return twice && 'it has two of a signed header';
}

async function verify(text: Buffer, packets: Buffer, keyring: StoredKey[]): Promise<Signature> {
  const pgp = await import('openpgp');
  const signature = await pgp.readSignature({ binarySignature: packets });
  const [keyId] = signature.getSigningKeyIDs();
  if (!keyId || signature.packets.length !== 1) throw new Error('it is not one signature');
  if (!parsedRings.has(keyring))
    parsedRings.set(keyring, Promise.all(keyring.map(({ armored }) => pgp.readKey({ armoredKey: armored }))));
  const key = (await parsedRings.get(keyring))?.find((one) => one.getKeys(keyId).length > 0);
  if (!key) return { status: 'unknown-key', detail: `it is signed by an unknown key, ${keyId.toHex().toUpperCase()}` };
  const message = await pgp.createMessage({ binary: text });
  const date = new Date(Date.now() + 86_400_000); // the signer's clock may be ahead
  await pgp.verify({ message, signature, verificationKeys: key, date, format: 'binary', expectSigned: true });
  const [fingerprint, made] = [key.getFingerprint().toUpperCase(), signature.packets[0]?.created?.toISOString()];
  return { status: 'good', detail: `it is signed by ${key.getUserIDs()[0] ?? fingerprint}`, fingerprint, made };
}

export async function signatureOf(message: Message, keyring: StoredKey[]): Promise<Signature> {
  if (!message.header('X-PGP-Sig')) return { status: 'none', detail: 'it is not signed' };
  const [, list = '', ...lines] = message.header('X-PGP-Sig').split(/\s+/);
  const packets = Buffer.from(lines.filter((line) => !/^=.{4}$/.test(line)).join(''), 'base64');
  const flaw = flawInList(message, list);
  if (flaw) return { status: 'bad', detail: flaw };
  if (isOfPgp2(packets))
    return { status: 'too-old', detail: 'its signature is in the form of PGP 2, which is too old to verify' };
  return verify(signedText(message, list), packets, keyring).catch(({ message: cause }: Error) =>
    OBSOLETE.test(cause)
      ? {
          status: 'too-old',
          detail: `its signature is too old to verify: ${cause.split(': ').slice(1).join(': ') || cause}`,
        }
      : { status: 'bad', detail: 'its signature does not fit its text' },
  );
}
