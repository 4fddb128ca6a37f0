// The file that makes a folder a backup. It is replaced last, so the folder always holds one whole backup.
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { syncFolder } from '../base/data-folder.js';
import { Failure } from '../base/failure.js';
import type { BackupPoint } from '../schema/upkeep.js';

export const MANIFEST = 'backup.json';

export interface Piece {
  bytes: number;
  sha256: string;
}

export interface KeptFile {
  /** In the data folder. */
  path: string;
  /** In the backup's folder `files`. */
  name: string;
  /** One for each backup that added to it. */
  pieces: Piece[];
}

export interface Manifest extends BackupPoint {
  format: 1;
  store: string;
  files: KeptFile[];
}

export function lengthOf(file: KeptFile): number {
  return file.pieces.reduce((sum, piece) => sum + piece.bytes, 0);
}

/** Undefined if there is none. */
export async function readManifest(folder: string): Promise<Manifest | undefined> {
  const path = join(folder, MANIFEST);
  const text = await readFile(path, 'utf8').catch((error) =>
    error.code === 'ENOENT' ? undefined : Promise.reject(error),
  );
  if (text === undefined) return undefined;
  const fits = ({ path: inSite, name, pieces }: KeptFile): boolean =>
    /^(state\.db|store\/(identity|checkpoint|inn-history|history\/\d+|log\/\d+\.log))$/.test(inSite) &&
    /^\w[\w.-]*$/.test(name) &&
    Array.isArray(pieces);
  let manifest: Manifest;
  try {
    manifest = JSON.parse(text);
    if (manifest.format <= 1 && !manifest.files.every(fits)) throw new Error('it names a file that no backup has');
  } catch (error) {
    throw new Failure('BAD_DATA', `${path} is damaged: ${(error as Error).message}`);
  }
  if (manifest.format === 1) return manifest;
  throw new Failure(
    'BAD_DATA',
    `${path} has format version ${manifest.format}, and this Tidings reads up to 1; run the later release that wrote it`,
  );
}

export async function writeManifest(folder: string, manifest: Manifest): Promise<void> {
  await writeFile(join(folder, `${MANIFEST}.new`), `${JSON.stringify(manifest, null, 1)}\n`, { flush: true });
  await rename(join(folder, `${MANIFEST}.new`), join(folder, MANIFEST));
  await syncFolder(folder);
}
