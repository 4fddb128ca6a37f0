// Folders for work in progress, on the site's own volume. Whatever a crash leaves there goes at the next start.
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';

export function clearScratch(data: string): Promise<void> {
  return rm(join(data, 'scratch'), { recursive: true, force: true });
}

export async function withScratch<T>(data: string, work: (folder: string) => Promise<T>): Promise<T> {
  await mkdir(join(data, 'scratch'), { recursive: true });
  const folder = await mkdtemp(join(data, 'scratch', 'work-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
