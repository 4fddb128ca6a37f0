// What each of the index's two threads runs: it makes its one object, and answers calls to it in turn.
import { setPriority } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { SerialQueue } from '../base/serial-queue.js';
import { IndexReader } from './index-reader.js';
import type { Call, Reply, Role } from './index-thread.js';
import { IndexWriter } from './index-writer.js';

const { role, path }: { role: Role; path: string } = workerData;
const queue = new SerialQueue();
let target: object | undefined;

// Only on Linux has a thread a priority of its own.
if (role === 'writer' && process.platform === 'linux') {
  try {
    setPriority(10);
  } catch {} // the whole server runs at a lower one already
}

async function answer({ id, name, args }: Call): Promise<Reply> {
  try {
    target ??= role === 'writer' ? new IndexWriter(path) : new IndexReader(path);
    return { id, result: await Reflect.apply(Reflect.get(target, name), target, args) };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    return { id, error: { message, code } };
  }
}

parentPort?.on('message', (call: Call) => queue.run(async () => parentPort?.postMessage(await answer(call))));
