// TLS from certificate files, which are read again when they change.
import { readFileSync } from 'node:fs';
import type { Server } from 'node:net';
import { createSecureContext } from 'node:tls';
import { causeOf } from '../base/causes.js';
import { Failure } from '../base/failure.js';
import type { Logger } from '../base/logger.js';

const POLL_MS = 2000;

export interface TlsCredentials {
  cert: string;
  key: string;
}

/** Paths, each empty if it is not given. */
export type CertificateFiles = { tlsCert: string; tlsKey: string };

function read({ tlsCert, tlsKey }: CertificateFiles): TlsCredentials {
  return { cert: readFileSync(tlsCert, 'latin1'), key: readFileSync(tlsKey || tlsCert, 'latin1') };
}

/** Undefined if there is no certificate. */
export function credentialsOf(settings: CertificateFiles): TlsCredentials | undefined {
  if (!settings.tlsCert && settings.tlsKey) throw new Failure('BAD_REQUEST', '--tls-key needs --tls-cert');
  if (!settings.tlsCert) return undefined;
  try {
    const credentials = read(settings);
    createSecureContext(credentials);
    return credentials;
  } catch (error) {
    throw new Failure('BAD_REQUEST', `cannot use the certificate ${settings.tlsCert} and its key: ${causeOf(error)}`);
  }
}

// Contents are compared, since renewals often swap a symbolic link, and one file may change before the other.
export function reloadWhenRenewed(
  server: Server,
  settings: CertificateFiles,
  first: TlsCredentials,
  logger: Logger,
  use: (renewed: TlsCredentials) => void,
): void {
  let [tried, lastCause] = [first, ''];
  const poll = (): void => {
    try {
      const now = read(settings);
      if (now.cert === tried.cert && now.key === tried.key) return;
      tried = now;
      createSecureContext(now);
      use(now);
      lastCause = '';
      logger.info({}, 'the certificate was reloaded');
    } catch (error) {
      const cause = causeOf(error);
      if (cause !== lastCause) logger.warn({ cause }, 'the new certificate cannot be used, so the old one stays');
      lastCause = cause;
    }
  };
  const timer = setInterval(poll, POLL_MS).unref();
  server.once('close', () => clearInterval(timer));
}
