// NNTP by hand: a client, and a neighbour that answers as a test tells it to. Text is Latin-1.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { idIn } from './articles.js';
import { ADMIN, atEnd, SITE, startServer } from './site.js';

export const stuffed = (text) => `${text.replace(/^\./gm, '..').replaceAll('\n', '\r\n')}.\r\n`;
export const takethis = (text, id = idIn(text)) => `TAKETHIS ${id}\r\n${stuffed(text)}`;

export class Talk {
  #text = '';
  #ended = false;
  #wake = () => {};

  constructor(socket) {
    this.socket = socket.setEncoding('latin1').on('error', () => {});
    socket.on('data', (text) => {
      this.#text += text;
      this.#wake();
    });
    socket.on('close', () => {
      this.#ended = true;
      this.#wake();
    });
  }

  send(text) {
    this.socket.write(text, 'latin1');
  }

  /** Undefined once it has closed. */
  async line() {
    while (!this.#text.includes('\r\n')) {
      if (this.#ended) return undefined;
      await new Promise((resolve) => {
        this.#wake = resolve;
      });
    }
    const line = this.#text.slice(0, this.#text.indexOf('\r\n'));
    this.#text = this.#text.slice(line.length + 2);
    return line;
  }

  async lines(count) {
    const lines = [];
    while (lines.length < count) lines.push(await this.line());
    return lines;
  }

  async block() {
    const lines = [];
    for (let line = await this.line(); line !== '.' && line !== undefined; line = await this.line())
      lines.push(line.replace(/^\./, ''));
    return lines;
  }

  ask(command) {
    this.send(`${command}\r\n`);
    return this.line();
  }

  code = async (command) => Number.parseInt(await this.ask(command), 10);

  async list(command) {
    assert.match(await this.ask(command), /^[12]/, command);
    return this.block();
  }

  async signIn(name, password) {
    assert.equal(await this.code(`AUTHINFO USER ${name}`), 381);
    return this.code(`AUTHINFO PASS ${password}`);
  }

  async post(text) {
    assert.equal(await this.code('POST'), 340);
    this.send(stuffed(text));
    return this.line();
  }
}

export async function dial(t, port, options = {}) {
  const talk = new Talk(connect({ port, host: '127.0.0.1', ...options }));
  atEnd(t, () => talk.socket.destroy());
  talk.greeting = await talk.line();
  return talk;
}

export const startNntp = (t, { site = SITE, port = 0, flags = [], folder } = {}) =>
  startServer(t, {
    folder,
    flags,
    env: { TIDINGS_ADMIN_TOKEN: ADMIN, TIDINGS_SITE: site, TIDINGS_NNTP_PORT: `${port}` },
  });

export const fromLoopback = { inbound: { addresses: ['127.0.0.1'] } };
export const toward = (port, more = {}) => ({
  outbound: { url: `nntp://127.0.0.1:${port}`, ...more },
  sys: { groups: 'all' },
});

/** `converse` gets each connection. Returns the port. */
export async function listenWith(t, converse) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    converse(new Talk(socket));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(t, () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** Takes everything, unless `answer(verb, id)` gives another reply, or 'cut'. */
export async function mockNeighbour(t, answer = () => {}) {
  const taken = new Map();
  const usual = {
    MODE: () => '203 ok',
    CHECK: (id) => `238 ${id}`,
    TAKETHIS: (id) => `239 ${id}`,
    IHAVE: () => '335 go',
    BODY: () => '235 ok',
    QUIT: () => '205 bye',
  };
  const port = await listenWith(t, async (talk) => {
    const reply = (verb, id, text) => {
      const words = answer(verb, id) ?? usual[verb](id);
      if (/^23[59]/.test(words)) taken.set(id, text.map((line) => `${line}\n`).join(''));
      if (words === 'cut') talk.socket.destroy();
      else talk.send(`${words}\r\n`);
      return words;
    };
    talk.send('200 mock\r\n');
    for (let line = await talk.line(); line && !talk.socket.destroyed; line = await talk.line()) {
      const [verb, id] = line.split(' ');
      if (reply(verb, id, verb === 'TAKETHIS' && (await talk.block())).startsWith('335'))
        reply('BODY', id, await talk.block());
    }
  });
  return { port, taken };
}
