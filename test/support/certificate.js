// A certificate, by default self-signed and for 127.0.0.1. A test that makes one needs openssl.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './site.js';

export function makeCertificate(t, { name = 'IP:127.0.0.1', signedBy, days = 30 } = {}) {
  const folder = scratchFolder(t);
  const [cert, key] = [join(folder, 'cert'), join(folder, 'key')];
  const subject = `-subj /CN=${signedBy ? 'signed' : 'test'} -addext subjectAltName=${name}`;
  const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days ${days} ${subject}`.split(' ');
  if (signedBy) words.push('-CA', signedBy.cert, '-CAkey', signedBy.key);
  execFileSync('openssl', [...words, '-keyout', key, '-out', cert], { stdio: 'pipe' });
  return { cert, key, pem: readFileSync(cert, 'latin1') };
}
