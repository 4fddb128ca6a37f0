// Does random things to a site that is copied to a bucket, and knows what any copy of that site must hold.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { article, batchOf, idIn, idOf, unbatched } from './articles.js';
import { daysOn, PASSWORD } from './site.js';

export const FEED = 'far.example';
export const EXPLIST = 'short x 1 -\nall x never -\n';
const GROUPS = ['kept.a', 'kept.b', 'kept.a,kept.b', 'short.lived'];

/** Gives a function for whole numbers below a bound. */
export function seededRandom(seed) {
  let count = 0;
  return (bound) => createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() % bound;
}

/** About 2 kB that do not compress to nothing. */
const bodyOf = (id) => `${createHash('shake256', { outputLength: 1400 }).update(id).digest('base64')}\n`;
const idsIn = ({ bytes }) => new Set([...unbatched(bytes)].map(idIn));
const nothing = () => ({ kept: [], removed: [], fed: [], names: [] });

export class BucketModel {
  /** What the site has answered for, and what it had when POST /checkpoint was last answered. */
  #done = nothing();
  #confirmed = nothing();
  #mayBeRemoved = new Set();
  #mayBeFed = new Set();
  #articleAt = new Map();
  #count = 0;

  constructor(random) {
    this.random = random;
  }

  #noteNumber(link, id) {
    assert.equal(this.#articleAt.get(link) ?? id, id, `${link} names two articles`);
    this.#articleAt.set(link, id);
  }

  /** Undefined if the server is gone, or says to try later. */
  async #ask(site, ...call) {
    const answer = await site.call(...call).catch(() => undefined);
    assert.ok(!answer || answer.status < 300 || [409, 503].includes(answer.status), `${call[1]}: ${answer?.text}`);
    return answer?.status < 300 ? answer : undefined;
  }

  async upload(site, count = 10 + this.random(50)) {
    const fresh = `kept.new${this.#count >> 7}`;
    const made = () => {
      const name = ++this.#count;
      return article(name, { groups: GROUPS[this.random(GROUPS.length + 1)] ?? fresh, body: bodyOf(idOf(name)) });
    };
    const answer = await this.#ask(site, 'POST', '/batches?verdicts=all', batchOf(Array.from({ length: count }, made)));
    for (const { id, links } of answer?.json.verdicts ?? []) {
      for (const link of links) this.#noteNumber(link, id);
      if (links[0].startsWith('kept.')) this.#done.kept.push(id);
    }
  }

  async confirm(site) {
    const before = structuredClone(this.#done);
    if (await this.#ask(site, 'POST', '/checkpoint')) this.#confirmed = before;
  }

  async #feed(site) {
    const batch = await this.#ask(site, 'GET', `/feeds/${FEED}/batch?maxBytes=60000`);
    if (batch?.status !== 200) return;
    for (const id of idsIn(batch)) this.#mayBeFed.add(id);
    if (await this.#ask(site, 'POST', `/feeds/${FEED}/ack`, { cursor: batch.headers['tidings-cursor'] }))
      this.#done.fed.push(...idsIn(batch));
  }

  async #remove(site) {
    const id = this.#done.kept[this.random(this.#done.kept.length)];
    if (this.#mayBeRemoved.has(id)) return;
    this.#mayBeRemoved.add(id);
    if (await this.#ask(site, 'DELETE', `/articles/${encodeURIComponent(id)}`)) this.#done.removed.push(id);
  }

  async #addCaller(site) {
    const name = `caller${++this.#count}`;
    const user = ['PUT', `/users/${name}`, { role: 'news', password: PASSWORD }];
    const token = ['POST', '/tokens', { name, role: 'read' }];
    if (await this.#ask(site, ...(this.random(4) === 0 ? user : token))) this.#done.names.push(name);
  }

  /** Goes on until `isOver` says so. */
  async work(site, isOver) {
    const often = [this.upload, this.upload, this.confirm, this.confirm, this.#feed, this.#remove, this.#addCaller];
    const upkeep = async () => {
      await this.#ask(site, 'POST', ...(this.random(2) ? ['/expire', { now: daysOn(3) }] : ['/compact']));
    };
    while (!isOver())
      await Promise.all([often[this.random(often.length)].call(this, site), this.random(4) === 0 && upkeep()]);
  }

  /** Another machine has taken over. */
  forgetUnconfirmed() {
    this.#done = structuredClone(this.#confirmed);
  }

  /** Gives the IDs. Each article must be whole, and have numbers that no other ever had on any machine. */
  async readAll(server, query = '') {
    const texts = [...unbatched((await server.ok('GET', `/export${query}`)).bytes)];
    for (const text of texts) {
      assert.ok(text.endsWith(bodyOf(idIn(text))), idIn(text));
      for (const link of /^Xref: \S+ (.*)/.exec(text)[1].split(' ')) this.#noteNumber(link, idIn(text));
    }
    return new Set(texts.map(idIn));
  }

  async requireConfirmed(server) {
    const { kept, removed, fed, names } = this.#confirmed;
    const [here, queued] = [await this.readAll(server), idsIn(await server.peek(FEED))];
    const callers = JSON.stringify([await server.get('/users'), await server.get('/tokens')]);
    const staying = kept.filter((id) => !this.#mayBeRemoved.has(id));
    const wrong = {
      lost: staying.filter((id) => !here.has(id)),
      back: removed.filter((id) => here.has(id)),
      unqueued: staying.filter((id) => !this.#mayBeFed.has(id) && !queued.has(id)),
      queuedAgain: fed.filter((id) => queued.has(id)),
      unknown: names.filter((name) => !callers.includes(`"${name}"`)),
    };
    assert.ok(staying.length > 0);
    assert.deepEqual(wrong, { lost: [], back: [], unqueued: [], queuedAgain: [], unknown: [] });
  }
}
