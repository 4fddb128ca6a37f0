// Kills a site, its standby, and a standby that is being promoted, each at a random request to a store that often fails.
// SEED and ROUNDS make it look elsewhere, or longer.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { openServer } from '../../dist/server/cli/open-server.js';
import { BucketModel, EXPLIST, FEED, seededRandom } from '../support/bucket-model.js';
import {
  bucketState,
  copied,
  everyArticle,
  hasNoOrphans,
  restoreHere,
  startCopied,
  startStandby,
} from '../support/bucket-sites.js';
import { needs } from '../support/needs.js';
import { objectStore } from '../support/object-store.js';
import { ADMIN, eventually, Server } from '../support/site.js';

const [SEED, ROUNDS] = [Number(process.env.SEED ?? 1), Number(process.env.ROUNDS ?? 3)];
const FAULTS = ['error', 'slow-down', 'conflict', 'cut-request', 'lose-reply', 'cut-reply', 'flip-byte'];
const flags = ['--local-bytes', '1M', '--reserved-numbers', '150', '--object-grace-seconds', '1'];

/** A server, and its own way to the store. */
class Machine {
  static async start(t, store, begin) {
    const machine = Object.assign(new Machine(), { t, begin, proxy: await store.proxy() });
    await machine.restart();
    return machine;
  }

  async restart() {
    this.server = await this.begin(this.t, this.proxy, { flags, folder: this.server?.folder });
    this.dead = false;
  }

  async kill() {
    await this.server.stop('SIGKILL');
    this.dead = true;
  }

  /** Just before the store gets one of its next requests, or just after. */
  killWithin(requests, random) {
    const { server } = this;
    const hook = random(2) ? 'beforeRequest' : 'afterRequest';
    this.proxy[hook](1 + random(requests), () => this.server === server && this.kill());
  }

  role = async () => (await bucketState(this.server)).role;
}

test(`faults and kills lose nothing confirmed, and repeat no number (seed ${SEED})`, needs('s3'), async (t) => {
  const [store, random] = [await objectStore(t), seededRandom(SEED)];
  const model = new BucketModel(random);
  let site = await Machine.start(t, store, startCopied);
  await site.server.setPolicy('sys', `ME:all\n${FEED}:all\n`);
  await site.server.setPolicy('explist', EXPLIST);
  await site.server.ok('PATCH', '/settings', { unknownGroups: 'create' });
  await model.upload(site.server, 500);
  await model.confirm(site.server);
  let standby = await Machine.start(t, store, startStandby);

  async function killSite() {
    site.killWithin(80, random);
    await model.work(site.server, () => site.dead);
  }

  async function killStandby() {
    standby.killWithin(25, random);
    const hurry = async () => {
      while (!standby.dead) await standby.server.call('POST', '/checkpoint').catch(() => {});
    };
    await Promise.all([model.work(site.server, () => standby.dead), hurry()]);
  }

  // The old site goes on, with or without its way to the store.
  async function killPromotion() {
    let over = false;
    if (random(2)) site.proxy.down();
    const working = model.work(site.server, () => over);
    working.catch(() => {});
    const promote = () => standby.server.call('POST', '/promote').catch(() => {});
    standby.killWithin(30, random);
    await promote();
    await standby.kill();
    await standby.restart();
    await eventually(async () => (await promote())?.status === 200 || (await standby.role()) === 'site');
    over = true;
    await working;
    site.proxy.up();
    site.proxy.rule = undefined;
    await model.upload(site.server, 1);
    await eventually(async () => (await site.role()) === 'replaced', 'the old site to find out');
    await model.readAll(site.server, '?onlyHere=true');
    await site.kill();
    model.forgetUnconfirmed();
    [site, standby] = [standby, await Machine.start(t, store, startStandby)];
  }

  async function requireRestorable() {
    if (!site.dead) site.server.running.child.kill('SIGSTOP'); // its objects outlast their use by only a second
    const { data, flaws } = await restoreHere(t, store);
    site.server.running.child.kill('SIGCONT');
    assert.deepEqual(flaws, []);
    const restored = await openServer({ data, adminToken: ADMIN }, false);
    const url = await restored.listeners.onTcp('127.0.0.1', 0);
    await model.requireConfirmed(new Server({ stdout: '' }, data, url)).finally(() => restored.close());
    rmSync(data, { recursive: true });
  }

  for (let round = 0; round < ROUNDS; round++) {
    const kill =
      round < 3
        ? [killSite, killStandby, killPromotion][round]
        : [killSite, killSite, killStandby, killPromotion][random(4)];
    t.diagnostic(`round ${round}: ${kill.name}`);
    for (const { proxy } of [site, standby]) proxy.randomFaults(random(1e9), { faults: FAULTS, maxDelay: 10 });
    await kill();
    await requireRestorable();
    for (const machine of [site, standby]) if (machine.dead) await machine.restart();
    for (const { proxy } of [site, standby]) proxy.rule = undefined;
    await eventually(async () => (await standby.server.call('POST', '/checkpoint')).status === 204, 'the standby');
    await model.upload(site.server);
    await copied(site.server);
    await copied(standby.server);
    await model.requireConfirmed(site.server);
    assert.equal(await everyArticle(standby.server), await everyArticle(site.server));
  }

  // What a replaced site went on uploading is found at a start, or within the hour.
  await site.server.stop();
  await site.restart();
  for (const { server } of [site, standby]) assert.deepEqual((await server.ok('POST', '/check')).json.flaws, []);
  await copied(site.server);
  await hasNoOrphans(store);
});
