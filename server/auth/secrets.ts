// Tokens, cookies and one-time keys are 256 random bits, so a plain hash of one cannot be searched.
// Passwords are not, and get scrypt.
import { hash, randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { Failure } from '../base/failure.js';
import { SerialQueue } from '../base/serial-queue.js';
import { addon } from '../core/addon.js';
import { RecentPasswords } from './recent-passwords.js';

// One of the equivalent settings that OWASP recommends; it takes 32 MiB.
const COST = { N: 2 ** 15, r: 8, p: 3 };

// One at a time, so that guessing cannot take the threads that the relay needs.
const hashing = new SerialQueue();
const MOST_WAITING = 100;

const recent = new RecentPasswords();

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

export function hashOf(secret: string): Buffer {
  return hash('sha256', secret, 'buffer');
}

export function sameSecret(a: string, b: string): boolean {
  return timingSafeEqual(hashOf(a), hashOf(b));
}

function inTurn<T>(work: () => Promise<T>): Promise<T> {
  if (hashing.length >= MOST_WAITING) throw new Failure('TRY_LATER', 'too many passwords are waiting to be checked');
  return hashing.run(work);
}

function deriveKey(password: string, salt: string, cost: typeof COST): Promise<string> {
  const options = { ...cost, maxmem: 256 * cost.N * cost.r };
  return inTurn(
    () =>
      new Promise((resolve, reject) =>
        scrypt(password.normalize('NFKC'), salt, 32, options, (error, key) =>
          error ? reject(error) : resolve(key.toString('base64url')),
        ),
      ),
  );
}

export async function hashPassword(password: string): Promise<string> {
  const salt = newSecret();
  return ['scrypt', COST.N, COST.r, COST.p, salt, await deriveKey(password, salt, COST)].join('$');
}

/** Takes as long without a hash, so that the time does not tell which names exist. */
export async function verifyPassword(password: string, hash: string | undefined): Promise<boolean> {
  const [, N = COST.N, r = COST.r, p = COST.p, salt = '', key = ''] = hash?.split('$') ?? [];
  const cost = { N: Number(N), r: Number(r), p: Number(p) };
  return recent.verify(password, hash ?? '', async () => sameSecret(await deriveKey(password, salt, cost), key));
}

/** Whether it has a form that crypt(3) gives. A locked account's `*` or `!` has not. */
export function isCryptHash(text: string): boolean {
  return /^(\$(?!apr1\$)[a-z0-9]+[$,][!-~]{20,400}|[./0-9A-Za-z]{13}|_[./0-9A-Za-z]{19})$/.test(text);
}

export async function verifyCrypt(password: string, hash: string): Promise<boolean> {
  return sameSecret((await inTurn(() => addon.crypt(password, hash))).toString(), hash);
}
