// Before a store is opened: what this folder is to the bucket. A standby gets its files here, and a promotion ends here.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Failure, failureCodeOf } from '../base/failure.js';
import type { Logger } from '../base/logger.js';
import { counted } from '../base/plain-text.js';
import { SerialQueue } from '../base/serial-queue.js';
import { addon } from '../core/addon.js';
import { hasDatabase, hasStore } from '../upkeep/pairing.js';
import { mayHaveBeenReplaced, requireNoObjects } from './claim.js';
import { type Bucket, BucketRefusal, BucketTrouble } from './client.js';
import { mayWrite } from './continuity.js';
import { type Manifest, readManifest, wholeCopyOf } from './manifest.js';
import {
  type BucketSettings,
  countRemoteSegments,
  forgetReservedNumbers,
  type Note,
  readNote,
  writeNote,
} from './note.js';
import type { Standby } from './standby.js';
import type { NoteKeeper } from './writer.js';

/** For a folder that can do without the bucket for a while. */
const SHORT_WAIT_MS = 5000;
/** A standby may be started together with its site. */
const FIRST_COPY_WAIT_MS = 60_000;

export class FolderNote implements NoteKeeper {
  note: Note;
  /** The folder has not used a bucket before. */
  readonly isNew: boolean;
  /** The bucket that it last used. */
  readonly earlierUrl: string | undefined;
  private readonly queue = new SerialQueue();

  constructor(
    readonly folder: string,
    settings: BucketSettings,
    standby: boolean,
  ) {
    const saved = readNote(folder);
    const occupied = saved ? saved.role !== 'standby' && !saved.promoted : hasStore(folder) || hasDatabase(folder);
    if (standby && occupied)
      throw new Failure(
        'BAD_REQUEST',
        `${folder} holds a site, which a standby would overwrite; give it an empty folder`,
      );
    this.isNew = !saved;
    this.earlierUrl = saved?.settings.objectStore;
    this.note = {
      role: standby ? 'standby' : 'site',
      series: standby ? '' : randomUUID(),
      writers: [],
      ...saved,
      settings,
    };
  }

  amend(changes: Partial<Note>): Promise<void> {
    return this.queue.run(async () => {
      await writeNote(this.folder, { ...this.note, ...changes });
      this.note = { ...this.note, ...changes };
    });
  }
}

export interface Arrival {
  folder: string;
  bucket: Bucket;
  keeper: FolderNote;
  /** A server that was told of its bucket. A refusal stops its start. */
  strict: boolean;
  serving: boolean;
  logger: Logger;
}

export function requireSameSeries(bucket: Bucket, { series }: Note, manifest: Manifest): void {
  if (series === '' || manifest.series === series) return;
  throw new BucketRefusal(
    `${bucket.url} belongs to another site, ${manifest.site}, or has a copy that this one has left; use another prefix, or take that site over with "tidings restore" or as a standby`,
  );
}

export function replacedBy(manifest: Manifest, { writers }: Note): Partial<Note> {
  const own = manifest.replaced.findLast(({ writer }) => writers.includes(writer));
  return { role: 'replaced', onlyHereFrom: own?.nextSequence ?? 1 };
}

function tolerate(error: unknown, { strict }: Arrival): BucketTrouble {
  if (!(error instanceof BucketTrouble) || (strict && error instanceof BucketRefusal)) throw error;
  return error;
}

/** Gives the trouble that kept it from looking, or whether the bucket is empty. */
export async function arriveAsSite(arrival: Arrival): Promise<BucketTrouble | { empty: boolean }> {
  const { folder, bucket, keeper } = arrival;
  const { note, isNew, earlierUrl } = keeper;
  const mustKnow = isNew || (note.role === 'restored' && arrival.serving);
  try {
    const manifest = (await readManifest(bucket, undefined, mustKnow ? undefined : SHORT_WAIT_MS))?.manifest;
    if (!manifest) {
      const remote = countRemoteSegments(folder);
      if (remote > 0)
        throw new BucketRefusal(
          `${bucket.url} has no site, and ${folder} has left ${counted(remote, 'segment')} in ${earlierUrl}; check the name and the endpoint`,
        );
      // A new copy would leave the standbys behind, and there is no way back to the old one.
      if (note.role === 'site' && note.writers.length > 0 && earlierUrl !== bucket.url)
        throw new BucketRefusal(
          `${bucket.url} has no site, and ${folder} is copied to ${earlierUrl}; check the name. To begin a new copy, first start once with --object-store off`,
        );
      await requireNoObjects(bucket);
      if (!isNew) keeper.note = { ...note, series: randomUUID(), writers: [] };
      return { empty: true };
    }
    requireSameSeries(bucket, note, manifest);
    if (await mayWrite(bucket, folder, note, manifest)) return { empty: false };
    if (note.role === 'restored')
      throw new BucketRefusal(
        `${manifest.site} has written to ${bucket.url} since this folder was restored; stop it and restore again, or use a standby and "tidings promote"`,
      );
    if (!mayHaveBeenReplaced(manifest, note.writers))
      throw new Failure(
        'BAD_DATA',
        `${bucket.url} has more of the site than ${folder} does, which is an older copy or is damaged; run "tidings restore ${bucket.url}" into a new folder`,
      );
    await keeper.amend(replacedBy(manifest, note));
    return { empty: false };
  } catch (error) {
    if (mustKnow) throw error;
    return tolerate(error, arrival);
  }
}

/** Gives the trouble that kept it from catching up, if it has enough to go on with. */
export async function arriveAsStandby(arrival: Arrival, standby: Standby): Promise<BucketTrouble | undefined> {
  const { folder, bucket, keeper, serving, logger } = arrival;
  const hasFiles = keeper.note.whole === true;
  for (let [tries, start] = [0, performance.now()]; ; tries++) {
    try {
      const asked = performance.now();
      const manifest = (await readManifest(bucket, undefined, hasFiles ? SHORT_WAIT_MS : undefined))?.manifest;
      if (manifest) requireSameSeries(bucket, keeper.note, manifest);
      const first = await wholeCopyOf(bucket, manifest);
      await keeper.amend({ series: first.manifest.series });
      const copy = await standby.unpack(first);
      await standby.caughtUp(asked);
      if (!keeper.note.writers.includes(copy.manifest.writer)) return undefined;
      await addon.skipNumbers(join(folder, 'store'), copy.state.reservedNumbers);
      await forgetReservedNumbers(folder);
      await keeper.amend({ role: 'site', promoted: true, whole: undefined, caughtUpAt: undefined });
      return undefined;
    } catch (thrown) {
      // The addon reads the bucket too, and passes on only the message.
      const ofAddon = !(thrown instanceof BucketTrouble) && failureCodeOf(thrown) === 'TRY_LATER';
      const error = ofAddon ? new BucketTrouble((thrown as Error).message) : thrown;
      if (keeper.note.whole) return tolerate(error, arrival);
      const mayPass = error instanceof BucketTrouble && !(error instanceof BucketRefusal);
      if (!mayPass || !serving || performance.now() - start > FIRST_COPY_WAIT_MS) throw error;
      if (tries === 0) logger.warn({ cause: error.message }, 'the standby is waiting for the bucket');
      await delay(500);
    }
  }
}
