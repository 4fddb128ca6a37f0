// Backs the live site up. A snapshot of hard links holds the files still while they are copied, so nothing else waits.
import { existsSync } from 'node:fs';
import { mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { nextTime } from '../base/calendar.js';
import { syncFolder } from '../base/data-folder.js';
import { Failure } from '../base/failure.js';
import { withScratch } from '../base/scratch-folder.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Changes } from '../changes/changes.js';
import type { Settings } from '../config/settings.js';
import { addon } from '../core/addon.js';
import type { Core } from '../core/core.js';
import { tryLock } from '../core/core.js';
import { policyFiles } from '../schema/names.js';
import type { BackupReport, BackupState } from '../schema/upkeep.js';
import type { Database } from '../state/database.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { Revisions } from '../state/revisions.js';
import type { Runs } from '../state/runs.js';
import { copyRange } from './copy.js';
import { type KeptFile, lengthOf, MANIFEST, type Manifest, readManifest, writeManifest } from './manifest.js';
import { type LogFile, requireNoShrinking, requireSoundReplacements, wholeSegmentsOf } from './whole-log.js';

// A sealed file's head has its checksum and length.
async function headOf(path: string): Promise<string> {
  const file = await open(path, 'r');
  const { buffer } = await file.read(Buffer.alloc(12), 0, 12, 12).finally(() => file.close());
  return buffer.toString('hex');
}

async function requireUsable(folder: string, earlier: Manifest | undefined, store: string): Promise<void> {
  if (earlier && earlier.store !== store)
    throw new Failure(
      'BAD_REQUEST',
      `${folder} holds the backup of another site, ${earlier.site}; name another folder`,
    );
  const others = (await readdir(folder)).filter(
    (name) => !['lock', 'files', 'lost+found', `${MANIFEST}.new`].includes(name),
  );
  if (!earlier && others.length > 0) throw new Failure('BAD_REQUEST', `${folder} is neither empty nor a backup`);
}

interface BackupsParts {
  settings: Settings;
  core: Core;
  database: Database;
  stored: KeyValueStore;
  revisions: Revisions;
  runs: Runs;
  changes: Changes;
}

export class Backups {
  private readonly queue = new SerialQueue();
  private readonly stopping = new AbortController();

  constructor(private readonly parts: BackupsParts) {}

  get busy(): boolean {
    return this.queue.busy;
  }

  state(): BackupState {
    const { stored, settings } = this.parts;
    const next = settings.backupFolder ? nextTime(settings.backupSchedule, settings.timeZone) : undefined;
    const [folder, latest] = [settings.backupFolder, stored.get('lastBackup')];
    const last =
      (folder ? [latest, stored.get('lastOwnBackup')].find((one) => one?.folder === folder) : latest) ?? null;
    const elsewhere = latest === last ? undefined : latest;
    const error = stored.get('backupError') ?? null;
    return { folder, running: this.busy, next: next?.toISOString() ?? null, last, elsewhere, error };
  }

  run(folder: string): Promise<BackupReport> {
    const { stored, settings } = this.parts;
    return this.queue.run(async () => {
      try {
        const report = await this.withLock(folder, () =>
          withScratch(settings.data, (scratch) => this.copy(scratch, folder)),
        );
        const own = folder === settings.backupFolder ? report : this.state().last;
        if (own) stored.set('lastOwnBackup', own);
        stored.set('lastBackup', report);
        if (folder === settings.backupFolder) stored.set('backupError', null);
        return report;
      } catch (error) {
        const { syscall, message } = error as NodeJS.ErrnoException;
        if (folder === settings.backupFolder && !this.stopping.signal.aborted) stored.set('backupError', message);
        throw syscall ? new Failure('TRY_LATER', `the backup failed: ${message}`) : error;
      }
    });
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.queue.idle();
  }

  private async withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const unlock = tryLock(join(folder, 'lock'));
    if (!unlock) throw new Failure('TRY_LATER', `another backup or a restore is using ${folder}`);
    return work().finally(unlock);
  }

  private async copy(scratch: string, folder: string): Promise<BackupReport> {
    const { core, database, changes, revisions, settings } = this.parts;
    const { snapshot, point } = await changes.without(async () => {
      const taken = new Date().toISOString();
      this.parts.runs.flush();
      // The database goes first: its pull marks and positions may be behind the store's articles, but never ahead.
      await database.backup(join(scratch, 'state.db'));
      const snapshot = await core.ask('snapshot', join(scratch, 'store'));
      const position = { segment: snapshot.segment, offset: snapshot.offset };
      const inForce = Object.fromEntries(policyFiles.map((file) => [file, revisions.latest(file)]));
      return { snapshot, point: { taken, site: settings.site, position, revisions: inForce } };
    });
    const { store } = snapshot;
    const earlier = await readManifest(folder);
    await requireUsable(folder, earlier, store);
    const logs = await wholeSegmentsOf(snapshot, scratch);
    if (earlier) {
      requireNoShrinking(earlier, snapshot, logs);
      await requireSoundReplacements(earlier, snapshot, logs, scratch, this.stopping.signal);
    }
    await mkdir(join(folder, 'files'), { recursive: true });

    const inside = async (part: string): Promise<string[]> =>
      (await readdir(join(scratch, part))).sort().map((name) => `${part}/${name}`);
    const had = new Map(earlier?.files.map((file) => [file.name, file]));
    const files: KeptFile[] = [];
    let copiedBytes = 0;
    for (const path of [
      ...logs.keys(),
      ...(await inside('store/history')),
      ...(existsSync(join(scratch, 'store/inn-history')) ? ['store/inn-history'] : []),
      'store/checkpoint',
      'store/identity',
      'state.db',
    ]) {
      const source = join(scratch, path);
      // Any file of the store but a segment is told by its head.
      const { name, bytes, remote }: LogFile = logs.get(path) ?? {
        name: `${path === 'state.db' ? Date.now() : await headOf(source)}-${basename(path)}`,
        bytes: (await stat(source)).size,
      };
      const [before, target] = [had.get(name), join(folder, 'files', name)];
      const intact =
        before && lengthOf(before) <= Math.min(bytes, (await stat(target).catch(() => undefined))?.size ?? -1);
      const file = { path, name, pieces: intact ? [...before.pieces] : [] };
      const start = lengthOf(file);
      if (start < bytes || !intact) {
        if (remote) await addon.fetchSegment(join(scratch, 'store'), remote);
        file.pieces.push(await copyRange(source, target, start, bytes - start, this.stopping.signal));
        if (remote) await rm(source);
      }
      copiedBytes += bytes - start;
      files.push(file);
    }
    await syncFolder(join(folder, 'files'));
    await writeManifest(folder, { format: 1, store, ...point, files });
    const named = new Set(files.map((file) => file.name));
    for (const name of await readdir(join(folder, 'files')))
      if (!named.has(name)) await rm(join(folder, 'files', name));
    return { ...point, folder, bytes: files.reduce((sum, file) => sum + lengthOf(file), 0), copiedBytes };
  }
}
