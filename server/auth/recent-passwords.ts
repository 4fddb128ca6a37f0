// A newsreader signs in on every connection, and scrypt checks one password at a time. So a password that has just
// been found right is remembered, in memory only, as a digest under a key that ends with the process.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';

export class RecentPasswords {
  private readonly key = randomBytes(32);
  /** By the stored hash, so that a new password leaves the old one nothing to match. The longest unused is first. */
  private readonly known = new Map<string, { digest: Buffer; expiry: NodeJS.Timeout }>();

  constructor(
    private readonly most = 10_000,
    private readonly unusedMs = 15 * 60_000,
  ) {}

  /** A wrong password makes it forget the right one, so that guesses cannot be tried at the speed of a digest. */
  async verify(password: string, hash: string, verifySlowly: () => Promise<boolean>): Promise<boolean> {
    const digest = createHmac('sha256', this.key).update(`${hash}\n${password}`).digest();
    const known = this.known.get(hash);
    this.forget(hash);
    if (!(known && timingSafeEqual(known.digest, digest)) && !(await verifySlowly())) return false;
    this.forget(hash); // another connection may have signed in meanwhile
    this.known.set(hash, { digest, expiry: setTimeout(() => this.forget(hash), this.unusedMs).unref() });
    const [oldest = ''] = this.known.keys();
    if (this.known.size > this.most) this.forget(oldest);
    return true;
  }

  private forget(hash: string): void {
    clearTimeout(this.known.get(hash)?.expiry);
    this.known.delete(hash);
  }
}
