// The requests that Tidings makes of an S3 store, and what their failures mean. Keys are relative to the site's prefix.
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  type GetObjectCommandInput,
  ListObjectsV2Command,
  PutObjectCommand,
  type PutObjectCommandOutput,
  S3Client,
  type S3ServiceException,
} from '@aws-sdk/client-s3';
import { Failure } from '../base/failure.js';
import type { RequestCounts } from '../schema/object-store.js';

export interface Address {
  /** s3://bucket/prefix */
  url: string;
  /** Empty for Amazon's. */
  endpoint: string;
}

/** The store is down, slow or busy, or gave something else than was asked for. */
export class BucketTrouble extends Failure {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super('TRY_LATER', message);
  }
}

/** Trouble that lasts until someone acts. It stops a start; a running site goes on. */
export class BucketRefusal extends BucketTrouble {}

export class MissingObject extends BucketTrouble {}

const [CONNECT_MS, SILENCE_MS] = [3000, 10_000];
const [TRIES, CONFLICT_PAUSE_MS] = [3, 50];
// Amazon verifies a CRC-32, and SeaweedFS only an MD5, which would cost more than accepting the articles does.
const MOST_BYTES_FOR_MD5 = 1 << 20;
/** Names the AbortSignal in a command's input. */
const SIGNAL = Symbol('signal');
const OF_CREDENTIALS = /^(InvalidAccessKeyId|SignatureDoesNotMatch|AccessDenied|ExpiredToken|InvalidToken)$/;
const OF_REGION = /^(PermanentRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraintException)$/;

function explain(error: unknown, url: string, key: string): BucketTrouble {
  if (error instanceof BucketTrouble) return error;
  const { name, message, code, $metadata } = error as Partial<S3ServiceException & NodeJS.ErrnoException>;
  const status = $metadata?.httpStatusCode;
  const refusal = (cause: string): BucketRefusal => new BucketRefusal(`the object store ${cause}`, status);
  if (OF_CREDENTIALS.test(name ?? '') || status === 401)
    return refusal(`refuses the credentials for ${url} (${name}); check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY`);
  if (OF_REGION.test(name ?? '')) return refusal(`has ${url} in another region (${name}); check AWS_REGION`);
  if (name === 'NoSuchBucket') return refusal(`has no bucket named ${new URL(url).host}; make it first`);
  if (name === 'NoSuchKey' && key.endsWith('/'))
    return refusal(`cannot list ${url} (${name}); its endpoint must not include the bucket's name`);
  if (name === 'NoSuchKey') return new MissingObject(`the object store has no ${url}/${key}`, status);
  if (status && status >= 300) return new BucketTrouble(`the object store answered ${status} (${name})`, status);
  const silent = name === 'AbortError' || name === 'TimeoutError';
  return new BucketTrouble(`the object store cannot be reached (${code ?? (silent ? 'no answer in time' : message)})`);
}

function credentialsIn(environment: NodeJS.ProcessEnv) {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN } = environment;
  return async () => {
    if (accessKeyId && secretAccessKey)
      return { accessKeyId, secretAccessKey, sessionToken: AWS_SESSION_TOKEN || undefined };
    throw new BucketRefusal('the object store needs credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY');
  };
}

export class Bucket {
  readonly requests: RequestCounts = { get: 0, put: 0, list: 0, delete: 0, failed: 0, sentBytes: 0, fetchedBytes: 0 };
  readonly url: string;
  /** Of the latest object that was asked for, and was not there. */
  lastMissingKey: string | undefined;
  private readonly name: string;
  private readonly prefix: string;
  private readonly client: S3Client;
  private readonly underWay = new Set<AbortController>();
  private closed = false;

  /** The client is given everything outright, so it reads no profile and asks no metadata service. */
  constructor({ url, endpoint }: Address, environment = process.env) {
    const [name = '', ...prefix] = url.slice('s3://'.length).split('/');
    [this.url, this.name, this.prefix] = [url, name, prefix.map((part) => `${part}/`).join('')];
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true'; // the version is pinned
    this.client = new S3Client({
      ...(endpoint ? { endpoint, forcePathStyle: true } : { ignoreConfiguredEndpointUrls: true }),
      region: environment.AWS_REGION || environment.AWS_DEFAULT_REGION || 'us-east-1',
      credentials: credentialsIn(environment),
      ...{ defaultsMode: 'standard', retryMode: 'standard', maxAttempts: TRIES },
      ...{ useFipsEndpoint: false, useDualstackEndpoint: false, expectContinueHeader: false },
      ...{ requestChecksumCalculation: 'WHEN_REQUIRED', responseChecksumValidation: 'WHEN_REQUIRED' },
      cacheMiddleware: true,
      requestHandler: { connectionTimeout: CONNECT_MS, socketTimeout: SILENCE_MS },
    });
    // The signature covers the body's checksum instead.
    this.client.middlewareStack.add(
      (next) => (call) => {
        const { method, headers } = call.request as { method: string; headers: Record<string, string> };
        if (method === 'PUT') headers['x-amz-content-sha256'] = 'UNSIGNED-PAYLOAD';
        return next(call);
      },
      { step: 'build' },
    );
    // Given a signal with a command, the client would put its middleware together afresh. That costs a third of a
    // request's CPU time, and leaves garbage that lasts. So the signal is added here, in the last step.
    this.client.middlewareStack.add(
      () => (call) =>
        this.client.config.requestHandler.handle(call.request, { abortSignal: Reflect.get(call.input, SIGNAL) }),
      { step: 'deserialize', priority: 'low' },
    );
  }

  /** Returns the object's ETag. With a `condition`, it is stored only over that ETag, or where there is none. */
  async put(key: string, body: Buffer, checksum = crc32(body), condition?: { etag: string | null }): Promise<string> {
    const sum = Buffer.alloc(4);
    sum.writeUInt32BE(checksum);
    const command = new PutObjectCommand({
      ...{ Bucket: this.name, Key: this.prefix + key, Body: body, ChecksumCRC32: sum.toString('base64') },
      ...(body.length <= MOST_BYTES_FOR_MD5 && { ContentMD5: createHash('md5').update(body).digest('base64') }),
      ...(condition && (condition.etag === null ? { IfNoneMatch: '*' } : { IfMatch: condition.etag })),
    });
    // 409 says that another conditional write was under way. The client does not try again after that one by itself.
    const send = (tries = 1): Promise<PutObjectCommandOutput> =>
      this.client.send(command).catch(async (error: S3ServiceException) => {
        if (error.$metadata?.httpStatusCode !== 409 || tries === TRIES) throw error;
        await delay(CONFLICT_PAUSE_MS * tries);
        return send(tries + 1);
      });
    const { ETag = '' } = await this.request('put', key, command, send);
    this.requests.sentBytes += body.length;
    return ETag;
  }

  /** Hands the bytes to `take` as they come, and returns the ETag. */
  get(
    key: string,
    take: (bytes: Buffer) => void | Promise<void>,
    { withinMs, ...asked }: Pick<GetObjectCommandInput, 'Range' | 'IfNoneMatch'> & { withinMs?: number } = {},
  ): Promise<string> {
    const command = new GetObjectCommand({ Bucket: this.name, Key: this.prefix + key, ...asked });
    const work = async (): Promise<string> => {
      const { Body, ETag = '', ContentRange } = await this.client.send(command);
      const body = Body as IncomingMessage;
      const silence = setTimeout(() => body.destroy(new Error('no answer in time')), SILENCE_MS);
      try {
        if (asked.Range && !ContentRange) throw new BucketTrouble('the object store does not serve ranges of bytes');
        for await (const bytes of body) {
          silence.refresh();
          this.requests.fetchedBytes += bytes.length;
          await take(bytes);
        }
        return ETag;
      } finally {
        clearTimeout(silence);
        if (!body.complete) body.destroy();
      }
    };
    return this.request('get', key, command, work, withinMs);
  }

  /** The client tries again by itself until the body has begun. This does so if that soon breaks off. */
  async read(key: string, options?: Parameters<Bucket['get']>[2]): Promise<{ body: Buffer; etag: string }> {
    for (let [tries, start] = [1, performance.now()]; ; tries++) {
      const pieces: Buffer[] = [];
      try {
        const etag = await this.get(key, (bytes) => void pieces.push(bytes), options);
        return { body: Buffer.concat(pieces), etag };
      } catch (error) {
        if (pieces.length === 0 || tries === TRIES || performance.now() - start > CONNECT_MS) throw error;
      }
    }
  }

  /** A page has at most 1,000 objects. */
  async *list(folder: string): AsyncGenerator<{ key: string; modified: number }> {
    let ContinuationToken: string | undefined;
    do {
      const command = new ListObjectsV2Command({ Bucket: this.name, Prefix: this.prefix + folder, ContinuationToken });
      const page = await this.request('list', folder, command, () => this.client.send(command));
      for (const { Key = '', LastModified } of page.Contents ?? [])
        yield { key: Key.slice(this.prefix.length), modified: LastModified?.getTime() ?? Date.now() };
      ContinuationToken = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (ContinuationToken);
  }

  async delete(key: string): Promise<void> {
    const command = new DeleteObjectCommand({ Bucket: this.name, Key: this.prefix + key });
    await this.request('delete', key, command, () => this.client.send(command));
  }

  /** Ends the requests that are under way, and fails all later ones. */
  close(): void {
    this.closed = true;
    for (const request of this.underWay) request.abort();
    this.client.destroy();
  }

  private async request<T>(
    kind: 'get' | 'put' | 'list' | 'delete',
    key: string,
    { input }: { input: object },
    work: () => Promise<T>,
    withinMs?: number,
  ): Promise<T> {
    if (this.closed) throw new Failure('TRY_LATER', 'the server is stopping');
    const request = new AbortController();
    const timer = withinMs ? setTimeout(() => request.abort(), withinMs) : undefined;
    this.underWay.add(request);
    Reflect.set(input, SIGNAL, request.signal);
    this.requests[kind]++;
    try {
      return await work();
    } catch (error) {
      if (this.closed) throw new Failure('TRY_LATER', 'the server is stopping');
      if ((error as NodeJS.ErrnoException).syscall === 'write' && !Object.hasOwn(error as object, '$metadata'))
        throw error; // of the file that takes the bytes
      const trouble = explain(error, this.url, key);
      if (trouble instanceof MissingObject) this.lastMissingKey = key;
      if (![304, 404, 412].includes(trouble.status ?? 0)) this.requests.failed++;
      throw trouble;
    } finally {
      clearTimeout(timer);
      this.underWay.delete(request);
    }
  }
}
