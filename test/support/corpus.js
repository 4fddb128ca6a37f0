// The real articles and their right answers, which are not part of the project.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

const FILES = [
  '20news.batch.gz',
  'isc.active.gz',
  'isc.newsgroups.gz',
  'ngmatch.tsv',
  'site/active',
  'site/sys',
  'site/explist',
  'site/expected.tsv.gz',
];

/** Undefined if there is no corpus. Throws if TIDINGS_CORPUS names a folder that lacks any of it. */
export function corpusFolder() {
  const named = process.env.TIDINGS_CORPUS;
  if (named === '') return undefined;
  const folder = resolve(named ?? fileURLToPath(new URL('../../../shared/data', import.meta.url)));
  const lacking = FILES.filter((name) => !existsSync(join(folder, name)));
  if (named && lacking.length > 0) throw new Error(`TIDINGS_CORPUS names ${folder}, which lacks ${lacking.join(', ')}`);
  return lacking.length === 0 ? folder : undefined;
}

export const corpusFile = (name) => readFileSync(join(corpusFolder(), name));
export const expanded = (name) => gunzipSync(corpusFile(name));
