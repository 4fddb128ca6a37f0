// Control messages, signed by GnuPG in the form that INN's pgpverify reads.
import { execFileSync, spawnSync } from 'node:child_process';
import { article } from './articles.js';
import { atEnd, scratchFolder } from './site.js';

export const control = (name, command, { body, headers = 'Approved: a@test.example\n' } = {}) =>
  article(name, { headers: `Control: ${command}\n${headers}`, body });

export function signer(t, userId, algorithm = 'ed25519') {
  const home = scratchFolder(t);
  atEnd(t, () => spawnSync('gpgconf', ['--homedir', home, '--kill', 'all']));
  const gpg = (words, input) =>
    execFileSync('gpg', ['--homedir', home, '--batch', '--quiet', '--armor', ...words], {
      input,
      stdio: 'pipe',
    }).toString();
  gpg(['--passphrase', '', '--quick-generate-key', userId, algorithm, 'sign', 'never']);
  return {
    home,
    key: gpg(['--export']),
    sign(text, { names = 'Subject,Control,Message-ID,Date,From,Sender', flags = ['--textmode'] } = {}) {
      const value = (name) => new RegExp(`^${name}: (.*)`, 'm').exec(text)?.[1] ?? '';
      const headers = names.split(',').map((name) => `${name}: ${value(name)}\n`);
      const signed = `X-Signed-Headers: ${names}\n${headers.join('')}${text.slice(text.indexOf('\n\n') + 1)}`;
      const armored = gpg([...flags, '--detach-sign'], Buffer.from(signed.replace(/[ \t]+$/gm, ''), 'latin1'));
      const lines = /\n\n([^-]*)\n-/.exec(armored)[1].replaceAll('\n', '\n\t');
      return text.replace('\n\n', () => `\nX-PGP-Sig: GnuPG_v2 ${names}\n\t${lines}\n\n`);
    },
  };
}
