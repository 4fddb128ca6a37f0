// A standby takes the manifest, which stops the old site. The folder becomes the site when it is next opened.
import { randomUUID } from 'node:crypto';
import { Failure } from '../base/failure.js';
import { type Arrival, requireSameSeries } from './arrival.js';
import { Replaced, replaceManifest, requireConditionalWrites, withWriter } from './claim.js';
import { BucketRefusal, BucketTrouble } from './client.js';
import { type Manifest, readManifest, type WholeCopy, wholeCopyOf } from './manifest.js';

const TRIES = 20;
/** After this long, a promotion that has not been finished may have died with its machine. */
const TAKING_OVER_MS = 30_000;

const isBeingTaken = ({ takingOver, written }: Manifest): boolean =>
  takingOver === true && Math.abs(Date.now() - Date.parse(written)) < TAKING_OVER_MS;

/** Gives the old site's last manifest. That site may be writing still, and is no rival. Another standby is. */
export async function takeManifest(
  { bucket, keeper }: Pick<Arrival, 'bucket' | 'keeper'>,
  followed: WholeCopy | undefined,
  dryRun: boolean,
): Promise<Manifest> {
  const first = await wholeCopyOf(bucket, (await readManifest(bucket))?.manifest, followed);
  requireSameSeries(bucket, keeper.note, first.manifest);
  await requireConditionalWrites(bucket).catch((error) => {
    if (error.status !== 403) throw error;
    throw new BucketRefusal(`these credentials may not write to ${bucket.url}; restart the standby with ones that may`);
  });
  if (dryRun) return first.manifest;
  const writer = randomUUID();
  await keeper.amend({ writers: [...keeper.note.writers, writer] });
  for (let [now, tries] = [await readManifest(bucket), 0]; now && tries < TRIES; tries++) {
    if (keeper.note.writers.includes(now.manifest.writer)) return now.manifest;
    if (isBeingTaken(now.manifest) || now.manifest.replaced.at(-1)?.writer !== first.manifest.replaced.at(-1)?.writer)
      throw new Failure('CONFLICT', 'another standby was promoted just now; this one follows it');
    try {
      await replaceManifest(bucket, withWriter(now.manifest, writer, []), now.etag);
      return now.manifest;
    } catch (error) {
      if (!(error instanceof Replaced)) throw error;
      now = error.by;
    }
  }
  throw new BucketTrouble('the manifest keeps changing; try again');
}
