// Keeps the bucket's copy of each segment. The newest one grows by a piece in each round.
import { Failure } from '../base/failure.js';
import { inParallel } from '../base/in-parallel.js';
import type { SiteHandle } from '../core/addon.js';
import { type LogCut, type SegmentVersion, type StoredSegment, segmentFileName } from '../core/copy-queries.js';
import type { Contents, SegmentCopy, State } from './manifest.js';
import { bytesIn, PIECE_BYTES, type Piece, partsToMerge } from './pieces.js';
import type { Writer } from './writer.js';

const SMALL_PIECE_BYTES = 4 << 20;
const ROOM_TO_ALIGN = 12 << 10;
const UPLOADS_AT_ONCE = 2;

/** The pieces that stay when a file grows to `bytes`. One that is finished keeps few small ones. */
function piecesKept(pieces: Piece[], bytes: number, finished: boolean): Piece[] {
  const small = pieces.slice(pieces.findLastIndex((piece) => piece.bytes >= SMALL_PIECE_BYTES) + 1);
  const more = bytes - bytesIn(pieces);
  if (more === 0 && (!finished || small.length < 2)) return pieces;
  const sizes = small.map((piece) => piece.bytes);
  return pieces.slice(0, pieces.length - (finished ? small.length : partsToMerge(sizes, more)));
}

export class SegmentCopies {
  /** Rises when a copy is finished or distrusted, since it may then be outdated. */
  edition = 0;
  private readonly whole = new Map<number, SegmentCopy>();
  /** The starts of plain segments. */
  private readonly begun = new Map<number, Piece[]>();
  private readonly replacements = new Map<number, SegmentCopy>();
  private readonly damaged = new Set<number>();
  private buffers: Buffer[] = [];

  constructor(private readonly writer: Writer) {}

  load({ segments, ahead, aheadOf }: Contents, state: State | undefined, epoch: string): void {
    for (const copy of [...segments, ...(aheadOf === epoch ? ahead : [])]) this.whole.set(copy.number, copy);
    if (state && !this.whole.has(state.position.segment)) this.begun.set(state.position.segment, state.newest);
  }

  pieces(): Piece[] {
    const copies = [...this.whole.values(), ...this.replacements.values()];
    return [...copies.map((copy) => copy.pieces), ...this.begun.values()].flat();
  }

  /** Whole copies that those contents do not have. */
  beyond({ segments }: Contents): SegmentCopy[] {
    const named = new Set(segments.map(({ number }) => number));
    return [...this.whole.values()].filter(({ number }) => !named.has(number));
  }

  get hasReplacements(): boolean {
    return this.replacements.size > 0;
  }

  /** Before the log is cut, since a new file may lack articles that were there at an earlier cut. */
  adoptReplacements(): void {
    for (const [number, copy] of this.replacements) this.whole.set(number, copy);
    this.replacements.clear();
  }

  /** Whether the log can be replayed from that segment. One that expire has taken or rewritten before it was copied cannot. */
  reachBackTo(first: number, { position, segments }: LogCut): boolean {
    const here = new Map(segments.map((segment) => [segment.number, segment]));
    for (let number = first; number <= position.segment; number++) {
      const file = this.whole.get(number) ?? here.get(number);
      if (!file || file.checksum !== undefined) return false;
    }
    return true;
  }

  /** Uploads what the bucket lacks of a cut, and forgets the segments that are needed no more. */
  async catchUp(
    site: SiteHandle,
    { position, segments }: LogCut,
    firstReplayed: number,
    afterEach: () => Promise<void>,
  ): Promise<{ segments: SegmentCopy[]; newest: Piece[] }> {
    const lacking = segments.filter(({ number }) => !this.whole.has(number));
    await inParallel(lacking, UPLOADS_AT_ONCE, async (segment) => {
      const { number, bytes, checksum } = segment;
      const finished = number < position.segment;
      const start = checksum === undefined ? (this.begun.get(number) ?? []) : [];
      const pieces = await this.upload(
        site,
        segment,
        bytes < bytesIn(start) ? start : piecesKept(start, bytes, finished),
      );
      if (!finished) return void this.begun.set(number, pieces);
      this.whole.set(number, { number, bytes: bytesIn(pieces), checksum, pieces });
      this.begun.delete(number);
      this.edition++;
      await afterEach();
    });
    const here = new Set(segments.map(({ number }) => number));
    for (const copies of [this.whole, this.begun])
      for (const number of copies.keys()) if (!here.has(number) && number < firstReplayed) copies.delete(number);
    const inOrder = [...this.whole.values()].sort((a, b) => a.number - b.number);
    return { segments: inOrder, newest: this.begun.get(position.segment) ?? [] };
  }

  /** Its copy failed to verify, so it is uploaded again. */
  distrust(number: number): void {
    this.damaged.add(number);
    this.edition++;
  }

  /** Whether a stub may name it. One that is being replaced is still in the manifest for a while, and then goes. */
  isLasting({ number, pieces }: SegmentCopy): boolean {
    if (this.damaged.has(number) || this.replacements.has(number)) return false;
    return this.whole.get(number)?.pieces[0]?.key === pieces[0]?.key;
  }

  /** Those that have been compressed or written again since they were copied. A restore replays none but plain ones. */
  outdated(segments: StoredSegment[], firstReplayed: number): StoredSegment[] {
    const local = new Set(segments.filter(({ remote }) => !remote).map(({ number }) => number));
    for (const number of this.damaged) if (!local.has(number)) this.damaged.delete(number);
    return segments.filter(({ number, checksum, remote }) => {
      const copy = this.replacements.get(number) ?? this.whole.get(number);
      if (!copy || remote) return false;
      return copy.checksum === checksum ? this.damaged.has(number) : number < firstReplayed;
    });
  }

  async replace(site: SiteHandle, { number, bytes, checksum }: SegmentVersion): Promise<void> {
    const pieces = await this.upload(site, { number, bytes, checksum }, []);
    if (this.whole.has(number)) this.replacements.set(number, { number, bytes, checksum, pieces });
    this.damaged.delete(number);
  }

  freeMemory(): void {
    this.buffers = [];
  }

  private async upload(site: SiteHandle, segment: StoredSegment, kept: Piece[]): Promise<Piece[]> {
    const name = segmentFileName(segment.number);
    if (segment.remote)
      throw new Failure('BAD_DATA', `${name} is neither on the disk nor named by the bucket's manifest`);
    const pieces = [...kept];
    for (let at = bytesIn(pieces); at < segment.bytes; at = bytesIn(pieces)) {
      const left = segment.bytes - at;
      const long = left >= SMALL_PIECE_BYTES;
      const room =
        (long && this.buffers.pop()) || Buffer.allocUnsafeSlow((long ? PIECE_BYTES : left) + 2 * ROOM_TO_ALIGN);
      const { start, bytes } = await site.readPiece(segment, at, room);
      pieces.push(await this.writer.put(room.subarray(start, start + bytes), name));
      if (long) this.buffers.push(room); // not after a failure, when a request may still be sending it
    }
    return pieces;
  }
}
