// Turns a request into the paths that an import reads: those that the caller may name, and uploads, which are saved
// first, since an archive may have to be read twice.
import { createWriteStream } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type Caller, localOperator } from '../auth/token-auth.js';
import { Failure } from '../base/failure.js';
import { limitBytes } from '../base/limit-bytes.js';
import { ImportList, type ImportRequest } from '../schema/transfer.js';
import { Check } from '../schema/typebox.js';

const LONGEST_LIST = 16 * 1024 * 1024;

export interface Inputs {
  name: string;
  paths: string[];
  /** Gives a saved upload its own name back. */
  shown(file: string): string;
}

export async function allowedPath(given: string, caller: Caller, importRoot: string): Promise<string> {
  const real = (path: string): Promise<string> =>
    realpath(path).catch((error: NodeJS.ErrnoException) => {
      const cause = error.code === 'ENOENT' ? 'there is no such file' : error.code;
      throw new Failure('BAD_REQUEST', `cannot read ${given}: ${cause}`, 'path');
    });
  if (caller === localOperator) return real(given);
  if (!importRoot)
    throw new Failure(
      'FORBIDDEN',
      'paths can be imported through the web only beneath TIDINGS_IMPORT_ROOT, which is not set',
    );
  const beneath = (path: string, root: string): string => {
    if (`${path}/`.startsWith(root.replace(/\/?$/, '/'))) return path;
    throw new Failure('FORBIDDEN', `${given} is not beneath the import root`);
  };
  return beneath(await real(beneath(resolve(importRoot, given), importRoot)), await real(importRoot));
}

/** A request's body, read a stretch at a time. */
class Body {
  private held: Buffer = Buffer.alloc(0);

  constructor(private readonly pieces: AsyncIterator<Buffer>) {}

  async firstLine(): Promise<string> {
    const parts: Buffer[] = [];
    for (let length = 0; length <= LONGEST_LIST && (await this.fill()); ) {
      const end = this.held.indexOf('\n');
      const part = this.take(end < 0 ? this.held.length : end + 1);
      parts.push(part);
      length += part.length;
      if (end >= 0) break;
    }
    return Buffer.concat(parts).toString();
  }

  /** Without a count, all the rest. */
  async *bytes(count?: number): AsyncGenerator<Buffer> {
    for (let left = count ?? Infinity; left > 0; ) {
      if (!(await this.fill())) {
        if (count === undefined) return;
        throw new Failure('BAD_REQUEST', 'the body is shorter than its list says');
      }
      const piece = this.take(left);
      left -= piece.length;
      yield piece;
    }
  }

  /** Returns false at the end. */
  async fill(): Promise<boolean> {
    while (this.held.length === 0) {
      const { done, value } = await this.pieces.next();
      if (done) return false;
      this.held = value;
    }
    return true;
  }

  private take(most: number): Buffer {
    const piece = this.held.subarray(0, most);
    this.held = this.held.subarray(piece.length);
    return piece;
  }
}

async function listIn(body: Body): Promise<ImportList> {
  const line = await body.firstLine();
  try {
    const list: unknown = JSON.parse(line);
    if (Check(ImportList, list)) return list;
  } catch {
    // It is refused below.
  }
  throw new Failure(
    'BAD_REQUEST',
    'the body must start with one line of JSON: a list of {path} or {name, bytes}',
    'several',
  );
}

export interface Receiving {
  caller: Caller;
  body: Readable;
  importRoot: string;
  /** Where uploads are saved. */
  folder: string;
  mostBytes: number;
}

export async function inputsInBody(request: ImportRequest, receiving: Receiving): Promise<Inputs> {
  const { caller, importRoot, folder, mostBytes } = receiving;
  const tooLong = new Failure(
    'BAD_REQUEST',
    'the file passes max-upload-bytes, or half of the free disk; import it by its path',
  );
  const body = new Body(limitBytes(receiving.body.iterator({ destroyOnReturn: false }), mostBytes, tooLong));
  const list = request.several ? await listIn(body) : [{ name: request.name ?? 'the upload', bytes: undefined }];
  const names = list.map((one) => ('path' in one ? one.path : one.name));
  const paths: string[] = [];
  for (const [index, one] of list.entries()) {
    const saved = join(folder, `${index}.upload`);
    if (!('path' in one)) await pipeline(body.bytes(one.bytes), createWriteStream(saved));
    paths.push('path' in one ? await allowedPath(one.path, caller, importRoot) : saved);
  }
  if (await body.fill()) throw new Failure('BAD_REQUEST', 'the body is longer than its list says');
  return {
    name: names.length > 1 ? `${names[0]} and ${names.length - 1} more` : `${names[0]}`,
    paths,
    shown: (file) =>
      file.startsWith(`${folder}/`)
        ? file.slice(folder.length).replace(/^\/(\d+)\.upload/, (_, index) => `${names[index]}`)
        : file,
  };
}
