// GnuPG 1, for the keys and signatures that OpenPGP.js holds too old. Each call has a home of its own, which holds
// nothing but the keys in question. No keyserver is named and no options file is read, so it never uses the network.
import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withScratch } from '../base/scratch-folder.js';

const TIME_LIMIT_SECONDS = 10;
const MOST_OUTPUT_BYTES = 4 * 2 ** 20;
const OPTIONS = [
  ...['--no-options', '--batch', '--no-tty', '--lock-never', '--no-random-seed-file', '--trust-model', 'always'],
  ...['--no-auto-key-locate', '--keyserver-options', 'no-auto-key-retrieve', '--no-sig-cache'],
  ...['--allow-weak-digest-algos', '--allow-non-selfsigned-uid', '--ignore-time-conflict'],
];

/** It gave no answer, which says nothing about the key or the signature. */
export class Gnupg1Unavailable extends Error {}

export interface ListedKey {
  fingerprint: string;
  userIds: string[];
  /** Its number in RFC 4880 section 9.1. */
  algorithm: number;
  bits: number;
  revoked: boolean;
  canSign: boolean;
}

export type Verdict =
  | { is: 'good'; fingerprint: string; made: Date; hash: number }
  | { is: 'unknown-key'; keyId: string }
  | { is: 'bad' | 'unsupported' | 'expired' };

function causeOf({ code, killed }: { code?: unknown; killed?: boolean }): string {
  if (code === 'ENOENT') return 'GnuPG 1 is not installed (the program gpg1, from the package gnupg1)';
  return killed ? `gpg1 did not finish within ${TIME_LIMIT_SECONDS} seconds` : `gpg1 failed (${code ?? 'it crashed'})`;
}

function run(data: string, files: Record<string, Buffer>, words: string[]): Promise<{ ok: boolean; lines: string[] }> {
  return withScratch(data, async (home) => {
    for (const [name, bytes] of Object.entries(files)) await writeFile(join(home, name), bytes);
    const limits = { timeout: TIME_LIMIT_SECONDS * 1000, killSignal: 'SIGKILL', maxBuffer: MOST_OUTPUT_BYTES } as const;
    const options = { ...limits, cwd: home, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
    return new Promise((resolve, reject) => {
      execFile('gpg1', ['--homedir', '.', ...OPTIONS, ...words], options, (error, output) => {
        if (error && typeof error.code !== 'number') reject(new Gnupg1Unavailable(causeOf(error)));
        else resolve({ ok: !error, lines: output.split('\n') });
      }).stdin?.end();
    });
  });
}

/** Undefined if it cannot read the key. The fields are those of doc/DETAILS in GnuPG. `data` is the site's folder. */
export async function listKey(data: string, key: Buffer): Promise<ListedKey | undefined> {
  const words = ['--with-colons', '--fixed-list-mode', '--fingerprint', '--list-keys'];
  const records = (await run(data, { 'pubring.gpg': key }, words)).lines.map((line) => line.split(':'));
  const [primary, print] = ['pub', 'fpr'].map((type) => records.find((record) => record[0] === type));
  if (!primary || !print?.[9]) return undefined;
  const unescaped = (text = ''): string => text.replaceAll('\\x3a', ':');
  return {
    fingerprint: print[9],
    userIds: records.filter(([type, validity]) => type === 'uid' && validity !== 'r').map((uid) => unescaped(uid[9])),
    algorithm: Number(primary[3]),
    bits: Number(primary[2]),
    revoked: primary[1] === 'r',
    canSign: records.some((record) => /^[ps]ub$/.test(record[0] ?? '') && record[11]?.includes('s')),
  };
}

/** The fingerprint of a good one has 40 digits; that of a PGP 2 key is padded with zeros. */
export async function verifyDetached(data: string, keys: Buffer[], signature: Buffer, text: Buffer): Promise<Verdict> {
  const files = { 'pubring.gpg': Buffer.concat(keys), signature, text };
  const { ok, lines } = await run(data, files, ['--status-fd', '1', '--verify', 'signature', 'text']);
  const status = (name: string): string[] | undefined =>
    lines.map((line) => line.split(' ').slice(1)).find(([first]) => first === name);
  const [valid, missing] = [status('VALIDSIG'), status('NO_PUBKEY')];
  if (ok && valid && status('GOODSIG'))
    return {
      is: 'good',
      fingerprint: valid[10] ?? '',
      made: new Date(Number(valid[3]) * 1000),
      hash: Number(valid[8]),
    };
  if (missing) return { is: 'unknown-key', keyId: missing[1] ?? '' };
  if (['EXPSIG', 'EXPKEYSIG', 'REVKEYSIG'].some(status)) return { is: 'expired' };
  return { is: status('ERRSIG')?.[6] === '4' ? 'unsupported' : 'bad' };
}
