// All that a test may be skipped for: what each thing is, how it is detected, and the command that supplies it.
// Detection asks only whether a thing is there. One that is there and broken fails the tests that use it.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { corpusFolder } from './corpus.js';

/** Where bench/inn-peer unpacks INN. */
export const INN_ROOT = join(process.env.INN_PEER_CACHE || '/var/cache/inn-peer', 'root');

const WEED = join(process.env.S3_PEER_CACHE || '/var/cache/s3-peer', 'bin', 'weed');

const linux = process.platform === 'linux';
const isProgram = (name) =>
  name.includes('/')
    ? existsSync(name)
    : (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, name)));
const outputOf = (program, ...words) => execFileSync(program, words, { encoding: 'utf8', stdio: 'pipe' });

function inScratchFolder(use) {
  const folder = mkdtempSync(join(tmpdir(), 'tidings-test-'));
  try {
    return use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function cmakeFindsLibraries(folder) {
  writeFileSync(
    join(folder, 'CMakeLists.txt'),
    `cmake_minimum_required(VERSION 3.20)
    project(probe CXX)
    find_package(GTest)
    find_package(ZLIB)
    find_package(OpenSSL)
    if(GTest_FOUND AND ZLIB_FOUND AND OpenSSL_FOUND)
      file(TOUCH \${CMAKE_BINARY_DIR}/found)
    endif()`,
  );
  outputOf('cmake', '-S', folder, '-B', folder);
  return existsSync(join(folder, 'found'));
}

function mayMountTmpfs(folder) {
  const options = { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C' } };
  const { status, stderr } = spawnSync('mount', ['-t', 'tmpfs', 'tmpfs', folder], options);
  if (/superuser|only root|permission denied|not permitted/i.test(stderr)) return false;
  if (status !== 0) throw new Error(`a tmpfs cannot be mounted: ${stderr}`);
  outputOf('umount', folder);
  return true;
}

/** The system's own may have a module that the first on PATH lacks. */
export const pythonWith = (module) =>
  ['python3', '/usr/bin/python3']
    .filter(isProgram)
    .find(
      (python) => outputOf(python, '-c', `import importlib.util as u; print(u.find_spec("${module}"))`) !== 'None\n',
    );

/** Python dropped the module in 3.13. */
export const pythonWithNntplib = () => pythonWith('nntplib');

const fromDebian = (what, packages, isPresent) => ({
  what,
  packages,
  isPresent,
  supply: `sudo apt-get install ${packages.join(' ')}`,
});
const program = (name, debianPackage = name) => fromDebian(name, [debianPackage], () => isProgram(name));

export const NEEDS = {
  cmake: program('cmake'),
  gtest: fromDebian(
    'GoogleTest, zlib and OpenSSL, where CMake finds them',
    ['libgtest-dev', 'zlib1g-dev', 'libssl-dev'],
    () => isProgram('cmake') && inScratchFolder(cmakeFindsLibraries),
  ),
  // Loaded only when asked for, since .ci/run reads this table before anything is built.
  chromium: fromDebian(
    'Chromium, on PATH or named by CHROMIUM',
    ['chromium'],
    () => createRequire(import.meta.url)('../../dist/bench/chromium.js').chromiumPath,
  ),
  bzip2: program('bzip2'),
  xz: program('xz', 'xz-utils'),
  zip: program('zip'),
  zstd: program('zstd'),
  libarchive: fromDebian(
    'libarchive',
    ['libarchive13'],
    () => !linux || outputOf('/sbin/ldconfig', '-p').includes('libarchive.so.13'),
  ),
  canlock: program('canlock'),
  compress: program('compress', 'ncompress'),
  curl: program('curl'),
  faketime: fromDebian('libfaketime, on Linux', ['faketime'], () => linux && isProgram('faketime')),
  gpg: program('gpg', 'gnupg'),
  gpg1: program('gpg1', 'gnupg1'),
  openssl: program('openssl'),
  prlimit: program('prlimit', 'util-linux'),
  suck: program('suck'),
  tin: program('tin'),
  slrn: program('slrn'),
  script: fromDebian("Linux's script", ['bsdutils'], () => linux && isProgram('script')),
  nntplib: fromDebian('a Python older than 3.13, for its nntplib', ['python3'], pythonWithNntplib),
  aiosmtpd: fromDebian('the mail server aiosmtpd', ['python3-aiosmtpd'], () => pythonWith('aiosmtpd')),
  inn: {
    what: 'INN, unpacked on Debian 12',
    isPresent: () => existsSync(join(INN_ROOT, '.complete')),
    supply: 'sudo bench/inn-peer install',
  },
  s3: {
    what: 'SeaweedFS as an S3 store, with curl, on Linux',
    isPresent: () => Boolean(process.env.TEST_S3_PORT) || (linux && existsSync(WEED) && isProgram('curl')),
    supply: 'sudo bench/s3-peer install   # with micromamba on PATH',
  },
  root: {
    what: 'root, to run INN as user news',
    isPresent: () => process.getuid() === 0,
    supply: 'sudo npm test',
  },
  tmpfs: {
    what: 'the right to mount a tmpfs, on Linux',
    packages: ['mount'],
    isPresent: () => linux && isProgram('mount') && inScratchFolder(mayMountTmpfs),
    supply: 'sudo npm test   # a container also needs CAP_SYS_ADMIN',
  },
  shm: {
    what: 'a second file system at /dev/shm, on Linux',
    isPresent: () => existsSync('/dev/shm'),
    supply: 'sudo mkdir /dev/shm && sudo mount -t tmpfs tmpfs /dev/shm',
  },
  corpus: {
    what: 'the corpus, which is not part of the project (see docs/development.md)',
    isPresent: corpusFolder,
    supply: 'TIDINGS_CORPUS=FOLDER npm test',
    /** CI cannot install it. */
    optionalInCi: true,
  },
};

const detected = new Map();

export function isMissing(name) {
  if (!Object.hasOwn(NEEDS, name)) throw new Error(`${name} is not among the needs in test/support/needs.js`);
  if (!detected.has(name)) detected.set(name, NEEDS[name].isPresent());
  return !detected.get(name);
}

/** The options of a test that is skipped if any of these is missing. */
export function needs(...names) {
  const missing = names.filter(isMissing);
  return { skip: missing.length > 0 && `needs ${missing.join(', ')}` };
}

/** The needs that a skip's reason names. None, unless it is a reason that `needs` would give on this machine. */
export function needsBehind(reason) {
  const names = /^needs (.+)$/.exec(reason)?.[1].split(', ') ?? [];
  return names.every((name) => Object.hasOwn(NEEDS, name) && isMissing(name)) ? names : [];
}

export const debianPackages = () => Object.values(NEEDS).flatMap((need) => need.packages ?? []);
