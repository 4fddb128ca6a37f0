// The site's side of the bucket: it takes the manifest, puts objects under keys of its own, and advances the manifest.
import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { firstManifest, keyOf, Replaced, replaceManifest, requireConditionalWrites, withWriter } from './claim.js';
import { type Bucket, BucketTrouble } from './client.js';
import { mayWrite } from './continuity.js';
import {
  type Contents,
  encodeContents,
  MANIFEST_KEY,
  type Manifest,
  piecesIn,
  readContents,
  readManifest,
  type State,
  type Tagged,
} from './manifest.js';
import type { Note } from './note.js';
import { PIECE_BYTES, type Piece } from './pieces.js';
import type { Sweeper } from './sweeper.js';

export interface NoteKeeper {
  readonly folder: string;
  readonly note: Note;
  amend(changes: Partial<Note>): Promise<void>;
}

export class Writer {
  /** Of the last manifest that is known to have been stored. */
  contents: Contents = { segments: [], ahead: [] };
  /** False while a manifest may have been stored that is not known to have been. */
  settled = true;
  private current: Tagged | undefined;
  private generation = 0;
  private serial = 0;
  private contentsText = '';

  constructor(
    private readonly bucket: Bucket,
    private readonly keeper: NoteKeeper,
    private readonly sweeper: Sweeper,
  ) {}

  get manifest(): Manifest | undefined {
    return this.current?.manifest;
  }

  /** Objects that are put from now on have at least this one. */
  get nextSerial(): number {
    return this.serial + 1;
  }

  /** Throws Replaced if the bucket has gone on without this folder. `mayBegin` says that it was found to be empty. */
  async claim(site: string, mayBegin: boolean): Promise<void> {
    const { bucket, keeper } = this;
    const found = await readManifest(bucket);
    if (!found && !mayBegin) throw new BucketTrouble(`${bucket.url}/${MANIFEST_KEY} is missing`);
    if (found && !(await mayWrite(bucket, keeper.folder, keeper.note, found.manifest))) throw new Replaced(found);
    await requireConditionalWrites(bucket);
    const contents = found ? await readContents(bucket, found.manifest) : this.contents;
    const [writer, { writers, series }] = [randomUUID(), keeper.note];
    await keeper.amend({ writers: [...writers, writer] });
    const manifest = found ? withWriter(found.manifest, writer, writers) : firstManifest(series, site, writer);
    const taken = await replaceManifest(bucket, manifest, found?.etag ?? null).catch((error) => {
      // Only the next look can tell whose that manifest is.
      throw error instanceof Replaced ? new BucketTrouble('the manifest changed while it was being taken') : error;
    });
    await keeper.amend({ role: 'site', writers: [writer], restoredFrom: undefined });
    this.contentsText = JSON.stringify(contents);
    this.contents = contents;
    [this.current, this.generation] = [taken, manifest.generation];
    this.sweeper.begin(manifest, piecesIn(manifest, contents), found && Date.parse(found.manifest.written));
  }

  async put(bytes: Buffer, label: string): Promise<Piece> {
    const piece = { key: keyOf(this.tagged().manifest, ++this.serial, label), bytes: bytes.length, crc: crc32(bytes) };
    this.sweeper.noteOwn(piece.key, this.serial);
    await this.bucket.put(piece.key, bytes, piece.crc);
    return piece;
  }

  async putAll(parts: AsyncIterable<Buffer> | Iterable<Buffer>, label: string): Promise<Piece[]> {
    const pieces: Piece[] = [];
    for await (const part of parts)
      for (let at = 0; at < part.length; at += PIECE_BYTES)
        pieces.push(await this.put(part.subarray(at, at + PIECE_BYTES), label));
    return pieces;
  }

  async commit(site: string, contents: Contents, state: State | undefined): Promise<void> {
    if (!this.settled) await this.look();
    const text = JSON.stringify(contents);
    const { manifest: before, etag } = this.tagged();
    const pieces =
      text === this.contentsText ? before.contents : await this.putAll([await encodeContents(contents)], 'contents');
    const written = new Date().toISOString();
    const manifest = { ...before, site, generation: ++this.generation, written, contents: pieces, state };
    if (state !== before.state) manifest.takingOver = undefined;
    this.settled = false;
    this.current = await replaceManifest(this.bucket, manifest, etag).catch((error) => {
      const late = error instanceof Replaced && error.by.manifest.writer === manifest.writer;
      throw late ? new BucketTrouble('an earlier manifest reached the object store late') : error;
    });
    [this.contents, this.contentsText, this.settled] = [contents, text, true];
  }

  /** Throws Replaced unless the manifest is still this writer's. One of its own that came late only lends its ETag. */
  async look(): Promise<void> {
    const own = this.tagged();
    const now = await readManifest(this.bucket, own);
    if (!now) throw new BucketTrouble(`${this.bucket.url}/${MANIFEST_KEY} has been deleted`);
    if (now.manifest.writer !== own.manifest.writer) throw new Replaced(now);
    this.current = { ...own, etag: now.etag };
  }

  private tagged(): Tagged {
    if (!this.current) throw new Error('the manifest has not been taken');
    return this.current;
  }
}
