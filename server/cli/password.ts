import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { UsageError } from './exit.js';

/** Asked twice without echo on a terminal; otherwise the first line of standard input. */
export async function readPassword(name: string): Promise<string> {
  const terminal = process.stdin.isTTY === true;
  const reader = createInterface({
    input: process.stdin,
    output: new Writable({ write: (_text, _encoding, done) => done() }),
    terminal,
  });
  reader.once('SIGINT', () => process.exit(130));
  const lines = reader[Symbol.asyncIterator]();
  const ask = async (prompt: string): Promise<string> => {
    if (terminal) process.stderr.write(prompt);
    const { value = '' } = await lines.next();
    if (terminal) process.stderr.write('\n');
    return value;
  };
  try {
    const password = await ask(`New password for ${name}: `);
    if (terminal && password !== (await ask('Again: '))) throw new UsageError('the two passwords differ');
    return password;
  } finally {
    reader.close();
  }
}
