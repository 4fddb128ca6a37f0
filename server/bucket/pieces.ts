// A file is in the bucket as a list of objects, each small enough to hold in memory and to send again after a failure.
// So there are no multipart uploads, which a crash would leave unfinished.
import { constants, type FileHandle, open } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { addon } from '../core/addon.js';
import { type Bucket, BucketRefusal, BucketTrouble } from './client.js';

export interface Piece {
  key: string;
  bytes: number;
  crc: number;
}

export const PIECE_BYTES = 16 << 20;
const ROOM_STEP = 64 << 10;
const TRIES = 3;
const MOST_SMALL_PIECES = 12;

/** It came whole, and is not what was sent. */
export class DamagedPiece extends BucketTrouble {}

export const bytesIn = (pieces: Piece[]): number => pieces.reduce((sum, piece) => sum + piece.bytes, 0);

/**
 * How many of the last parts to write again as one with the next `more` bytes. A part is written again only with at
 * least as much that is newer, so a file that grows by little has few parts, and each byte is sent only a few times.
 */
export function partsToMerge(sizes: number[], more: number): number {
  if (sizes.length < MOST_SMALL_PIECES) return 0;
  let [count, newer] = [0, more];
  for (const size of sizes.toReversed()) {
    if (size > newer && count >= 2) break;
    [count, newer] = [count + 1, newer + size];
  }
  return count;
}

/** `take` is lent each part with its place in the piece, and is lent them again if the bytes have to be fetched again. */
export async function fetchPiece(
  bucket: Bucket,
  { key, bytes, crc }: Piece,
  take: (part: Buffer, at: number) => void | Promise<void> = () => {},
): Promise<void> {
  for (let tries = 1; ; tries++) {
    let [count, sum] = [0, 0];
    try {
      await bucket.get(key, async (part) => {
        if (count + part.length <= bytes) await take(part, count);
        [count, sum] = [count + part.length, crc32(part, sum)];
        addon.freeChunk(part);
      });
      if (count === bytes && sum === crc) return;
      throw new DamagedPiece(`${bucket.url}/${key} fails its checksum`);
    } catch (error) {
      // The client tries again by itself until the body has begun.
      const mayHelp = error instanceof BucketTrouble && !(error instanceof BucketRefusal) && count > 0;
      if (!mayHelp || tries === TRIES) throw error;
    }
  }
}

/** Into the start of `room`. */
export async function readPiece(bucket: Bucket, piece: Piece, room = Buffer.alloc(piece.bytes)): Promise<Buffer> {
  const whole = room.subarray(0, piece.bytes);
  await fetchPiece(bucket, piece, (part, at) => void part.copy(whole, at));
  return whole;
}

/** Lengthens a file that has its first `from` bytes, or makes it, durably. Nothing unverified reaches it. */
export async function fetchFile(bucket: Bucket, pieces: Piece[], path: string, from = 0): Promise<void> {
  const file = await open(path, constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    let [at, room] = [0, Buffer.alloc(0)];
    for (const piece of pieces) {
      const skipped = Math.max(from - at, 0);
      if (skipped < piece.bytes) {
        // Pieces end with a record, so the full ones differ a little in size.
        if (room.length < piece.bytes) room = Buffer.alloc(Math.ceil(piece.bytes / ROOM_STEP) * ROOM_STEP);
        await writeAt(file, (await readPiece(bucket, piece, room)).subarray(skipped), at + skipped);
      }
      at += piece.bytes;
    }
    await file.sync();
  } finally {
    await file.close();
  }
}

export async function writeAt(file: FileHandle, bytes: Buffer, at: number): Promise<void> {
  for (let done = 0; done < bytes.length; )
    done += (await file.write(bytes, done, bytes.length - done, at + done)).bytesWritten;
}
