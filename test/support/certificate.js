// A self-signed certificate for 127.0.0.1. A test that makes one needs openssl.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './site.js';

export function makeCertificate(t) {
  const folder = scratchFolder(t);
  const [cert, key] = [join(folder, 'cert'), join(folder, 'key')];
  const words =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...words.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  return { cert, key, pem: readFileSync(cert, 'latin1') };
}
