// A certificate and its key, for connections on which the core speaks TLS itself.
import tls from 'node:tls';
import type { TlsCredentials } from '../net/certificates.js';
import { addon, type TlsHandle } from './addon.js';

const VERSIONS = { TLSv1: 0x301, 'TLSv1.1': 0x302, 'TLSv1.2': 0x303, 'TLSv1.3': 0x304 };

// The ciphers and versions are those of Node.js, so its options, such as --tls-min-v1.3, hold here as they do for HTTPS.
function open({ cert, key }: TlsCredentials): TlsHandle {
  const names = tls.DEFAULT_CIPHERS.split(':');
  const isSuite = (name: string): boolean => /^!?TLS_/.test(name);
  const ciphers = names.filter((name) => !isSuite(name)).join(':');
  return addon.openTlsContext({
    cert,
    key,
    ciphers,
    suites: names.filter(isSuite).join(':'),
    oldestVersion: VERSIONS[ciphers ? tls.DEFAULT_MIN_VERSION : 'TLSv1.3'],
    newestVersion: VERSIONS[tls.DEFAULT_MAX_VERSION],
  });
}

export class TlsContext {
  handle: TlsHandle;

  constructor(credentials: TlsCredentials) {
    this.handle = open(credentials);
  }

  /** Connections that are open keep the old ones. */
  renew(credentials: TlsCredentials): void {
    const old = this.handle;
    this.handle = open(credentials);
    old.release();
  }
}
