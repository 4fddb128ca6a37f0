// The S3 store that the jobs on buckets share, and the servers that use it.
import { randomUUID } from 'node:crypto';
import { say } from '../server/cli/output.js';
import type { ObjectStoreState } from '../server/schema/object-store.js';
import type { Status } from '../server/schema/site.js';
import { S3Peer, s3Environment } from './s3.js';
import { TidingsServer } from './tidings-server.js';

export interface Store {
  port: number;
  pid: number;
}

export async function withStore(scratch: string, work: (store: Store) => Promise<void>): Promise<void> {
  if (!S3Peer.installed)
    return say('The object store is left out: SeaweedFS is not installed; run "sudo bench/s3-peer install"');
  const peer = await S3Peer.launch(scratch);
  try {
    await work({ port: peer.port, pid: await peer.ready });
  } finally {
    await peer.stop();
  }
}

/** The variables for a site with an empty prefix of its own. */
export const newBucket = (store: Store, prefix: string = randomUUID()): Record<string, string> =>
  s3Environment(store.port, prefix);

/** Unlike `withTidings`, it changes nothing in the site. */
export async function withServer(
  folder: string,
  flags: string[],
  env: NodeJS.ProcessEnv,
  work: (server: TidingsServer) => Promise<void>,
): Promise<void> {
  const server = await TidingsServer.start(folder, flags, env);
  await work(server).finally(() => server.stop());
}

export const articlesOn = async (server: TidingsServer): Promise<number> =>
  (await server.call<Status>('GET', '/status')).articles;

export async function bucketStateOf(server: TidingsServer): Promise<ObjectStoreState> {
  const { objectStore } = await server.call<Status>('GET', '/status');
  if (!objectStore) throw new Error('the site has no object store');
  if (objectStore.error) throw new Error(objectStore.error);
  return objectStore;
}

export async function requestsOf(server: TidingsServer): Promise<number> {
  const { requests } = await bucketStateOf(server);
  return requests.get + requests.put + requests.list + requests.delete;
}
