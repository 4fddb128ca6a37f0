// Lets a check or a repair of a closed folder read its remote segments. An object that the bucket has lost is read as
// zeros, so that it counts as damage and a repair can give its articles up. To anything else it is "try later".
import type { CheckReport } from '../schema/upkeep.js';
import { piecesIn, readContents, readManifest } from './manifest.js';
import type { Note } from './note.js';
import { withBucket } from './remote-reads.js';

/** `found` is there after a repair. */
type Report = CheckReport & { found?: CheckReport['flaws'] };

export function checkWithBucket(note: Note, check: () => Promise<Report>): Promise<Report> {
  return withBucket(note.settings, async (bucket, reads) => {
    const manifest = (await readManifest(bucket))?.manifest;
    // Any other writer may have deleted the object on purpose.
    const ours = manifest && note.writers.includes(manifest.writer);
    const named = new Set(ours ? piecesIn(manifest, await readContents(bucket, manifest)).map(({ key }) => key) : []);
    const lost = new Set<string>();
    reads.givesUp = (key) => {
      if (named.has(key)) lost.add(key);
      return named.has(key);
    };
    const report = await check();
    const flaws = [...lost].map((key) => ({ file: `${bucket.url}/${key}`, cause: 'it is missing', id: '' }));
    (report.found ?? report.flaws).unshift(...flaws);
    return report;
  });
}
