// The runner itself, in a scratch project whose tests pass, fail or skip as each case wants.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { needs } from '../support/needs.js';
import { scratchFolder } from '../support/site.js';

const COPIED = ['run.js', 'support/needs.js', 'support/corpus.js', 'native/run', '../package.json'];

const testFile = (...tests) =>
  `import { test } from 'node:test';\nimport { needs } from '../support/needs.js';\n${tests.join('\n')}`;
const PASSES = "test('passes', () => {});";
const FAILS = "test('fails', () => { throw new Error('as it should'); });";
const WANTS_TIN = "test('reads', needs('tin'), () => { throw new Error('it ran'); });";

const CMAKE_LISTS = `cmake_minimum_required(VERSION 3.20)
project(scratch CXX)
find_package(GTest REQUIRED)
add_executable(native_tests one.cc)
target_link_libraries(native_tests GTest::gtest_main)
`;

/** `files` are named from test/. Its PATH has only the programs in test/bin, unless a run says otherwise. */
function scratchProject(t, files) {
  const tests = join(scratchFolder(t), 'test');
  const write = (name, text) => {
    mkdirSync(dirname(join(tests, name)), { recursive: true });
    writeFileSync(join(tests, name), text, { mode: 0o755 });
  };
  for (const name of COPIED) cpSync(fileURLToPath(new URL(`../${name}`, import.meta.url)), join(tests, name));
  mkdirSync(join(tests, 'bin'));
  for (const [name, text] of Object.entries(files)) write(name, text);
  const run = (env = {}, ...paths) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, ['test/run.js', ...paths], {
      cwd: dirname(tests),
      env: { PATH: join(tests, 'bin'), TIDINGS_CORPUS: '', ...env },
      encoding: 'utf8',
    });
    return { status, stderr, summary: /^(PASSED|FAILED)\. [\s\S]*/m.exec(stdout)?.[0] };
  };
  return { tests, write, run };
}

test('what is missing is listed last with its command, also after a failure, and fails in CI', (t) => {
  const project = scratchProject(t, {
    'new/a.test.js': testFile(PASSES, WANTS_TIN),
    'soak/long.test.js': testFile(FAILS),
    'shipping/long.test.js': testFile(FAILS),
  });
  const list = `
Skipped for want of cmake:
  test/native: all the C++ tests
  To supply it: sudo apt-get install cmake

Skipped for want of GoogleTest, zlib and OpenSSL, where CMake finds them:
  test/native: all the C++ tests
  To supply it: sudo apt-get install libgtest-dev zlib1g-dev libssl-dev

Skipped for want of tin:
  test/new/a.test.js: reads
  To supply it: sudo apt-get install tin
`;
  assert.deepEqual(project.run(), { status: 0, stderr: '', summary: `PASSED. Tests that passed: 1.\n${list}` });

  const inCi = project.run({ CI: 'true' });
  assert.equal(inCi.status, 1);
  assert.match(inCi.summary, /cmake is missing[\s\S]*tin is missing/);
  assert.ok(inCi.summary.endsWith(list));

  project.write('new/b.test.js', testFile(FAILS));
  const { status, summary } = project.run();
  const failure = '  test/new/b.test.js: fails (as it should)';
  assert.deepEqual([status, summary], [1, `FAILED. Tests that passed: 1.\n${failure}\n${list}`]);
});

test('any other skip fails, as do a file that cannot load and a run with no tests', (t) => {
  const project = scratchProject(t, {
    'bin/tin': '',
    'a/skips.test.js': testFile(
      "test('bare', { skip: true }, () => {});",
      "test('slow', (t) => t.skip('too slow'));",
      "test('untrue', { skip: 'needs tin' }, () => {});",
      "test.todo('later');",
    ),
    'a/unknown.test.js': testFile("test('unknown', needs('luck'), () => {});"),
  });
  const { status, summary } = project.run({}, 'test/a');
  assert.equal(status, 1);
  for (const name of ['bare', 'slow', 'untrue', 'later']) assert.match(summary, new RegExp(`${name}: only a missing`));
  assert.match(summary, /^ {2}test\/a\/unknown.test.js \(test failed\)$/m);
  assert.match(project.run({}, 'test/bin').summary, /^FAILED.*\n {2}no test was found/);
});

test('a tool that is there and broken is a failure', (t) => {
  const broken = '#!/bin/sh\necho "out of order" >&2\nexit 1\n';
  const project = scratchProject(t, { 'bin/cmake': broken, 'bin/tin': broken, 'a/a.test.js': testFile(WANTS_TIN) });
  const { status, summary } = project.run();
  assert.equal(status, 1);
  assert.match(summary, /cmake[\s\S]*out of order\n {2}test\/a\/a.test.js: reads \(it ran\)\n\nNothing was skipped/);
});

test('an absent corpus is listed and passes in CI, unless TIDINGS_CORPUS names it', (t) => {
  const project = scratchProject(t, { 'a/a.test.js': testFile("test('answers', needs('corpus'), () => {});") });
  const absent = project.run({ CI: 'true' }, 'test/a');
  assert.equal(absent.status, 0);
  assert.match(absent.summary, /Not run for want of the corpus.*\n.*: answers\n.*TIDINGS_CORPUS=/);
  const named = project.run({ TIDINGS_CORPUS: project.tests }, 'test/a');
  assert.equal(named.status, 1);
  assert.match(named.summary, /TIDINGS_CORPUS names .*, which lacks 20news.batch.gz/);
});

test('the C++ tests', needs('cmake', 'gtest'), async (t) => {
  const project = scratchProject(t, { 'a/a.test.js': testFile(PASSES) });
  const run = (cmakeLists, source) => {
    project.write('native/CMakeLists.txt', cmakeLists);
    project.write('native/one.cc', source);
    const { NODE_TEST_CONTEXT, CI, SANITIZE, TIDINGS_CORPUS, ...env } = process.env;
    return project.run(env);
  };

  await t.test('have their skips and failures in the same list', () => {
    const { status, summary } = run(
      CMAKE_LISTS,
      `#include <gtest/gtest.h>
      TEST(One, Passes) {}
      TEST(One, Answers) { GTEST_SKIP() << "needs corpus"; }
      TEST(One, Fails) { FAIL(); }
      TEST(One, Slow) { GTEST_SKIP() << "too slow"; }
      TEST(One, DISABLED_Off) {}`,
    );
    assert.equal(status, 1);
    assert.match(summary, /passed: 2.\n {2}test\/native: One.Fails\n.*One.Slow: .*"too slow"\n.*DISABLED_Off: only/);
    assert.match(summary, /for want of the corpus.*\n {2}test\/native: One.Answers\n/);
  });
  for (const [fault, cmakeLists, source, shown] of [
    ['a compile error', CMAKE_LISTS, 'int x = undeclared;', /one.cc:1:\d+: error: .*undeclared/],
    ['a broken CMakeLists.txt', `${CMAKE_LISTS}no_such_command()`, '', /Unknown CMake command "no_such_command"/],
  ]) {
    await t.test(`fail on ${fault}, and show it`, () => {
      const { status, stderr, summary } = run(cmakeLists, source);
      assert.equal(status, 1);
      assert.match(stderr, shown);
      assert.match(summary, /passed: 1.\n {2}test\/native: the C\+\+ tests did not build.*\n\nNothing was skipped/);
    });
  }
});
