// The addon's calls for a site that is copied to a bucket, or follows one. native/addon/site_copy.cc is the other side.

export interface LogPosition {
  segment: number;
  offset: number;
}

/** One file of a segment. Only a compressed one has a `checksum`. */
export interface SegmentVersion {
  number: number;
  bytes: number;
  checksum?: number;
}

export interface StoredSegment extends SegmentVersion {
  /** Only a stub is on the disk. */
  remote?: boolean;
}

export interface RemoteCopy extends SegmentVersion {
  pieces: { key: string; bytes: number }[];
}

export interface LogCut {
  position: LogPosition;
  nextSequence: number;
  sysRevision: number;
  activeRevision: number;
  /** In order. The last one ends at the position. */
  segments: StoredSegment[];
}

export interface CopyOutlook {
  end: LogPosition;
  /** These two rise when files are removed or replaced. They start again when the store is opened. */
  segmentsEdition: number;
  checkpointEdition: number;
  localBytes: number;
  /** Since the last call, an article has waited for numbers or for room. */
  awaited: boolean;
}

export interface CopyQueries {
  /** A durable place in the log. It proposes the numbers to reserve, which may be given after `confirmCut`. */
  cutLog(): LogCut;
  confirmCut(): void;
  copyStatus(): { numbersLeft: number; epoch: string; segments: StoredSegment[] };
  /** Of the live articles from that sequence number on. */
  countFrom(sequence: number): number;
  linkCheckpoint(folder: string): LogPosition;
  /** Says where in `room` the bytes are. `room` must be 12 KiB longer than the most that is wanted. */
  readPiece(segment: SegmentVersion, from: number, room: Buffer): { start: number; bytes: number };
  /** Begins a new segment if the newest has that many bytes. */
  finishSegmentOver(bytes: number): void;
  /** These two give false if the segment is no longer that file. */
  leaveToBucket(copy: RemoteCopy): boolean;
  takeBack(segment: SegmentVersion, path: string): boolean;
  /** These three are for a standby. */
  applyUpTo(position: LogPosition): void;
  replaceByStub(copy: RemoteCopy): void;
  removeSegment(number: number): void;
}

export interface CopyCalls {
  copyOutlook(): CopyOutlook;
  /** What segments take of the disk. */
  localBytes(): number;
  /** While it is, nothing waits for the copy. */
  setCopyFailing(failing: boolean): void;
  refuseChanges(cause: string): void;
}

export interface ObjectChannelHandle {
  /** `failure` is empty if the bytes came. */
  answer(read: number, bytes: Buffer, failure: string): void;
  close(): void;
}

/** Each `folder` is of a store that need not be open. */
export interface CopyFunctions {
  /** Every store of the process reads its remote segments through the latest channel. */
  /** Of an HTTP body. It is empty afterwards. */
  freeChunk(chunk: Buffer): void;
  openObjectChannel(onRead: (read: number, key: string, offset: number, bytes: number) => void): ObjectChannelHandle;
  listSegments(folder: string): Promise<{ segments: (StoredSegment & { firstKey: string })[] }>;
  writeStub(folder: string, copy: RemoteCopy): Promise<void>;
  /** Puts a remote segment's verified file beside its stub. */
  fetchSegment(folder: string, number: number): Promise<void>;
  beginEpoch(folder: string): Promise<void>;
  skipNumbers(folder: string, count: number): Promise<void>;
}

export function segmentFileName(number: number, suffix: 'log' | 'remote' = 'log'): string {
  return `${`${number}`.padStart(10, '0')}.${suffix}`;
}
