// Requests made from an OpenAPI document: plausible ones, each with one value swapped for an awkward one.
import { gzipSync } from 'node:zlib';
import { SeededRandom } from '../../dist/server/base/seeded-random.js';
import { article, batchOf, idOf } from './articles.js';

/** Stands for a number that JSON can hold and JavaScript cannot. */
const OVERFLOW = '1e999';
const NUMBERS = ['Infinity', '-Infinity', 'NaN', OVERFLOW, -1, 0, 0.5, 2 ** 31, 2 ** 32, 2 ** 53 - 1, 2 ** 63, 1e300];
const TEXTS = [
  ...['', ' ', '..', '#a', 'a:119', '7 days', '\0', 'a\r\nb', '\ud800', 'é😀', '%', '"\'\\', '*?[(', '!@,', '=', '<>'],
  ...['__proto__', 'constructor', '9'.repeat(30), 'x'.repeat(1900), 'a.'.repeat(600), '0000-01-01', '9999-12-31'],
];
const OTHER_KINDS = [null, true, 7, 'text', [], [[]], [null], {}, { a: {} }];
const batch = batchOf([article('generated')]);
const FILES = [
  ...['', '\0\0\0', '\xff\xfe', 'ME:all\nnorth:all/all:f:\n', 'all x never -\n', 'misc.test 0 1 y\n', 'a:b:c:d:e\n\\'],
  ...[`a.b ${'9'.repeat(30)} 1 y\n`, `#! rnews ${'9'.repeat(30)}\n`, 'newgroup:*:de.*:doit\n', article('bare')],
  '-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nAAAA\n-----END PGP PUBLIC KEY BLOCK-----\n',
  'From: a@test.example\nNewsgroups: misc.test\nSubject: a post\n\nText.\n',
  ...[batch, gzipSync(batch), gzipSync(batch).subarray(0, 40), '\x1f\x8bxxxxxxxxxxxx'],
].map((file) => Buffer.from(file, 'latin1'));

/** What the site under test has, by the names of fields. */
const KNOWN = {
  site: ['north', 'south'],
  name: ['misc.test', 'ann'],
  names: ['misc.test', 'new.group'],
  id: [idOf(1), idOf(2)],
  number: ['1', '2'],
  before: ['2'],
  after: ['1.0'],
  ids: ['1,2'],
  flag: ['y', 'm', '=misc.test'],
  header: ['Subject'],
  since: ['2020-01-01'],
  until: ['2030-01-01'],
  now: ['2020-01-01'],
  date: ['2020-01-01T00:00:00Z'],
  schedule: ['off'],
  explist: ['all x 7 -\n'],
  password: ['short'],
};

export class RequestGenerator {
  /** The server calls or looks up some fields, so those only ever name `ownUrl`, or nothing at all. */
  constructor(seed, ownUrl) {
    this.random = new SeededRandom(seed);
    this.confined = { url: [`${ownUrl}/healthz`, `${ownUrl}/none`, '', 'no url'], addresses: ['127.0.0.1', '1/2/3'] };
  }

  pick(items) {
    return items[this.random.below(items.length)];
  }

  /** Notes in `slots` each place whose value may be swapped. */
  put(parent, key, name, schema, slots) {
    const rules = schema.anyOf ? this.pick(schema.anyOf) : schema;
    const confined = Object.hasOwn(this.confined, name) && this.confined[name];
    if (!confined) slots.push({ parent, key, rules });
    parent[key] = confined && rules.type !== 'array' ? this.pick(confined) : this.plausible(name, rules, slots);
  }

  plausible(name, rules, slots) {
    if (rules.enum) return this.pick(rules.enum);
    if (rules.const !== undefined) return rules.const;
    if (rules.type === 'boolean') return this.pick([true, false]);
    if (rules.type === 'null') return null;
    if (rules.type === 'integer' || rules.type === 'number') return rules.default ?? Math.max(rules.minimum ?? 1, 1);
    if (rules.type !== 'array' && rules.type !== 'object') return this.pick(KNOWN[name] ?? ['all', 'misc']);
    const made = rules.type === 'array' ? [] : {};
    if (rules.items) this.put(made, 0, name, rules.items, slots);
    for (const [key, schema] of Object.entries(rules.properties ?? {}))
      if (rules.required?.includes(key) || this.random.below(2)) this.put(made, key, key, schema, slots);
    return made;
  }

  awkward({ type, minimum = 0, maximum = 0, maxLength = 0, properties }) {
    if (type === 'integer' || type === 'number') return this.pick([...NUMBERS, minimum - 1, maximum, maximum + 1]);
    if (type === 'object' && !properties) return { [this.pick(['holdDays', 'site', ...TEXTS])]: this.pick(TEXTS) };
    if (type === 'string' && this.random.below(6)) return this.pick([...TEXTS, 'x'.repeat(Math.min(maxLength, 3000))]);
    return this.pick(OTHER_KINDS);
  }

  /** A plausible request, and its slots. */
  draft({ parameters = [], requestBody }, everyParameter) {
    const [parts, slots] = [{ path: {}, query: {}, header: {} }, []];
    for (const { in: where, name, schema, required } of parameters)
      if (required || (everyParameter && where === 'query') || this.random.below(3) === 0)
        this.put(parts[where], name, name, schema, slots);
    const [{ schema } = {}] = Object.values(requestBody?.content ?? {});
    if (schema?.format === 'binary') parts.body = this.pick(FILES);
    else if (schema) this.put(parts, 'body', 'body', schema, slots);
    return { parts, slots };
  }

  /** One for each awkward value of each numeric parameter, and then `count` at random. */
  *requests(template, operation, count) {
    for (const { name, in: where, schema } of operation.parameters ?? []) {
      for (const value of schema.type === 'integer' ? NUMBERS : []) {
        const { parts } = this.draft(operation, false);
        parts[where][name] = value;
        yield encoded(template, parts);
      }
    }
    for (let i = 0; i < count; i++) {
      const { parts, slots } = this.draft(operation, i % 2 === 1);
      const slot = i % 3 > 0 && this.pick(slots);
      if (slot) slot.parent[slot.key] = this.awkward(slot.rules);
      yield encoded(template, parts);
      if (slots.length === 0 && !parts.body) return;
    }
  }
}

function encoded(template, { path, query, header, body }) {
  const escaped = (value) => encodeURIComponent(Buffer.from(`${value}`).toString());
  const address = template.replace(/\{(\w+)\}/g, (_, name) => escaped(path[name]));
  const json = () => JSON.stringify(body).replaceAll(`"${OVERFLOW}"`, OVERFLOW);
  return {
    path: `${address}?${new URLSearchParams(query)}`,
    headers: Object.fromEntries(Object.entries(header).map(([name, value]) => [name, escaped(value)])),
    body: body === undefined || Buffer.isBuffer(body) ? body : json(),
  };
}
