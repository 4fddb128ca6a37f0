// A Tidings server in a process of its own, as an operator would run it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../server/cli/main.js', import.meta.url));

/** What goes before a batch on a plain socket. */
export function uploadHead(token: string, batch: Buffer): string {
  const headers = `Host: 127.0.0.1\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${batch.length}`;
  return `POST /api/v1/batches HTTP/1.1\r\n${headers}\r\n\r\n`;
}

export class TidingsServer {
  private readonly agent = new Agent({ keepAlive: true });

  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
    readonly token: string,
    readonly nntpPort: number,
    readonly nntpsPort: number,
  ) {}

  static async start(folder: string, flags: string[] = [], env: NodeJS.ProcessEnv = {}): Promise<TidingsServer> {
    const token = crypto.randomUUID();
    const child = spawn(process.execPath, [MAIN, 'serve', '--data', folder, '--port', '0', ...flags], {
      env: { ...env, TIDINGS_ADMIN_TOKEN: token },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let messages = '';
    child.stderr.on('data', (text) => {
      messages += text;
    });
    for await (const line of createInterface(child.stdout)) {
      const { msg, url, nntpPort, nntpsPort } = JSON.parse(line);
      if (msg !== 'ready') continue;
      setImmediate(() => child.stdout.resume());
      return new TidingsServer(child, url, token, nntpPort, nntpsPort);
    }
    throw new Error(`Tidings did not start: ${messages}`);
  }

  get pid(): number {
    return this.child.pid ?? 0;
  }

  async open(method: string, path: string, body?: Buffer | string): Promise<IncomingMessage> {
    const headers = { authorization: `Bearer ${this.token}` };
    const call = request(`${this.url}/api/v1${path}`, { method, headers, agent: this.agent });
    const [response] = (await once(call.end(body), 'response')) as [IncomingMessage];
    if ((response.statusCode ?? 0) < 300) return response;
    throw new Error(`${method} ${path}: ${JSON.stringify(await json(response))}`);
  }

  async call<T>(method: string, path: string, body?: Buffer | string): Promise<T> {
    const response = await this.open(method, path, body);
    return (response.statusCode === 204 ? once(response.resume(), 'end') : json(response)) as Promise<T>;
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.agent.destroy();
    if (this.child.kill(signal)) await once(this.child, 'exit');
  }
}
