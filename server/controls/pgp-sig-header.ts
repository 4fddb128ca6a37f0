// X-PGP-Sig, as signcontrol writes it and pgpverify reads it.
import type { Signature } from '../schema/controls.js';
import type { Message } from './message.js';
import type { Signed } from './signatures.js';

const MUST_BE_SIGNED = ['control', 'message-id', 'date'];

function signedText(message: Message, list: string): Buffer {
  const headers = list.split(',').map((name) => `${name}: ${message.signedValue(name)}\n`);
  const text = `X-Signed-Headers: ${list}\n${headers.join('')}\n${message.body.toString('latin1')}`;
  return Buffer.from(text.replaceAll('\r\n', '\n').replace(/(?<![ \t])[ \t]+\n/g, '\n'), 'latin1');
}

function flawInList(message: Message, list: string): string | undefined {
  const names = list.toLowerCase().split(',');
  const [missing, twice] = [
    MUST_BE_SIGNED.find((name) => !names.includes(name)),
    names.find((name) => message.all(name).length > 1),
  ];
  if (new Set(names).size < names.length) return 'its signature lists a header twice';
  if (missing) return `its signature does not cover its ${missing} header`;
  return twice && 'it has two of a signed header';
}

/** What is to be verified, or the answer if there is nothing. */
export function signedPartOf(message: Message): Signed | Signature {
  if (!message.header('X-PGP-Sig')) return { status: 'none', detail: 'it is not signed' };
  const [, list = '', ...lines] = message.header('X-PGP-Sig').split(/\s+/);
  const flaw = flawInList(message, list);
  if (flaw) return { status: 'bad', detail: flaw };
  const signature = Buffer.from(lines.filter((line) => !/^=.{4}$/.test(line)).join(''), 'base64');
  return { text: signedText(message, list), signature };
}
