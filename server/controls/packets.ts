// Cuts OpenPGP data into packets and keys (RFC 4880 section 4.2), without looking inside them.
// OpenPGP.js cannot do this for us, since it gives up at what PGP 2 wrote.

export interface Packet {
  tag: number;
  /** The first byte of its body, which in a key or a signature is the version. */
  version: number;
  bytes: Buffer;
}

export const TAGS = { signature: 2, secretKey: 5, publicKey: 6, secretSubkey: 7, trust: 12 } as const;

/** Zeros stand in for what is past the end, and the caller notices that the packet does not fit. */
function headOf(start: Buffer): { tag: number; headBytes: number; length: number } {
  const head = Buffer.concat([start], 6);
  const [first = 0, second = 0, third = 0] = head;
  if (!(first & 0x80)) throw new Error('it is not OpenPGP data');
  if (!(first & 0x40)) {
    const lengthBytes = [1, 2, 4][first & 3];
    const length = lengthBytes ? head.readUIntBE(1, lengthBytes) : Infinity;
    return { tag: (first >> 2) & 15, headBytes: 1 + (lengthBytes ?? 0), length };
  }
  const tag = first & 63;
  if (second < 192) return { tag, headBytes: 2, length: second };
  if (second < 224) return { tag, headBytes: 3, length: (second - 192) * 256 + third + 192 };
  return { tag, headBytes: 6, length: second === 255 ? head.readUInt32BE(2) : Infinity };
}

/** Keys and signatures state their lengths, so a packet that does not is an error. */
export function packetsIn(data: Buffer): Packet[] {
  const packets: Packet[] = [];
  for (let at = 0; at < data.length; ) {
    const { tag, headBytes, length } = headOf(data.subarray(at, at + 6));
    const end = at + headBytes + length;
    if (end > data.length) throw new Error('it is cut short or damaged');
    packets.push({ tag, version: data[at + headBytes] ?? 0, bytes: data.subarray(at, end) });
    at = end;
  }
  return packets;
}

/** Each public key with its user IDs, subkeys and signatures, less the notes that GnuPG keeps among them. */
export function splitKeys(data: Buffer): Buffer[] {
  const keys: Buffer[][] = [];
  for (const { tag, bytes } of packetsIn(data)) {
    if (tag === TAGS.secretKey || tag === TAGS.secretSubkey)
      throw new Error('it is a private key; give only the public one');
    if (tag === TAGS.publicKey) keys.push([]);
    if (tag !== TAGS.trust) keys.at(-1)?.push(bytes);
  }
  return keys.map((packets) => Buffer.concat(packets));
}

export const isKeybox = (file: Buffer): boolean => file.toString('latin1', 8, 12) === 'KBXf';

/** GnuPG 2 makes a new keyring as a keybox, whatever its name. That is a row of blobs, and one of type 2 holds a key. */
export function keysInKeybox(file: Buffer): Buffer[] {
  const keys: Buffer[] = [];
  for (let at = 0; at < file.length; ) {
    const length = at + 16 <= file.length ? file.readUInt32BE(at) : 0;
    if (length < 16 || at + length > file.length) throw new Error('the keybox is cut short or damaged');
    const blob = file.subarray(at, at + length);
    if (blob[4] === 2) keys.push(blob.subarray(blob.readUInt32BE(8)).subarray(0, blob.readUInt32BE(12)));
    at += length;
  }
  return keys;
}

/** The data of an armoured block. Its checksum is optional (RFC 9580), and is passed over. */
export function unarmored(block: string): Buffer {
  const lines = block.split('\n').slice(1);
  const end = lines.findIndex((line) => line.startsWith('-----'));
  if (end < 0) throw new Error('it has no END line');
  const data = lines.slice(0, end).filter((line) => !line.includes(':') && !/^=.{4}$/.test(line.trim()));
  return Buffer.from(data.join(''), 'base64');
}
