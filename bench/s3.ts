// SeaweedFS as a throw-away S3 store on loopback, through the s3-peer script.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { S3Client } from '@aws-sdk/client-s3';

const SCRIPT = fileURLToPath(new URL('../../bench/s3-peer', import.meta.url));
const PORTS_TAKEN = 8;
const REGION = 'us-east-1';
const KEYS = { accessKeyId: 'tidings', secretAccessKey: 'tidings-secret' };

export const BUCKET = 'news';

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true'; // the version is pinned

/** The variables that make a server use the store at this port, and look nowhere else for keys. */
export const s3Environment = (port: number, prefix: string): Record<string, string> => ({
  TIDINGS_OBJECT_STORE: `s3://${BUCKET}/${prefix}`,
  TIDINGS_OBJECT_STORE_ENDPOINT: `http://127.0.0.1:${port}`,
  AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
  AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
  AWS_SESSION_TOKEN: '',
  AWS_PROFILE: '',
  AWS_REGION: REGION,
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
});

export const s3Client = (port: number): S3Client =>
  new S3Client({
    endpoint: `http://127.0.0.1:${port}`,
    forcePathStyle: true,
    region: REGION,
    credentials: { ...KEYS },
    defaultsMode: 'standard', // The mode "auto", which a developer's own settings may choose, asks EC2 where it is.
  });

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}

/** They lie below the ports that Linux gives out, so that no other socket takes one while the store starts. */
async function firstOfFreePorts(): Promise<number> {
  for (let tries = 0; tries < 100; tries++) {
    const first = randomInt(20_000, 32_000);
    const free = await Promise.all(Array.from({ length: PORTS_TAKEN }, (_, index) => isFree(first + index)));
    if (free.every(Boolean)) return first;
  }
  throw new Error(`the S3 store needs ${PORTS_TAKEN} free ports in a row on 127.0.0.1`);
}

/** The store ends with this process at the latest, and its data with it. */
export class S3Peer {
  /** Settles when the store takes writes, with its process id, or has failed to start. */
  readonly ready: Promise<number>;
  private readonly ended: Promise<unknown>;

  private constructor(
    readonly port: number,
    private readonly script: ChildProcessWithoutNullStreams,
  ) {
    this.ended = once(script, 'close');
    const failed = Promise.all([text(script.stderr), this.ended]).then(([why]) => Promise.reject(new Error(why)));
    this.ready = Promise.race([once(script.stdout, 'data').then(([line]) => Number(`${line}`.split(' ')[1])), failed]);
    this.ready.catch(() => {});
  }

  static get installed(): boolean {
    return existsSync(join(process.env.S3_PEER_CACHE || '/var/cache/s3-peer', 'bin', 'weed'));
  }

  /** Returns before the store is ready, so that other work can go on meanwhile. Its data goes within `scratch`. */
  static async launch(scratch = tmpdir()): Promise<S3Peer> {
    const port = await firstOfFreePorts();
    return new S3Peer(port, spawn(SCRIPT, ['run', String(port)], { env: { ...process.env, TMPDIR: scratch } }));
  }

  /** Lets this process end without a call of `stop`. */
  unref(): void {
    this.script.unref();
    for (const pipe of this.script.stdio) (pipe as Socket).unref();
  }

  async stop(): Promise<void> {
    this.script.stdin.destroy();
    await this.ended;
  }
}
