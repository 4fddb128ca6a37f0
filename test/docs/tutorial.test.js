// Follows docs/tutorial.md in one bash, as a reader would. Only the ports and the home folder are not the page's own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { freePort } from '../../dist/bench/inn.js';
import { needs } from '../support/needs.js';
import { atEnd, eventually, scratchFolder } from '../support/site.js';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const ENDED = /\[exit status (\d+)\]\n/;
const ESCAPE_SEQUENCE = /\p{Cc}[[(][\d;?]*[A-Za-z]/gu;
/** What the page says will differ: times and free space. */
const VARYING = /\d{4}-\d\d-\d\dT[\d:.]+Z|(?<= in )[\d.]+(?= s:)|(?<=room for )[\d.]+ \w+/g;

async function withFreePorts(page) {
  const ports = new Set();
  while (ports.size < 4) ports.add(await freePort());
  const shown = ['8119', '8120', '1119', '1120'];
  return page.replace(new RegExp(`\\b(${shown.join('|')})\\b`, 'g'), (port) => [...ports][shown.indexOf(port)]);
}

/** A command goes on over a here-document or a backslash, and what follows it is its output. */
function commandsIn(block) {
  return block
    .split(/^\$ /m)
    .slice(1)
    .map((text) => /^(?<command>.*<<EOF\n[\s\S]*?\nEOF|(?:.*\\\n)*.*)\n(?<output>[\s\S]*)/.exec(text).groups);
}

/** In order: commands (`console` blocks), keys to press, and screens to see (`text` blocks). */
function stepsIn(page) {
  return [...page.matchAll(/^```(\w*)\n([\s\S]*?)^```|<kbd>(\w+)<\/kbd>/gm)].flatMap(([, kind, block, key]) => {
    if (key) return { key: key === 'Enter' ? '\r' : key };
    if (kind === 'text') return { screen: block };
    assert.equal(kind, 'console', 'a block of another kind would go untested');
    return commandsIn(block);
  });
}

/** On the page, three dots stand for the rest of a line, or by themselves for any lines. */
function patternOf(output) {
  const literal = output.replace(VARYING, '#').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`^${literal.replace(/^\\\.\\\.\\\.\n/gm, '(.*\n)*').replace(/\\\.\\\.\\\.$/gm, '.*')}$`);
}

class Terminal {
  printed = '';

  constructor(t) {
    const env = { PATH: process.env.PATH, HOME: scratchFolder(t), TERM: 'xterm', LINES: '24', COLUMNS: '80' };
    this.bash = spawn('bash', { cwd: CHECKOUT, env: { ...env, LANG: 'C.UTF-8' }, detached: true });
    this.closed = once(this.bash, 'close');
    this.bash.stdout.setEncoding('utf8').on('data', (text) => {
      this.printed += text;
    });
    this.type('exec 2>&1\n');
    atEnd(t, async () => {
      if (this.hasProcesses()) process.kill(-this.bash.pid, 'SIGKILL');
      await this.closed;
    });
  }

  hasProcesses() {
    try {
      return process.kill(-this.bash.pid, 0);
    } catch {
      return false;
    }
  }

  type(text) {
    this.printed = '';
    this.bash.stdin.write(text);
  }

  start(command) {
    this.type(`{ ${command}\n}; echo "[exit status $?]"\n`);
  }

  async waitFor(what, check) {
    await eventually(check).catch(() => assert.fail(`expected ${what}\nbut the terminal has:\n${this.printed}`));
  }

  async succeeds() {
    await this.waitFor('the command to end', () => ENDED.test(this.printed));
    assert.equal(ENDED.exec(this.printed)[1], '0', this.printed);
  }

  output() {
    return this.printed.replace(ENDED, '').replace(VARYING, '#');
  }

  /** A full-screen program moves the cursor where the page has white space. */
  shows(screen) {
    const squeezed = (text) => text.replace(/\s/g, '');
    const drawn = squeezed(this.printed.replace(ESCAPE_SEQUENCE, ''));
    return screen.split('\n').every((line) => drawn.includes(squeezed(line)));
  }
}

async function run(terminal, { command, output }) {
  const pattern = patternOf(output);
  const asShown = () => pattern.test(terminal.output());
  // The page says to repeat a trace that was asked for before the article had travelled.
  for (let tries = command.startsWith('tidings trace') ? 20 : 1; tries > 0; tries--) {
    terminal.start(command);
    await terminal.succeeds();
    if (asShown()) return;
  }
  if (command.endsWith('&')) await terminal.waitFor(output, asShown);
  else assert.fail(`$ ${command}\nThe page shows:\n${output}but it printed:\n${terminal.printed}`);
}

test('the tutorial does what it shows', needs('tin', 'script'), async (t) => {
  const steps = stepsIn(await withFreePorts(readFileSync(`${CHECKOUT}/docs/tutorial.md`, 'utf8')));
  assert.ok(steps.some(({ screen }) => screen?.includes('Is anybody there?')));
  const terminal = new Terminal(t);
  for (const [place, step] of steps.entries()) {
    const next = steps[place + 1];
    if (step.screen) await terminal.waitFor(step.screen, () => terminal.shows(step.screen));
    else if (step.key) terminal.type(step.key);
    // A command that draws a screen needs a terminal device, which script gives it.
    else if (next?.screen) terminal.start(`script -qec '${step.command}' /dev/null`);
    else await run(terminal, step);
    if (step.key && !next?.screen) await terminal.succeeds();
  }
  terminal.bash.stdin.end();
  await eventually(() => !terminal.hasProcesses(), 'all that the tutorial started to end');
});
