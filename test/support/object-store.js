// A prefix of its own for each test, in a real S3 store on loopback. A test that uses it says needs('s3').
import { randomUUID } from 'node:crypto';
import { DeleteObjectCommand, GetObjectCommand, PutObjectCommand, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import { BUCKET, S3Peer, s3Client, s3Environment } from '../../dist/bench/s3.js';
import { ObjectStoreProxy } from './object-store-proxy.js';
import { atEnd } from './site.js';

async function startOwnStore() {
  const peer = await S3Peer.launch();
  await peer.ready;
  peer.unref();
  return peer.port;
}

let storePort;

/** Its methods go straight to the store, and their keys leave out the prefix. */
class StorePrefix {
  prefix = `test-${randomUUID()}`;
  url = `s3://${BUCKET}/${this.prefix}`;
  #proxies = [];

  constructor(port) {
    Object.assign(this, { port, client: s3Client(port), env: s3Environment(port, this.prefix) });
  }

  #at = (key) => ({ Bucket: BUCKET, Key: `${this.prefix}/${key}` });

  /** Each object's key, size and ETag. */
  async list(beginning = '') {
    const query = { Bucket: BUCKET, Prefix: `${this.prefix}/${beginning}` };
    const objects = [];
    for await (const { Contents = [] } of paginateListObjectsV2({ client: this.client }, query)) {
      for (const { Key, Size, ETag } of Contents) {
        objects.push({ key: Key.slice(this.prefix.length + 1), size: Size, etag: ETag });
      }
    }
    return objects;
  }

  /** Undefined if there is no such object. */
  async get(key) {
    try {
      const { Body } = await this.client.send(new GetObjectCommand(this.#at(key)));
      return Buffer.from(await Body.transformToByteArray());
    } catch (error) {
      if (error.name === 'NoSuchKey') return undefined;
      throw error;
    }
  }

  put = (key, bytes) => this.client.send(new PutObjectCommand({ ...this.#at(key), Body: bytes }));
  delete = (key) => this.client.send(new DeleteObjectCommand(this.#at(key)));

  /** A new proxy, which shares nothing with the others but the prefix. */
  async proxy() {
    const proxy = await new ObjectStoreProxy(this).listen();
    this.#proxies.push(proxy);
    return proxy;
  }

  async close() {
    for (const proxy of this.#proxies) await proxy.close();
    for (const { key } of await this.list()) await this.delete(key);
    this.client.destroy();
  }
}

/** Call it before starting a server, so that the server stops before the prefix is emptied. */
export async function objectStore(t) {
  storePort ??= Number(process.env.TEST_S3_PORT) || startOwnStore();
  const store = new StorePrefix(await storePort);
  atEnd(t, () => store.close());
  return store;
}
