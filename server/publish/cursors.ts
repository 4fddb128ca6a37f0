// The place at which a list goes on is enciphered, since its numbers count the site's hidden articles too.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { Failure } from '../base/failure.js';
import type { KeyValueStore } from '../state/key-value-store.js';

// One place always gives the same link, so that a crawler knows when it has seen a page.
const [CIPHER, START] = ['aes-128-cbc', Buffer.alloc(16)];

export class Cursors {
  private readonly key: Buffer;

  constructor(stored: KeyValueStore) {
    const saved = stored.get('cursorKey');
    this.key = saved ? Buffer.from(saved, 'hex') : randomBytes(16);
    try {
      if (!saved) stored.set('cursorKey', this.key.toString('hex'));
    } catch {} // on a full disk, links to later pages last only until a restart
  }

  seal(place: string | null | undefined): string | undefined {
    if (!place) return undefined;
    const cipher = createCipheriv(CIPHER, this.key, START);
    return Buffer.concat([cipher.update(place), cipher.final()]).toString('base64url');
  }

  open(sealed: string): string | undefined {
    if (!sealed) return undefined;
    try {
      const decipher = createDecipheriv(CIPHER, this.key, START);
      const place = Buffer.concat([decipher.update(sealed, 'base64url'), decipher.final()]).toString();
      if (/^\d{1,20}(\.\d{1,16})?$/.test(place)) return place;
    } catch {}
    throw new Failure('BAD_REQUEST', 'this link to a later page is not whole; start again from the first page');
  }
}
