// The certificate authorities that Node.js trusts, for calls whose TLS does not pass through it.
import { readFileSync } from 'node:fs';
import tls from 'node:tls';

function usesOpensslStore(): boolean {
  const options = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const chosen = options.match(/(?<=--use[-_])(openssl|bundled)(?=[-_]ca\b)/g)?.at(-1);
  // Distributions build Node.js so that this is its default.
  return chosen ? chosen === 'openssl' : process.config.target_defaults.defines.includes('NODE_OPENSSL_CERT_STORE');
}

function extraAuthorities(): string[] {
  try {
    return [readFileSync(process.env.NODE_EXTRA_CA_CERTS ?? '', 'utf8')];
  } catch {
    return []; // Node.js warns of a file that it cannot read, and goes on without it
  }
}

/** With `systemStore`, those in OpenSSL's default places count too. */
export function usualTrust(): { authorities: readonly string[]; systemStore: boolean } {
  const systemStore = usesOpensslStore();
  // From Node.js 22.15 on. It knows of --use-system-ca as well.
  const listed = (tls as { getCACertificates?(): string[] }).getCACertificates?.();
  return { authorities: listed ?? [...(systemStore ? [] : tls.rootCertificates), ...extraAuthorities()], systemStore };
}
