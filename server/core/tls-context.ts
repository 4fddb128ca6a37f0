// What the core needs to speak TLS: a certificate and its key as the server, and authorities as the client.
import tls from 'node:tls';
import type { TlsCredentials } from '../net/certificates.js';
import { usualTrust } from '../net/trust.js';
import { addon, type TlsHandle, type TlsSide } from './addon.js';

const VERSIONS = { TLSv1: 0x301, 'TLSv1.1': 0x302, 'TLSv1.2': 0x303, 'TLSv1.3': 0x304 };

// The ciphers and versions are those of Node.js, so its options, such as --tls-min-v1.3, hold here as they do for HTTPS.
function open(side: TlsSide): TlsHandle {
  const names = tls.DEFAULT_CIPHERS.split(':');
  const isSuite = (name: string): boolean => /^!?TLS_/.test(name);
  const ciphers = names.filter((name) => !isSuite(name)).join(':');
  return addon.openTlsContext({
    ...side,
    ciphers,
    suites: names.filter(isSuite).join(':'),
    oldestVersion: VERSIONS[ciphers ? tls.DEFAULT_MIN_VERSION : 'TLSv1.3'],
    newestVersion: VERSIONS[tls.DEFAULT_MAX_VERSION],
  });
}

let usualClient: TlsHandle | undefined;

/** `ca` is trusted in place of the usual authorities, which are many, and so are read only once. */
export async function withClientContext<T>(
  ca: string | undefined,
  work: (context: TlsHandle) => Promise<T>,
): Promise<T> {
  if (!ca) {
    usualClient ??= open({ trust: usualTrust() });
    return work(usualClient);
  }
  const own = open({ trust: { authorities: [ca], systemStore: false } });
  return work(own).finally(() => own.release());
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
