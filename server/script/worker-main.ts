// The worker that runs the operator's filter script. It is a process, since a thread that runs out of memory can take
// the server with it, and one that hangs in a system call cannot be stopped.
import { writeSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { Worker } from 'node:worker_threads';
import type { ScriptHeads } from '../core/values.js';
import { REPORT_DESCRIPTOR, type Report, type Work } from './messages.js';

type Script = (article: { headers: Record<string, string>; body: Buffer; source: string }) => unknown;

const [path = '', server] = process.argv.slice(2);
const url = pathToFileURL(path).href;

function report(what: Report | undefined): void {
  writeSync(REPORT_DESCRIPTOR, what ? `${JSON.stringify(what)}\n` : '\n');
}

const oneLine = (text: string): string =>
  text
    .slice(0, 300)
    .replace(/\p{Cc}+/gu, ' ')
    .trim();

function described(error: unknown): string {
  const line = /^:(\d+)/.exec((error instanceof Error && error.stack?.split(url)[1]) || '')?.[1];
  return oneLine(error instanceof Error ? `${error}` : inspect(error)) + (line ? ` (line ${line})` : '');
}

function headersOf(texts: string[]): Record<string, string> {
  const headers: Record<string, string> = {};
  for (let i = 0; i < texts.length; i += 2) {
    const name = texts[i] as string;
    if (!Object.hasOwn(headers, name)) headers[name] = texts[i + 1] as string;
  }
  return headers;
}

// `true` might mean either "good" or "spam", so it is not guessed at.
function reportOf(result: unknown): Report | undefined {
  if (!result) return undefined;
  if (typeof result === 'string') return { reason: oneLine(result) || 'it gave no reason' };
  return {
    fault: `it returned ${result === true ? 'true' : `a value of type ${typeof result}`}, and not a reason or nothing`,
  };
}

async function judge(script: Script, { heads, bodies, from }: Work): Promise<void> {
  const { source, articles }: ScriptHeads = JSON.parse(heads.toString());
  for (const { headers, start, end } of articles.slice(from)) {
    try {
      report(reportOf(await script({ headers: headersOf(headers), body: bodies.subarray(start, end), source })));
    } catch (error) {
      report({ fault: `it threw ${described(error)}` });
    }
  }
}

// A signal to the whole process group must leave the worker to serve the uploads that are under way.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
process.on('disconnect', () => process.exit());
process.on('uncaughtException', (error) => {
  report({ fatal: `it threw ${described(error)}` });
  process.exit(1);
});
new Worker(new URL('./worker-watch.js', import.meta.url), { workerData: { server: Number(server) } }).unref();

try {
  const { default: script } = await import(url);
  if (typeof script === 'function') process.on('message', (work: Work) => judge(script, work));
  report(typeof script === 'function' ? {} : { fatal: 'its default export is not a function' });
} catch (error) {
  const isAbsent = (error as { url?: string } | undefined)?.url === url;
  const hint =
    error instanceof SyntaxError && /export|import/.test(error.message) ? '; give its name the ending .mjs' : '';
  report({ fatal: isAbsent ? 'there is no such file' : described(error) + hint });
}
