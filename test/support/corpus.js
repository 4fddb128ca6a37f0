// The real articles and their right answers, which are not part of the project.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

const folder = process.env.TIDINGS_CORPUS ?? fileURLToPath(new URL('../../../shared/data', import.meta.url));

export const needsCorpus = { skip: !existsSync(join(folder, '20news.batch.gz')) && 'TIDINGS_CORPUS has no corpus' };
export const corpusFile = (name) => readFileSync(join(folder, name));
export const expanded = (name) => gunzipSync(corpusFile(name));
