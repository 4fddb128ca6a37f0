// Debian's INN as a throw-away peer on loopback, through the inn-peer script.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readdirSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const SCRIPT = fileURLToPath(new URL('../../bench/inn-peer', import.meta.url));

async function innPeer(words: string[], input?: Buffer, env: NodeJS.ProcessEnv = {}): Promise<Buffer> {
  const options = { encoding: 'buffer', maxBuffer: 1 << 30, env: { ...process.env, ...env } } as const;
  const running = promisify(execFile)(SCRIPT, words, options);
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export interface InnSetup {
  active: string;
  newsfeeds: string;
  store: 'cnfs' | 'tradspool';
  cnfsMegabytes?: number;
  /** With overview data, it serves readers. */
  readers?: boolean;
  /** The port on loopback that innfeed sends everything to. */
  feedTo?: number;
  /** More lines for inn.conf. */
  settings?: string;
}

export class Inn {
  private readonly logged = { bytes: 0, taken: 0 };

  private constructor(
    readonly folder: string,
    readonly port: number,
    readonly pid: number,
  ) {}

  /** Unpacks INN if need be. Returns why it cannot run here, or undefined if it can. */
  static async obstacle(): Promise<string | undefined> {
    if (process.platform !== 'linux' || process.getuid?.() !== 0) return 'it needs root on Debian 12';
    return innPeer(['install']).then(
      () => undefined,
      (error: Error) => error.message.trim(),
    );
  }

  /** User news must be able to reach `folder`, which must not exist yet. */
  static async start(folder: string, setup: InnSetup): Promise<Inn> {
    const [port, active, newsfeeds] = [await freePort(), `${folder}.active`, `${folder}.newsfeeds`];
    writeFileSync(active, setup.active);
    writeFileSync(newsfeeds, setup.newsfeeds);
    const words = ['start', folder, `${port}`, '--store', setup.store, '--active', active, '--newsfeeds', newsfeeds];
    if (setup.readers) words.push('--overview', 'tradindexed');
    if (setup.feedTo) words.push('--feed-to', `${setup.feedTo}`);
    await innPeer(words, undefined, {
      INN_PEER_CNFS_MB: `${setup.cnfsMegabytes ?? 2048}`,
      INN_PEER_SETTINGS: setup.settings ?? '',
    });
    return new Inn(folder, port, Number(await innPeer(['pid', folder])));
  }

  /** Runs a shell command as user news, with the instance's folder as its home. */
  run(command: string, input?: Buffer): Promise<Buffer> {
    return innPeer(['run', this.folder, 'sh', '-c', command], input);
  }

  /** By the lines of its log that are new since the last call, so that asking often costs it nothing. */
  taken(): number {
    const file = openSync(`${this.folder}/log/news`, 'r');
    const fresh = Buffer.allocUnsafe(fstatSync(file).size - this.logged.bytes);
    const lines = fresh.toString('latin1', 0, readSync(file, fresh, 0, fresh.length, this.logged.bytes));
    closeSync(file);
    const whole = lines.slice(0, lines.lastIndexOf('\n') + 1);
    this.logged.bytes += whole.length;
    this.logged.taken += whole.match(/^.{19} [+j] /gm)?.length ?? 0;
    return this.logged.taken;
  }

  /** The process that serves the one newsreader. */
  nnrpdPid(): number {
    const isNnrpd = (pid: string): boolean => {
      try {
        return new RegExp(`^\\d+ \\(nnrpd\\) [^Z] ${this.pid} `).test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
      } catch {
        return false; // not a process, or one that has just ended
      }
    };
    const pid = readdirSync('/proc').find(isNnrpd);
    if (!pid) throw new Error('INN has no nnrpd running');
    return Number(pid);
  }

  async stop(): Promise<void> {
    await innPeer(['stop', this.folder]);
  }
}
