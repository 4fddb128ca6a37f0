// Becoming the bucket's one writer. The manifest is replaced only on condition that it is still the one that was read.
import { randomUUID } from 'node:crypto';
import { type Bucket, BucketRefusal, BucketTrouble } from './client.js';
import { encodeManifest, MANIFEST_KEY, type Manifest, readManifest, type Tagged } from './manifest.js';

export const OBJECTS = 'objects/';
const REPLACED_KEPT = 20;

/** The term of the writer that made an object. Undefined for a key that is none of ours. */
export function termOf(key: string): number | undefined {
  const term = /^objects\/(\d+)-[\da-f]{8}-\d+-[\w.-]+$/.exec(key)?.[1];
  return term === undefined ? undefined : Number(term);
}

export function keyOf({ term, writer }: Pick<Manifest, 'term' | 'writer'>, serial: number, label: string): string {
  return `${OBJECTS}${term}-${writer.slice(0, 8)}-${serial}-${label}`;
}

/** Another writer has the manifest. */
export class Replaced extends BucketTrouble {
  constructor(readonly by: Tagged) {
    super('another machine has taken the site over');
  }
}

async function obeysConditions(bucket: Bucket): Promise<boolean> {
  const key = keyOf({ term: 0, writer: randomUUID() }, 0, 'probe');
  const isStored = (etag: string | null): Promise<boolean> =>
    bucket.put(key, Buffer.from(randomUUID()), undefined, { etag }).then(
      () => true,
      (error) => (error.status === 412 ? false : error.status === 501 || Promise.reject(error)),
    );
  await bucket.put(key, Buffer.from(randomUUID()));
  const ignored = (await isStored(null)) || (await isStored(`"${'0'.repeat(32)}"`));
  await bucket.delete(key).catch(() => {}); // or a sweep does
  return !ignored;
}

/** Some stores take the conditions and ignore them. Two sites could then write at once, and give the same numbers. */
export async function requireConditionalWrites(bucket: Bucket): Promise<void> {
  // A running site's sweep may have taken the first probe away.
  if ((await obeysConditions(bucket)) || (await obeysConditions(bucket))) return;
  throw new BucketRefusal(
    `the object store of ${bucket.url} ignores conditional writes (If-Match and If-None-Match), so two sites could write at once; use one that obeys them`,
  );
}

/** Objects without a manifest may be all that is left of a site, and a new site would sweep them away. */
export async function requireNoObjects(bucket: Bucket): Promise<void> {
  for await (const { key } of bucket.list(OBJECTS)) {
    if (termOf(key))
      throw new BucketRefusal(
        `${bucket.url} has a site's objects, but no ${MANIFEST_KEY}; put that back, or use another prefix`,
      );
  }
}

/**
 * Whatever the answer to a write, it may have been stored, so a failure is followed by a look. Amazon answers 412 if
 * the condition does not hold, 409 while another write is under way, and 404 if the manifest has gone.
 */
export async function replaceManifest(bucket: Bucket, manifest: Manifest, etag: string | null): Promise<Tagged> {
  try {
    return { manifest, etag: await bucket.put(MANIFEST_KEY, encodeManifest(manifest), undefined, { etag }) };
  } catch (error) {
    if (!(error instanceof BucketTrouble) || ![404, 409, 412].includes(error.status ?? 0)) throw error;
    const now = await readManifest(bucket);
    if (!now && etag !== null) throw new BucketTrouble(`${bucket.url}/${MANIFEST_KEY} has been deleted`);
    if (!now || now.etag === etag) throw error;
    if (now.manifest.writer === manifest.writer && now.manifest.generation === manifest.generation) return now;
    throw new Replaced(now);
  }
}

/** `own` are the writers that this folder has been. */
export function withWriter(manifest: Manifest, writer: string, own: string[]): Manifest {
  const { term, generation, state, replaced } = manifest;
  const ousted = own.includes(manifest.writer)
    ? []
    : [{ writer: manifest.writer, nextSequence: state?.nextSequence ?? 1 }];
  return {
    ...{ ...manifest, writer, term: term + 1, generation: generation + 1, written: new Date().toISOString() },
    replaced: [...replaced, ...ousted].slice(-REPLACED_KEPT),
    ...(ousted.length > 0 && { takingOver: true }),
  };
}

/** If not, the manifest was written by a folder with these writers, or by a copy of one. */
export function mayHaveBeenReplaced({ writer, replaced }: Manifest, own: string[]): boolean {
  if (own.includes(writer)) return false;
  return replaced.length === REPLACED_KEPT || replaced.some((one) => own.includes(one.writer));
}

export function firstManifest(series: string, site: string, writer: string): Manifest {
  const written = new Date().toISOString();
  return { format: 1, series, site, writer, term: 1, generation: 1, written, replaced: [], contents: [] };
}
