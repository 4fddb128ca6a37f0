// Debian's INN as a throw-away peer on loopback, through the inn-peer script.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const SCRIPT = fileURLToPath(new URL('../../bench/inn-peer', import.meta.url));

async function innPeer(words: string[], input?: Buffer, env: NodeJS.ProcessEnv = {}): Promise<Buffer> {
  const options = { encoding: 'buffer', maxBuffer: 1 << 30, env: { ...process.env, ...env } } as const;
  const running = promisify(execFile)(SCRIPT, words, options);
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout;
}

async function freePort(): Promise<number> {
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
}

export class Inn {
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
    await innPeer(words, undefined, { INN_PEER_CNFS_MB: `${setup.cnfsMegabytes ?? 2048}` });
    return new Inn(folder, port, Number(await innPeer(['pid', folder])));
  }

  /** Runs a shell command as user news, with the instance's folder as its home. */
  run(command: string, input?: Buffer): Promise<Buffer> {
    return innPeer(['run', this.folder, 'sh', '-c', command], input);
  }

  /** Opens a streaming connection. `send` pipelines TAKETHIS commands, and returns how many were answered 239. */
  async streaming(): Promise<{ send(commands: Buffer, count: number): Promise<number>; close(): void }> {
    const socket = connect({ port: this.port, host: '127.0.0.1', noDelay: true }).setEncoding('latin1');
    const replies: AsyncIterator<string> = socket[Symbol.asyncIterator]();
    let rest = '';
    const send = async (commands: Buffer, count: number): Promise<number> => {
      socket.write(commands);
      let taken = 0;
      for (let answered = 0; answered < count; ) {
        const { value, done } = await replies.next();
        if (done) throw new Error('INN closed the connection');
        const lines = (rest + value).split('\n');
        rest = lines.pop() ?? '';
        answered += lines.length;
        for (const line of lines) if (line.startsWith('239')) taken++;
        // innd holds its last replies until the earlier ones are acknowledged, which an idle client puts off
        // for 40 ms. A blank line, which it ignores, carries the acknowledgement at once.
        if (socket.writableLength === 0) socket.write('\r\n');
      }
      return taken;
    };
    await send(Buffer.from('MODE STREAM\r\n'), 2);
    return { send, close: () => socket.destroy() };
  }

  async stop(): Promise<void> {
    await innPeer(['stop', this.folder]);
  }
}
