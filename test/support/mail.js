// A real SMTP server on loopback. It needs aiosmtpd, and mail-relay.py lists its options.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import PostalMime from 'postal-mime';
import { pythonWith } from './needs.js';
import { atEnd, eventually } from './site.js';

const SCRIPT = fileURLToPath(new URL('mail-relay.py', import.meta.url));
export const SENDER = 'news@here.example';

let python;

export async function startRelay(t, options = {}) {
  python ??= pythonWith('aiosmtpd');
  const child = spawn(python, [SCRIPT, JSON.stringify(options)]);
  const ended = once(child, 'close');
  const stop = () => child.stdin.end() && ended;
  atEnd(t, stop);
  const lines = [];
  let complaints = '';
  createInterface(child.stdout).on('line', (line) => lines.push(JSON.parse(line)));
  child.stderr.on('data', (text) => {
    complaints += text;
  });
  await eventually(() => assert.equal(child.exitCode, null, complaints) ?? lines.length > 0, 'the relay');
  const port = lines.shift();
  return {
    port,
    flags: ['--smtp-url', `smtp://127.0.0.1:${port}`, '--mail-from', SENDER],
    /** Those that `next` has not given yet. */
    messages: lines,
    next: () => eventually(() => lines.shift(), 'a mail'),
    stop,
  };
}

/** Decoded. Those before it are skipped. */
export async function nextMailWith(relay, pattern) {
  for (;;) {
    const mail = await PostalMime.parse(Buffer.from((await relay.next()).text, 'latin1'));
    if (pattern.test(mail.text)) return mail;
  }
}

/** A proto-article. */
export const proto = (groups, { headers = '', subject = 'A question', body = 'Why?\n' } = {}) =>
  `From: Ann <ann@test.example>\nNewsgroups: ${groups}\nSubject: ${subject}\n${headers}\n${body}`;
