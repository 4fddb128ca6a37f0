// Calls the HTTP API, over a Unix socket or at a URL.
import http, { type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { CommandError, Exit, UsageError } from './exit.js';

export type Address = { socketPath: string } | { url: URL; token: string };

export interface Call {
  method?: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: Readable | Buffer | object;
  /** Tags for If-Match. */
  basedOn?: string[];
  /** It may create, and must not replace. */
  onlyNew?: boolean;
  /** A status that is an answer rather than a failure. */
  alsoAccept?: number;
}

function exitForStatus(status: number): Exit {
  if ([408, 429, 502, 503, 504].includes(status)) return Exit.tryLater;
  return [400, 401, 403, 409].includes(status) ? Exit.usage : Exit.failed;
}

function detailIn(body: Buffer): string | undefined {
  try {
    return JSON.parse(body.toString()).detail;
  } catch {
    return undefined;
  }
}

export function connectionFailed(error: unknown): CommandError {
  const { message, code } = error as NodeJS.ErrnoException;
  return new CommandError(Exit.tryLater, `the connection to the server failed: ${message || code}`);
}

export class Client {
  constructor(private readonly address: Address) {}

  async open(path: string, call: Call = {}): Promise<IncomingMessage> {
    const response = await this.send(path, call);
    const status = response.statusCode ?? 0;
    if (status < 300 || status === call.alsoAccept) return response;
    const detail = detailIn(await buffer(response).catch(() => Buffer.alloc(0)));
    throw new CommandError(exitForStatus(status), detail ?? `the server answered ${status} ${response.statusMessage}`);
  }

  async bytes(path: string, call: Call = {}): Promise<Buffer> {
    const response = await this.open(path, call);
    return buffer(response).catch((error) => Promise.reject(connectionFailed(error)));
  }

  async json<T>(path: string, call: Call = {}): Promise<T> {
    const text = (await this.bytes(path, call)).toString();
    try {
      return JSON.parse(text);
    } catch {
      throw new UsageError('the answer is not JSON; is that the URL of a Tidings site?');
    }
  }

  private send(path: string, { method = 'GET', query = {}, body, basedOn, onlyNew }: Call): Promise<IncomingMessage> {
    const search = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
    const target = `/api/v1${path}?${new URLSearchParams(search as [string, string][])}`;
    const condition = basedOn?.length
      ? { 'if-match': basedOn.map((tag) => `"${tag}"`).join(', ') }
      : onlyNew
        ? { 'if-none-match': '*' }
        : {};
    const request = this.request(target, { method, agent: false, headers: { connection: 'keep-alive', ...condition } });
    return new Promise((resolve, reject) => {
      request.on('error', (error) => reject(connectionFailed(error)));
      request.on('response', (response) => {
        response.once('close', () => request.destroy()); // an answer may come before the body has all been sent
        resolve(response);
      });
      if (!(body instanceof Readable)) {
        request.end(body === undefined || Buffer.isBuffer(body) ? body : JSON.stringify(body));
        return;
      }
      body.pipe(request);
      request.once('close', () => body.destroy());
      // The server must see a cut, not an end, or it might take half of a bare article.
      body.once('error', (error) => {
        reject(new CommandError(Exit.tryLater, `the input broke off: ${error.message}`));
        request.destroy();
      });
    });
  }

  private request(path: string, options: RequestOptions): http.ClientRequest {
    if ('socketPath' in this.address) return http.request({ ...options, ...this.address, path });
    const { url, token } = this.address;
    const prefix = url.pathname.replace(/(\/api\/v1)?\/*$/, '');
    const headers = { ...options.headers, authorization: `Bearer ${token}` };
    return (url.protocol === 'https:' ? https : http).request(url, { ...options, headers, path: prefix + path });
  }
}
