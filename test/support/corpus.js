// The real articles and their right answers, which are not part of the project.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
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

/** Undefined unless TIDINGS_CORPUS is set. Throws if that names a folder that lacks any of it. */
export function corpusFolder() {
  const named = process.env.TIDINGS_CORPUS;
  if (!named) return undefined;
  const folder = resolve(named);
  const lacking = FILES.filter((name) => !existsSync(join(folder, name)));
  if (lacking.length > 0) throw new Error(`TIDINGS_CORPUS names ${folder}, which lacks ${lacking.join(', ')}`);
  return folder;
}

export const corpusFile = (name) => readFileSync(join(corpusFolder(), name));
export const expanded = (name) => gunzipSync(corpusFile(name));
