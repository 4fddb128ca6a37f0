// A standby takes the manifest, which stops the old site. The folder becomes the site when it is next opened.
import { randomUUID } from 'node:crypto';
import { Failure } from '../base/failure.js';
import { type Arrival, requireSameSeries } from './arrival.js';
import { Replaced, replaceManifest, requireConditionalWrites, withWriter } from './claim.js';
import { BucketTrouble } from './client.js';
import { type Manifest, readManifest, type WholeCopy, wholeCopyOf } from './manifest.js';

const TRIES = 20;

/** Gives the old site's last manifest. That site may be writing still, and is no rival. Another standby is. */
export async function takeManifest(
  { bucket, keeper }: Pick<Arrival, 'bucket' | 'keeper'>,
  followed: WholeCopy | undefined,
  dryRun: boolean,
): Promise<Manifest> {
  const first = await wholeCopyOf(bucket, (await readManifest(bucket))?.manifest, followed);
  requireSameSeries(bucket, keeper.note, first.manifest);
  await requireConditionalWrites(bucket);
  if (dryRun) return first.manifest;
  const writer = randomUUID();
  await keeper.amend({ writers: [...keeper.note.writers, writer] });
  for (let [now, tries] = [await readManifest(bucket), 0]; now && tries < TRIES; tries++) {
    if (keeper.note.writers.includes(now.manifest.writer)) return now.manifest;
    if (now.manifest.replaced.at(-1)?.writer !== first.manifest.replaced.at(-1)?.writer)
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
