// Asks for /healthz, or uploads a new article, again and again, from a thread of its own so that the sender's work is not counted.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

const PAUSE_MS = 2;
const MOST_PROBES = 100_000;

/** With a token, each probe is an upload. */
interface Target {
  url: string;
  token?: string;
  /** In place of /healthz. */
  path?: string;
}

/** The milliseconds that each probe took while `job` ran. */
export async function probeDuring(target: Target, job: () => Promise<unknown>): Promise<number[]> {
  const worker = new Worker(new URL(import.meta.url), { workerData: target });
  try {
    await once(worker, 'message');
    await job();
    worker.postMessage('stop');
    return (await once(worker, 'message'))[0];
  } finally {
    await worker.terminate();
  }
}

if (!isMainThread && parentPort) {
  const agent = new Agent({ keepAlive: true });
  const probe = async (): Promise<number> => {
    const start = performance.now();
    const { url, token, path = '/healthz' } = workerData as Target;
    const article = `Path: a!b\nFrom: a@b\nNewsgroups: junk\nSubject: s\nMessage-ID: <${crypto.randomUUID()}@probe.example>\nDate: ${new Date().toUTCString()}\n\nx\n`;
    const call = token
      ? request(`${url}/api/v1/batches`, { agent, method: 'POST', headers: { authorization: `Bearer ${token}` } }).end(
          article,
        )
      : request(`${url}${path}`, { agent }).end();
    const [response] = await once(call, 'response');
    await once(response.resume(), 'end');
    if (response.statusCode !== 200) throw new Error(`a probe was answered ${response.statusCode}`);
    return performance.now() - start;
  };
  let stopped = false;
  parentPort.once('message', () => {
    stopped = true;
  });
  await probe();
  parentPort.postMessage('ready');
  const times: number[] = [];
  for (; !stopped && times.length < MOST_PROBES; await delay(PAUSE_MS)) times.push(await probe());
  parentPort.postMessage(times);
}
