// Copies the database by its blocks. SQLite writes to its WAL, and changes the database's own file only at a checkpoint.
// So after one, and while no other is allowed, that file is a whole state, and can be read at leisure.
import { hash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { constants, type FileHandle, open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { Failure } from '../base/failure.js';
import type { Database } from '../state/database.js';
import type { Bucket } from './client.js';
import type { DatabaseCopy } from './manifest.js';
import { bytesIn, PIECE_BYTES, type Piece, partsToMerge, readPiece, writeAt } from './pieces.js';
import type { Writer } from './writer.js';

/** A layer is gzip of blocks of this size, each after its number in 32 bits. */
const BLOCK_BYTES = 16 << 10;
const ENTRY_BYTES = 4 + BLOCK_BYTES;
const READ_BYTES = 16 * BLOCK_BYTES;

interface Block {
  hash: string;
  layer: number;
}

export interface Captured {
  upload(writer: Writer): Promise<DatabaseCopy>;
}

export class DatabaseLayers {
  private copy: DatabaseCopy = { bytes: 0, layers: [] };
  private blocks: Block[] = [];
  private capturedAt = -1;
  private file: FileHandle | undefined;
  /** Rises with every row that is changed. */
  readonly edition: () => number;

  constructor(private readonly database: Database) {
    const changes = database.prepare<[], number>('SELECT total_changes()').pluck();
    this.edition = () => changes.get() ?? 0;
  }

  pieces(): Piece[] {
    return this.copy.layers.flat();
  }

  /** Writes the next layer to `path`. It is of the database as it is at the call. */
  async capture(path: string): Promise<Captured> {
    const { database, copy } = this;
    const edition = this.edition();
    if (edition === this.capturedAt) return { upload: async () => copy };
    const every = database.pragma('wal_autocheckpoint', { simple: true });
    const [done] = database.pragma('wal_checkpoint(PASSIVE)') as { log: number; checkpointed: number }[];
    if (!done || done.log < 0 || done.checkpointed !== done.log)
      throw new Failure('TRY_LATER', `another program is reading ${database.name}`);
    database.pragma('wal_autocheckpoint = 0');
    const sizes = copy.layers.map(bytesIn);
    const layer = sizes.length - partsToMerge(sizes, sizes.at(-1) ?? 0);
    const next = { bytes: 0, blocks: [] as Block[] };
    try {
      await pipeline(
        this.changedBlocks(layer, next),
        createGzip({ level: 1 }),
        createWriteStream(path, { mode: 0o600 }),
      );
    } finally {
      database.pragma(`wal_autocheckpoint = ${every}`);
    }
    return {
      upload: async (writer) => {
        const changed = next.blocks.some((block) => block.layer === layer);
        const parts = changed ? createReadStream(path, { highWaterMark: PIECE_BYTES / 4 }) : [];
        const pieces = await writer.putAll(parts, 'state.db');
        this.copy = { bytes: next.bytes, layers: [...copy.layers.slice(0, layer), ...(changed ? [pieces] : [])] };
        [this.blocks, this.capturedAt] = [next.blocks, edition];
        return this.copy;
      },
    };
  }

  /** Only once the database is closed: closing any descriptor of its file gives up SQLite's locks on it. */
  async close(): Promise<void> {
    await this.file?.close();
  }

  private async *changedBlocks(layer: number, next: { bytes: number; blocks: Block[] }): AsyncGenerator<Buffer> {
    this.file ??= await open(this.database.name, 'r');
    const { size, mtimeMs } = await this.file.stat();
    const buffer = Buffer.alloc(READ_BYTES);
    for (let at = 0; at < size; at += READ_BYTES) {
      const { bytesRead } = await this.file.read(buffer.fill(0), 0, READ_BYTES, at);
      for (let start = 0; start < bytesRead; start += BLOCK_BYTES) {
        const [bytes, number] = [buffer.subarray(start, start + BLOCK_BYTES), next.blocks.length];
        const [before, now] = [this.blocks[number], hash('sha256', bytes, 'base64')];
        const kept = before?.hash === now && before.layer < layer;
        next.blocks.push(kept ? before : { hash: now, layer });
        if (kept) continue;
        const entry = Buffer.allocUnsafe(ENTRY_BYTES);
        bytes.copy(entry, entry.writeUInt32LE(number));
        yield entry;
      }
    }
    if ((await this.file.stat()).mtimeMs !== mtimeMs)
      throw new Failure('TRY_LATER', `another program is writing to ${this.database.name}`);
    next.bytes = size;
  }
}

/** Makes a file the database of `copy`. If it is that of `earlier`, only the newer layers are fetched. */
export async function fetchDatabase(bucket: Bucket, copy: DatabaseCopy, path: string, earlier?: DatabaseCopy) {
  const had = new Set(earlier?.layers.map((layer) => layer[0]?.key));
  const file = await open(path, constants.O_WRONLY | constants.O_CREAT, 0o600);
  const apply = async (entries: AsyncIterable<Buffer>): Promise<void> => {
    let rest = Buffer.alloc(0);
    for await (const bytes of entries) {
      for (rest = Buffer.concat([rest, bytes]); rest.length >= ENTRY_BYTES; rest = rest.subarray(ENTRY_BYTES))
        await writeAt(file, rest.subarray(4, ENTRY_BYTES), rest.readUInt32LE() * BLOCK_BYTES);
    }
  };
  async function* piecesOf(layer: Piece[]): AsyncGenerator<Buffer> {
    for (const piece of layer) yield await readPiece(bucket, piece);
  }
  try {
    for (const layer of copy.layers.filter((one) => !had.has(one[0]?.key)))
      await pipeline(piecesOf(layer), createGunzip({ chunkSize: READ_BYTES }), apply);
    await file.truncate(copy.bytes);
    await file.sync();
  } finally {
    await file.close();
  }
}
