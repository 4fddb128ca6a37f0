// The files of an INN site, without INN.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '../../dist/server/cli/client.js';
import { socketPath } from '../../dist/server/net/socket-path.js';
import { scratchFolder } from './site.js';

/** Of the passwords "sesame" and "other", as `openssl passwd -5` gives them. */
export const HASHES = {
  sesame: '$5$saltsalt$Arv3XkXcPR5LHLrzVCBdKV5hwRocYIyFvUvGa9tbc06',
  other: '$5$saltsalt$kmJUCIm73946uXVnGZjCdBUolDZJ3cOBx5hc3E.xjEC',
};

const LEAST = {
  'etc/inn.conf': 'pathhost: old.example\npathnews: ROOT\n',
  'etc/newsfeeds': 'ME:::\n',
  'db/active': 'control 0000000000 0000000001 n\njunk 0000000000 0000000001 n\nmisc.test 0000000007 0000000008 y\n',
  'db/history': '',
};

/** In a text, ROOT stands for the site's folder. */
export function writeFiles(root, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof text === 'string' ? text.replaceAll('ROOT', root) : text);
  }
}

export function innFiles(t, files = {}) {
  const root = scratchFolder(t);
  writeFiles(root, { ...LEAST, ...files });
  return { root, conf: join(root, 'etc/inn.conf'), write: (more) => writeFiles(root, more) };
}

/** Through the server's socket. The report has `at(file, line)` for the items about one place. */
export async function migrate(path, server) {
  const client = new Client({ socketPath: socketPath(server.folder) });
  const report = await client.json('/migration/inn', { method: 'POST', query: { path, configurationOnly: true } });
  const at = (name, line) => report.items.filter((item) => item.file.endsWith(`/${name}`) && item.line === line);
  return { ...report, at, outcomes: (name, line) => at(name, line).map(({ outcome }) => outcome) };
}
