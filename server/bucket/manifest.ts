// What a bucket holds. The manifest names one whole state of the site, and is the only object that is ever replaced.
// What changes seldom is in a second object, the contents, so that the manifest stays small.
import { promisify } from 'node:util';
import { crc32, gunzip, gzip } from 'node:zlib';
import { Failure } from '../base/failure.js';
import type { LogPosition, SegmentVersion } from '../core/copy-queries.js';
import { type Bucket, BucketRefusal, BucketTrouble } from './client.js';
import { type Piece, readPiece } from './pieces.js';

export const MANIFEST_KEY = 'manifest.json';

export interface SegmentCopy extends SegmentVersion {
  pieces: Piece[];
}

export interface FileCopy {
  /** Within the store. */
  path: string;
  sha256: string;
  /** Tells the writer that its file is still the one that it hashed. */
  stamp: string;
  pieces: Piece[];
}

export interface CheckpointCopy {
  position: LogPosition;
  files: FileCopy[];
}

export interface Contents {
  checkpoint?: CheckpointCopy;
  /** All but the newest, in order. */
  segments: SegmentCopy[];
  /** Uploaded for a state that is yet to come, so that a long upload outlasts a restart. */
  ahead: SegmentCopy[];
  /** Those are of use only to the store with this epoch, since any other has another log there. */
  aheadOf?: string;
}

export interface DatabaseCopy {
  bytes: number;
  /** Oldest first. Each has blocks that replace those of the ones before. */
  layers: Piece[][];
}

export interface State {
  taken: string;
  /** Changes whenever the store is opened, since recovery and repair change what no record says. */
  opening: string;
  position: LogPosition;
  nextSequence: number;
  /** No group has given a number that is more than this above its high mark at the position. */
  reservedNumbers: number;
  /** The segment that the position is in. */
  newest: Piece[];
  database: DatabaseCopy;
}

export interface Manifest {
  format: 1;
  /** Made when the bucket is first written. It outlasts promotions and restores. */
  series: string;
  site: string;
  /** Each start of the site is another writer, with the next term. */
  writer: string;
  term: number;
  generation: number;
  written: string;
  /** The latest writers that were replaced, each with the first of its articles that the bucket did not have. */
  replaced: { writer: string; nextSequence: number }[];
  /** The writer has replaced another, and has yet to write a state of its own. */
  takingOver?: boolean;
  contents: Piece[];
  /** Missing until the first copy is whole. */
  state?: State;
}

export interface Tagged {
  manifest: Manifest;
  etag: string;
}

export function encodeManifest(manifest: Manifest): Buffer {
  return Buffer.from(`${JSON.stringify({ ...manifest, checksum: crc32(JSON.stringify(manifest)) })}\n`);
}

function decodeManifest(body: Buffer, url: string): Manifest | undefined {
  let read: Manifest & { checksum?: number };
  try {
    read = { ...JSON.parse(body.toString()) };
  } catch {
    return undefined;
  }
  const { checksum, ...manifest } = read;
  if (checksum !== crc32(JSON.stringify(manifest))) return undefined;
  if (manifest.format === 1) return manifest;
  throw new BucketRefusal(
    `${url} has format version ${manifest.format}, and this Tidings reads up to 1; run the later release that wrote it`,
  );
}

/** Undefined if there is none. While it is the `known` one, its bytes are not fetched. */
export async function readManifest(bucket: Bucket, known?: Tagged, withinMs?: number): Promise<Tagged | undefined> {
  for (let tries = 0; tries < 3; tries++) {
    try {
      const { body, etag } = await bucket.read(MANIFEST_KEY, { IfNoneMatch: known?.etag, withinMs });
      const manifest = decodeManifest(body, bucket.url);
      if (manifest) return { manifest, etag };
    } catch (error) {
      if (!(error instanceof BucketTrouble) || error instanceof BucketRefusal) throw error;
      if (error.status === 304) return known;
      if (error.status === 404) return undefined;
      throw error;
    }
  }
  throw new BucketRefusal(`${bucket.url}/${MANIFEST_KEY} is damaged, or was not written by Tidings`);
}

export async function encodeContents(contents: Contents): Promise<Buffer> {
  return promisify(gzip)(JSON.stringify(contents), { level: 1 });
}

export async function readContents(bucket: Bucket, manifest: Manifest): Promise<Contents> {
  if (manifest.contents.length === 0) return { segments: [], ahead: [] };
  const pieces = await Promise.all(manifest.contents.map((piece) => readPiece(bucket, piece)));
  const contents: Contents = JSON.parse((await promisify(gunzip)(Buffer.concat(pieces))).toString());
  const usual = ({ path }: FileCopy): boolean => /^(identity|checkpoint|inn-history|history\/\d+)$/.test(path);
  if (
    !(contents.checkpoint?.files ?? []).every(usual) ||
    !contents.segments.every((one) => Number.isInteger(one.number))
  )
    throw new Failure('BAD_DATA', `${bucket.url} names a file that no site has`);
  return contents;
}

export interface WholeCopy {
  manifest: Manifest;
  state: State;
  contents: Contents & { checkpoint: CheckpointCopy };
}

/** The contents of `earlier` are used again if they are the same object. */
export async function wholeCopyOf(
  bucket: Bucket,
  manifest: Manifest | undefined,
  earlier?: WholeCopy,
): Promise<WholeCopy> {
  if (!manifest) throw new BucketTrouble(`no site has been copied to ${bucket.url}`);
  const same = earlier && earlier.manifest.contents[0]?.key === manifest.contents[0]?.key;
  const { checkpoint, ...rest } = same ? earlier.contents : await readContents(bucket, manifest);
  if (!manifest.state || !checkpoint) throw new BucketTrouble(`the first copy to ${bucket.url} is not finished yet`);
  return { manifest, state: manifest.state, contents: { ...rest, checkpoint } };
}

export function piecesIn({ contents: own, state }: Manifest, { checkpoint, segments, ahead }: Contents): Piece[] {
  const files = [...(checkpoint?.files ?? []), ...segments, ...ahead];
  return [own, state?.newest ?? [], ...(state?.database.layers ?? []), ...files.map((file) => file.pieces)].flat();
}

export function isSameFile(a: SegmentVersion, b: SegmentVersion | undefined): boolean {
  return a.checksum === b?.checksum && a.bytes === b?.bytes;
}
