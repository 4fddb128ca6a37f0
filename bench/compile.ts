// Compiles the benchmark's C++ programs when they are first needed.
import { execFileSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

/** Returns the program's path. */
export function compiled(name: 'floor' | 'lockstep'): string {
  const [program, source] = [pathOf(name), pathOf(`../../bench/${name}/main.cc`)];
  const isNewer = (file: string): boolean => statSync(file).mtimeMs > statSync(program).mtimeMs;
  if (!existsSync(program) || [source, pathOf('../../bench/system_calls.h')].some(isNewer))
    execFileSync(process.env.CXX ?? 'c++', ['-std=c++20', '-O2', '-pthread', '-o', program, source]);
  return program;
}
