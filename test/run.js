// Runs the C++ and JavaScript tests, and ends with one list of what was skipped: node test/run.js [PATH ...]
// A path is test/native, a folder or a test file. With none, it runs all but the long suites.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { run } from 'node:test';
import { spec } from 'node:test/reporters';
import { fileURLToPath } from 'node:url';
import { corpusFolder } from './support/corpus.js';
import { isMissing, NEEDS, needs, needsBehind } from './support/needs.js';

const TESTS = fileURLToPath(new URL('.', import.meta.url));
const NATIVE = join(TESTS, 'native');
const LONG_SUITES = ['soak', 'shipping'];
const CAUSE_CHARACTERS = 200;

const failures = [];
const skipped = new Map(Object.keys(NEEDS).map((name) => [name, []]));
let passes = 0;

function noteSkip(test, reason) {
  const names = needsBehind(reason);
  if (names.length === 0) failures.push(`${test}: only a missing need may skip a test, and the reason was "${reason}"`);
  for (const name of names) skipped.get(name).push(test);
}

/** GoogleTest's JSON report gives no reason for a skip in version 1.12, so this reads its XML. */
function noteNativeResults(xml) {
  for (const testCase of xml.split('<testcase ').slice(1)) {
    const attribute = (name) => new RegExp(`\\b${name}="([^"]*)"`).exec(testCase)[1];
    const test = `test/native: ${attribute('classname')}.${attribute('name')}`;
    if (testCase.includes('<failure ')) failures.push(test);
    else if (attribute('result') === 'completed') passes++;
    else noteSkip(test, /<skipped .*\n(.*?)\s*]]>/.exec(testCase)?.[1] ?? attribute('result'));
  }
}

function runNative() {
  const { skip } = needs('cmake', 'gtest');
  if (skip) return noteSkip('test/native: all the C++ tests', skip);
  const env = { ...process.env, TIDINGS_CORPUS: corpusFolder() ?? '' };
  const folder = mkdtempSync(join(tmpdir(), 'tidings-test-'));
  const report = join(folder, 'report.xml');
  const { status } = spawnSync('sh', [join(NATIVE, 'run'), `--gtest_output=xml:${report}`], { stdio: 'inherit', env });
  if (existsSync(report)) noteNativeResults(readFileSync(report, 'utf8'));
  else failures.push('test/native: the C++ tests did not build, or did not finish');
  if (existsSync(report) && status !== 0) failures.push(`test/native: the C++ tests ended with status ${status}`);
  rmSync(folder, { recursive: true });
}

async function runJavaScript(files) {
  const title = ({ file, name }) => [...new Set([file, name])].join(': ').replace(TESTS, 'test/');
  const events = run({ files, concurrency: 2 });
  // A log is often read from its end, where the details of the first failure no longer are.
  const cause = ({ details }) => details.error.message.replace(/\s+/g, ' ').trim().slice(0, CAUSE_CHARACTERS);
  events.on('test:fail', (test) => failures.push(`${title(test)} (${cause(test)})`));
  events.on('test:pass', (test) => {
    if (test.skip !== undefined) noteSkip(title(test), test.skip === true ? '' : test.skip);
    else if (test.todo !== undefined) noteSkip(title(test), 'todo');
    else passes++;
  });
  await pipeline(events, new spec(), process.stdout, { end: false });
}

function testFilesAt(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { recursive: true })
    .filter((name) => name.endsWith('.test.js'))
    .map((name) => join(path, name));
}

/** One store serves all the files, since it is slow to start. Undefined if there is none to start. */
async function startObjectStore(files) {
  const needsStore = (file) => /\bneeds\([^)]*'s3'/.test(readFileSync(file, 'utf8'));
  if (process.env.TEST_S3_PORT || !files.some(needsStore) || isMissing('s3')) return undefined;
  const { S3Peer } = await import('../dist/bench/s3.js');
  const store = await S3Peer.launch();
  process.env.TEST_S3_PORT = store.port;
  return store;
}

async function runAll(paths) {
  const isLong = (file) => LONG_SUITES.includes(relative(TESTS, file).split('/')[0]);
  const files = paths.length > 0 ? paths.flatMap(testFilesAt) : testFilesAt(TESTS).filter((file) => !isLong(file));
  corpusFolder(); // A mistaken TIDINGS_CORPUS is said at once.
  const store = await startObjectStore(files); // It gets ready while the C++ tests run.
  try {
    if (paths.length === 0 || paths.includes(NATIVE)) await noteErrorOf(runNative);
    await noteErrorOf(() => store?.ready);
    if (files.length > 0) await runJavaScript(files.sort());
  } finally {
    await store?.stop();
  }
}

async function noteErrorOf(step) {
  try {
    await step();
  } catch (error) {
    failures.push(error.message.trim());
  }
}

function printSummary() {
  const lists = [...skipped].filter(([, tests]) => tests.length > 0);
  for (const [name] of lists) {
    if (process.env.CI && !NEEDS[name].optionalInCi) failures.push(`in CI a skip is a failure, and ${name} is missing`);
  }
  if (passes + failures.length + lists.length === 0) failures.push('no test was found');

  console.log(`\n${failures.length > 0 ? 'FAILED' : 'PASSED'}. Tests that passed: ${passes}.`);
  for (const failure of failures) console.log(`  ${failure}`);
  if (lists.length === 0) console.log('\nNothing was skipped.');
  for (const [name, tests] of lists) {
    console.log(`\n${NEEDS[name].optionalInCi ? 'Not run' : 'Skipped'} for want of ${NEEDS[name].what}:`);
    for (const test of tests) console.log(`  ${test}`);
    console.log(`  To supply it: ${NEEDS[name].supply}`);
  }
}

await noteErrorOf(() => runAll(process.argv.slice(2).map((path) => resolve(path))));
printSummary();
process.exitCode = failures.length > 0 ? 1 : 0;
