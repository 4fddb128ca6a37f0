// Control messages, signed by GnuPG in the form that INN's pgpverify reads.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash, generateKeyPairSync, sign } from 'node:crypto';
import { article } from './articles.js';
import { atEnd, scratchFolder } from './site.js';

export const control = (name, command, { body, headers = 'Approved: a@test.example\n' } = {}) =>
  article(name, { headers: `Control: ${command}\n${headers}`, body });

/** `detach` gives the armoured signature of some bytes. */
function signing(detach) {
  return {
    sign(text, { names = 'Subject,Control,Message-ID,Date,From,Sender', flags = ['--textmode'] } = {}) {
      const value = (name) => new RegExp(`^${name}: (.*)`, 'm').exec(text)?.[1] ?? '';
      const headers = names.split(',').map((name) => `${name}: ${value(name)}\n`);
      const signed = `X-Signed-Headers: ${names}\n${headers.join('')}${text.slice(text.indexOf('\n\n') + 1)}`;
      const armored = detach(Buffer.from(signed.replace(/[ \t]+$/gm, ''), 'latin1'), flags);
      const lines = /\n\n([^-]*)\n-/.exec(armored)[1].replaceAll('\n', '\n\t');
      return text.replace('\n\n', () => `\nX-PGP-Sig: GnuPG_v2 ${names}\n\t${lines}\n\n`);
    },
  };
}

export function signer(t, userId, algorithm = 'ed25519') {
  const home = scratchFolder(t);
  atEnd(t, () => spawnSync('gpgconf', ['--homedir', home, '--kill', 'all']));
  const gpg = (words, input) =>
    execFileSync('gpg', ['--homedir', home, '--batch', '--quiet', '--armor', ...words], {
      input,
      stdio: 'pipe',
      maxBuffer: 2 ** 24,
    }).toString('latin1');
  gpg(['--passphrase', '', '--quick-generate-key', userId, algorithm, 'sign', 'never']);
  return {
    home,
    key: gpg(['--export']),
    ...signing((bytes, flags) => gpg([...flags, '--detach-sign'], bytes)),
    clearsign: (text, flags = []) => gpg([...flags, '--clearsign'], Buffer.from(text, 'latin1')),
  };
}

const bigEndian = (value, bytes) => Buffer.from(value.toString(16).padStart(bytes * 2, '0'), 'hex');
const packet = (tag, body) => Buffer.concat([Buffer.of(0x81 | (tag << 2)), bigEndian(body.length, 2), body]);
const armored = (kind, data) =>
  `-----BEGIN PGP ${kind}-----\nVersion: 2.6.3\n\n${data.toString('base64').replace(/.{64}(?=.)/g, '$&\n')}\n-----END PGP ${kind}-----\n`;

function mpi(bytes) {
  const digits = bytes.subarray(bytes.findIndex((byte) => byte !== 0));
  return Buffer.concat([bigEndian(digits.length * 8 - (Math.clz32(digits[0]) - 24), 2), digits]);
}

/** No GnuPG makes the keys of PGP 2 any more, so this lays out their packets as RFC 4880 describes version 3. */
export function pgp2Signer(userId) {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const [n, e] = ['n', 'e'].map((part) => Buffer.from(publicKey.export({ format: 'jwk' })[part], 'base64url'));
  const key = packet(6, Buffer.concat([Buffer.of(3), bigEndian(830_000_000, 4), Buffer.of(0, 0, 1), mpi(n), mpi(e)]));
  const signature = (kind, bytes, made = Date.now()) => {
    const hashed = Buffer.concat([Buffer.of(kind), bigEndian(Math.floor(made / 1000), 4)]);
    const all = Buffer.concat([bytes, hashed]);
    const [check, value] = [createHash('md5').update(all).digest().subarray(0, 2), sign('md5', all, privateKey)];
    return packet(2, Buffer.concat([Buffer.of(3, 5), hashed, n.subarray(-8), Buffer.of(1, 1), check, mpi(value)]));
  };
  const ofText = (text, made) =>
    armored('SIGNATURE', signature(1, Buffer.from(text.replaceAll('\n', '\r\n'), 'latin1'), made));
  const name = Buffer.from(userId);
  const binaryKey = Buffer.concat([key, packet(13, name), signature(0x10, Buffer.concat([key, name]))]);
  return {
    binaryKey,
    key: armored('PUBLIC KEY BLOCK', binaryKey),
    fingerprint: createHash('md5').update(n).update(e).digest('hex').toUpperCase(),
    ...signing((bytes) => ofText(bytes.toString('latin1'))),
    clearsign: (text, made) => `-----BEGIN PGP SIGNED MESSAGE-----\n\n${text}${ofText(text.slice(0, -1), made)}`,
  };
}
