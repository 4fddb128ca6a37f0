// Fails if a source file imports or includes against the order of its folders, or if files form a cycle.
// Usage: node .ci/lint-imports.js [ROOT]
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A folder may use itself and those listed before it. Imports of types count too. */
const ORDER = {
  native: [
    ...['system', 'article', 'batch', 'policy', 'wire'],
    ...['log', 'catalog', 'store', 'site'],
    ...['intake', 'feed', 'query', 'expire', 'tree', 'transfer', 'trial'],
    ...['nntp', 'addon', 'rnews'],
  ],
  server: [
    ...['base', 'net', 'config', 'schema', 'core', 'state', 'changes'],
    ...[
      'auth',
      'access',
      'runs',
      'script',
      'mail',
      'moderation',
      'news',
      'peers',
      'controls',
      'search',
      'transfer',
      'upkeep',
      'bucket',
      'trials',
    ],
    'migrate',
    'publish',
    ...['site', 'http', 'nntp', 'jobs', 'cli'],
  ],
  web: ['shell', 'components', 'pages', 'shell/frame.tsx', 'shell/app.tsx', 'main.tsx', 'vite.config.ts'],
};

/** The store's insides. Folders after native/store may not include them. */
const PRIVATE_HEADERS = [
  ...['log/log_writer.h', 'log/log_end.h', 'log/segments.h', 'log/segment_scan.h'],
  ...['catalog/catalog.h', 'catalog/checkpoint.h', 'store/recovery.h', 'store/replay.h'],
].map((header) => `native/${header}`);

/** Only these open a site. Everything else is given the parts of it that it uses. */
const SITE_OPENERS = ['native/trial', 'native/addon'];

/** What the console may take from the server. Nothing else crosses from one tree to another. */
const SHARED_WITH_WEB = ['schema', 'base/headings.ts', 'base/mime.ts', 'base/plain-text.ts', 'search/words.ts'].map(
  (path) => `server/${path}`,
);

const ADDON_LOADER = 'server/core';

const INCLUDE = /^\s*#\s*include\s*"([^"]+)"/gm;
const IMPORT = /\b(?:from|import)\s*\(?\s*['"](\.[^'"]*)['"]/g;

const isWithin = (file, path) => file === path || file.startsWith(`${path}/`);

function sourceFiles(root) {
  return Object.keys(ORDER)
    .flatMap((tree) => readdirSync(join(root, tree), { recursive: true }).map((name) => `${tree}/${name}`))
    .filter((file) => /\.(cc|h|tsx?)$/.test(file) && !isWithin(file, 'native/build'))
    .sort();
}

/** The rank is -1 if the file is in no listed folder. A file that is listed by name outranks its folder. */
function placeOf(file) {
  const [tree] = file.split('/');
  const rank = ORDER[tree]?.findLastIndex((entry) => isWithin(file, `${tree}/${entry}`)) ?? -1;
  return { tree, rank, name: `${tree}/${ORDER[tree]?.[rank]}` };
}

/** The project's files that `text` names. The compilers report any that do not exist. */
function dependenciesOf(root, file, text) {
  const isNative = isWithin(file, 'native');
  return [...text.matchAll(isNative ? INCLUDE : IMPORT)].flatMap(([, name]) => {
    const beside = join(dirname(file), name);
    const stem = beside.replace(/\.js$/, '');
    const candidates = isNative ? [beside, join('native', name)] : [`${stem}.ts`, `${stem}.tsx`, `${stem}/index.ts`];
    return candidates.find((candidate) => existsSync(join(root, candidate))) ?? [];
  });
}

/** Undefined if `file` may use `target`. */
function reasonAgainst(file, target, privateHeaders) {
  const [from, to] = [placeOf(file), placeOf(target)];
  if (from.tree !== to.tree) {
    const shared = from.tree === 'web' && SHARED_WITH_WEB.some((path) => isWithin(target, path));
    return shared ? undefined : `${to.tree} does not share it with ${from.tree}`;
  }
  if (to.rank > from.rank) return `${to.name} comes after ${from.name}`;
  if (privateHeaders.includes(target) && from.rank > ORDER.native.indexOf('store'))
    return 'it is private to native/store';
  if (target === 'native/site/site.h' && !SITE_OPENERS.includes(from.name)) return 'take only the parts that are used';
  return undefined;
}

function cyclesIn(graph) {
  const cycles = [];
  const visited = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file]);
    if (visited.has(file)) return;
    visited.add(file);
    for (const target of graph.get(file) ?? []) visit(target, [...path, file]);
  };
  for (const file of graph.keys()) visit(file, []);
  return cycles;
}

/** One sentence for each problem. */
export function importProblems(root, privateHeaders = PRIVATE_HEADERS) {
  const problems = privateHeaders
    .filter((header) => !existsSync(join(root, header)))
    .map((header) => `${header} is listed as private, and does not exist`);
  const graph = new Map();
  for (const file of sourceFiles(root)) {
    const text = readFileSync(join(root, file), 'utf8');
    graph.set(file, new Set(dependenciesOf(root, file, text)));
    if (placeOf(file).rank < 0) {
      problems.push(`${file} is in no listed folder; add its folder to ORDER in .ci/lint-imports.js`);
      continue;
    }
    if (/\.node['"`]/.test(text) && !isWithin(file, ADDON_LOADER)) {
      problems.push(`${file} loads the addon, which only ${ADDON_LOADER} may do`);
    }
    for (const target of graph.get(file)) {
      const reason = reasonAgainst(file, target, privateHeaders);
      if (reason) problems.push(`${file} may not use ${target}: ${reason}`);
    }
  }
  return [...problems, ...cyclesIn(graph).map((cycle) => `these files form a cycle: ${cycle.join(' -> ')}`)];
}

const script = fileURLToPath(import.meta.url);
if (realpathSync(process.argv[1]) === script) {
  const problems = importProblems(process.argv[2] ?? dirname(dirname(script)));
  for (const problem of problems) console.error(problem);
  process.exitCode = problems.length > 0 ? 1 : 0;
}
