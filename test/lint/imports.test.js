// The check that keeps imports and includes in order, run on small trees that break each rule.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { importProblems } from '../../.ci/lint-imports.js';
import { scratchFolder } from '../support/site.js';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));

const SOUND = {
  'native/log/record.h': '#include <vector>\n',
  'native/store/lock.h': '',
  'native/store/store.h': '#include "log/record.h"\n',
  'native/store/store.cc': '#include "store/store.h"\n#include "store/lock.h"\n',
  'native/intake/intake.h': '#include "store/store.h"\n',
  'native/build/unit.cc': '#include "intake/intake.h"\n',
  'server/schema/site.ts': '',
  'server/core/addon.ts': "export const addon = require('../../native/build/Release/tidings.node');\n",
  'server/news/policy.ts': "import { addon } from '../core/addon.js';\n",
  'server/site/site.ts': "import { Policy } from '../news/policy.js';\n",
  'web/components/table.tsx': "import type { Status } from '../../server/schema/site';\n",
  'web/pages/home.tsx': "import { Table } from '../components/table';\n",
};

function problemsWith(t, changes) {
  const root = scratchFolder(t);
  for (const [file, text] of Object.entries({ ...SOUND, ...changes })) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  return importProblems(root, ['native/store/lock.h']);
}

test('a tree that keeps to the order has no problems', (t) => {
  assert.deepEqual(problemsWith(t, {}), []);
});

test('an import from a later folder is refused, however it is written', (t) => {
  for (const text of [
    "import { Site } from '../site/site.js';",
    "import type {\n  Site,\n} from '../site/site.js';",
    "export { Site } from '../site/site.js';",
    "import '../site/site.js';",
    "const load = () => import('../site/site.js');",
  ]) {
    assert.deepEqual(problemsWith(t, { 'server/news/feeds.ts': text }), [
      'server/news/feeds.ts may not use server/site/site.ts: server/site comes after server/news',
    ]);
  }
  assert.deepEqual(problemsWith(t, { 'web/components/link.tsx': "import { Home } from '../pages/home';" }), [
    'web/components/link.tsx may not use web/pages/home.tsx: web/pages comes after web/components',
  ]);
});

test('an include from a later folder is refused', (t) => {
  for (const path of ['intake/intake.h', '../intake/intake.h']) {
    assert.deepEqual(problemsWith(t, { 'native/log/writer.cc': `#include "${path}"` }), [
      'native/log/writer.cc may not use native/intake/intake.h: native/intake comes after native/log',
    ]);
  }
});

test('a cycle within one folder is refused, in both languages', (t) => {
  const problems = problemsWith(t, {
    'native/log/a.h': '#include "log/b.h"',
    'native/log/b.h': '#include "a.h"',
    'server/news/a.ts': "import { b } from './b.js';",
    'server/news/b.ts': "import { c } from './c.js';",
    'server/news/c.ts': "import type { A } from './a.js';",
  });
  assert.deepEqual(problems, [
    'these files form a cycle: native/log/a.h -> native/log/b.h -> native/log/a.h',
    'these files form a cycle: server/news/a.ts -> server/news/b.ts -> server/news/c.ts -> server/news/a.ts',
  ]);
});

test('a folder that is not in the order is refused', (t) => {
  assert.deepEqual(problemsWith(t, { 'native/extra/a.cc': '', 'server/extra/a.ts': '' }), [
    'native/extra/a.cc is in no listed folder; add its folder to ORDER in .ci/lint-imports.js',
    'server/extra/a.ts is in no listed folder; add its folder to ORDER in .ci/lint-imports.js',
  ]);
});

test("a private header, the addon and the server's code stay within their bounds", (t) => {
  const problems = problemsWith(t, {
    'native/intake/intake.cc': '#include "store/lock.h"',
    'server/news/fast.ts': "require('../../native/build/Release/tidings.node');",
    'web/pages/policy.tsx': "import { Policy } from '../../server/news/policy';",
  });
  assert.deepEqual(problems, [
    'native/intake/intake.cc may not use native/store/lock.h: it is private to native/store',
    'server/news/fast.ts loads the addon, which only server/core may do',
    'web/pages/policy.tsx may not use server/news/policy.ts: server does not share it with web',
  ]);
});

test('the command fails once a wrong import is put into a copy of the project', (t) => {
  const root = scratchFolder(t);
  const filter = (path) => path !== join(PROJECT, 'native/build');
  for (const tree of ['native', 'server', 'web'])
    cpSync(join(PROJECT, tree), join(root, tree), { recursive: true, filter });
  appendFileSync(join(root, 'server/base/failure.ts'), "import type { Site } from '../site/site.js';\n");

  const { status, stderr } = spawnSync(process.execPath, [join(PROJECT, '.ci/lint-imports.js'), root], {
    encoding: 'utf8',
  });
  assert.equal(status, 1);
  assert.match(stderr, /^server\/base\/failure\.ts may not use server\/site\/site\.ts/m);
  assert.match(stderr, /^these files form a cycle: .*server\/base\/failure\.ts -> server\/site\/site\.ts/m);
});
