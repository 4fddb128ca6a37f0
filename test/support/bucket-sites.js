// Servers that share one bucket, and what a reader sees of them.
import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { article, batchOf } from './articles.js';
import { ADMIN, eventually, SITE, scratchFolder, startServer, tidings } from './site.js';

/** `way` is a store, or a proxy in front of it. */
export const startCopied = (t, way, { flags = [], folder, env } = {}) =>
  startServer(t, {
    folder,
    flags: ['--nntp-port', '0', ...flags],
    env: { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_SITE: SITE, ...way.env, ...env },
  });

/** It learns the site's name from the bucket. */
export const startStandby = (t, way, options = {}) =>
  startCopied(t, way, { ...options, env: { TIDINGS_STANDBY: 'on', TIDINGS_SITE: '', ...options.env } });

export async function restoreInto(t, way, flags = []) {
  const folder = join(scratchFolder(t), 'restored');
  const words = ['restore', way.env.TIDINGS_OBJECT_STORE, '--data', folder, '--json', ...flags];
  const { status, stdout, stderr } = await tidings(words, { env: way.env });
  assert.equal(status, 0, stderr);
  return { folder, report: JSON.parse(stdout) };
}

/** Without the command, whose start costs more than the restore. */
export async function restoreHere(t, { env }) {
  const [{ restoreFromBucket }, { defaults, readSettings }] = await Promise.all([
    import('../../dist/server/bucket/restore.js'),
    import('../../dist/server/config/settings.js'),
  ]);
  Object.assign(process.env, env);
  const [settings, data] = [{ ...defaults, ...readSettings({}, env) }, join(scratchFolder(t), 'restored')];
  return { data, ...(await restoreFromBucket(settings, data, { everySegment: true, leastGap: 0 })) };
}

/** Articles of about 2 kB, in two groups by turns. */
export function newsBatch(name, count) {
  const body = (number) => `Line ${number} of ${name}, which is here to take up some room in the log.\n`.repeat(30);
  const groups = ['misc.test', 'comp.test'];
  const made = (_, number) => article(`${name}-${number}`, { groups: groups[number % 2], body: body(number) });
  return batchOf(Array.from({ length: count }, made));
}

export const copied = (server) => server.ok('POST', '/checkpoint');
export const bucketState = async (server) => (await server.get('/status')).objectStore;
/** With their Xref lines, and so their numbers. */
export const everyArticle = async (server) => (await server.ok('GET', '/export')).text;
export const hasCount = (server, count) =>
  eventually(async () => (await server.count()) === count, `${count} articles`);

export function logFiles(folder) {
  const log = join(folder, 'store', 'log');
  const sizeOf = (name) => statSync(join(log, name), { throwIfNoEntry: false })?.size ?? 0;
  return readdirSync(log).map((name) => ({ name, bytes: sizeOf(name) }));
}

export const manifestOf = async (store) => JSON.parse(await store.get('manifest.json'));

/** Read as docs/formats.md describes them, and not by the product's code. */
export async function namedKeys(store) {
  const manifest = await manifestOf(store);
  const contents = gunzipSync(Buffer.concat(await Promise.all(manifest.contents.map(({ key }) => store.get(key)))));
  const keys = [...`${JSON.stringify(manifest)}${contents}`.matchAll(/"key":"([^"]+)"/g)].map(([, key]) => key);
  return [...new Set(['manifest.json', ...keys])].sort();
}

export const hasNoOrphans = (store) =>
  eventually(async () => {
    const named = await namedKeys(store).catch(() => []);
    return `${(await store.list()).map(({ key }) => key).sort()}` === `${named}`;
  }, 'a bucket with only what its manifest names');
