import { open, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { type Command, Option } from 'commander';
import { download, nameOfUrl } from '../../net/download.js';
import type { Receipt } from '../../schema/batches.js';
import type { Client } from '../client.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { Exit, exitFor, UsageError } from '../exit.js';
import { counted, number, progress, say, show } from '../output.js';

interface Options extends ConnectionOptions {
  label?: string;
  verdicts?: 'all' | 'rejected';
}

interface Input {
  name: string;
  open(): Promise<{ bytes: Readable; size?: number }>;
}

const REJECTIONS_SHOWN = 10;

function urlInput(text: string): Input {
  if (!URL.canParse(text)) throw new UsageError(`${text} is not a URL`);
  const url = new URL(text);
  return {
    name: nameOfUrl(url),
    async open() {
      const response = await download(url);
      return { bytes: response, size: Number(response.headers['content-length']) || undefined };
    },
  };
}

function fileInput(path: string, size: number): Input {
  return {
    name: path,
    open: async () => ({ bytes: (await open(path)).createReadStream({ highWaterMark: 1 << 20 }), size }),
  };
}

/** A folder is its files, in order of name, leaving out hidden ones. */
async function inputsAt(path: string): Promise<Input[]> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(`cannot read ${path}: ${error.code === 'ENOENT' ? 'there is no such file' : error.message}`);
  });
  if (!found.isDirectory()) return [fileInput(path, found.size)];
  const names = (await readdir(path)).filter((name) => !name.startsWith('.'));
  const inputs: Input[][] = [];
  for (const name of names.sort(new Intl.Collator('en', { numeric: true }).compare)) {
    inputs.push(await inputsAt(join(path, name)));
  }
  return inputs.flat();
}

async function inputsOf(word: string): Promise<Input[]> {
  if (word !== '-') return /^[a-z]+:\/\//i.test(word) ? [urlInput(word)] : inputsAt(word);
  if (process.stdin.isTTY) say('reading a batch from the terminal; name a file instead, or end with Ctrl-D');
  return [{ name: 'standard input', open: async () => ({ bytes: process.stdin }) }];
}

function inWords(name: string, receipt: Receipt, everyArticle: boolean): string[] {
  const { offered, accepted, duplicate, rejected, reasons, damaged, timing } = receipt;
  const why = Object.entries(reasons).map(([reason, count]) => `${number(count)} ${reason}`);
  const listed = everyArticle ? receipt.verdicts : receipt.verdicts.slice(0, REJECTIONS_SHOWN);
  const unlisted = everyArticle ? 0 : rejected - listed.length;
  return [
    `${name}: ${counted(offered, 'article')} in ${timing.real.toFixed(3)} s: ${number(accepted)} accepted, ` +
      `${number(duplicate)} duplicate, ${number(rejected)} rejected${why.length > 0 ? ` (${why.join(', ')})` : ''}` +
      (damaged > 0 ? `; ${counted(damaged, 'damaged place')}` : ''),
    ...listed.map(({ verdict, id, detail, links }) =>
      `  ${verdict} ${id} ${detail ?? links?.join(' ') ?? ''}`.trimEnd(),
    ),
    ...(unlisted > 0 ? [`  and ${number(unlisted)} more; "tidings log" lists them`] : []),
  ];
}

async function send(client: Client, input: Input, options: Options): Promise<Exit> {
  const { bytes, size } = await input.open();
  const bar = progress(input.name, size);
  const query = { label: options.label ?? input.name.slice(-200), verdicts: options.verdicts };
  const answer = client.json<Receipt>('/batches', { method: 'POST', query, body: bytes, alsoAccept: 422 });
  bytes.on('data', (chunk: Buffer) => bar.add(chunk.length));
  const receipt = await answer.finally(bar.stop);
  await show(options.json, { ...receipt, input: input.name }, () =>
    inWords(input.name, receipt, options.verdicts === 'all'),
  );
  for (const { offset, id, cause } of receipt.damage)
    say(`${input.name}: at byte ${offset}${id ? `, ${id}` : ''}: ${cause}`);
  return receipt.damaged > 0 ? Exit.failed : Exit.done;
}

async function rnews(words: string[], options: Options): Promise<void> {
  const inputs = (await Promise.all((words.length > 0 ? words : ['-']).map(inputsOf))).flat();
  // Until all is sent, an early end must not look like success.
  process.exitCode = Exit.tryLater;
  process.exitCode = await withSite(options, 'create', async (client) => {
    let worst: number = Exit.done;
    for (const input of inputs) {
      const exit = await send(client, input, options).catch((error: Error) => {
        const foreseen = exitFor(error);
        if (foreseen === undefined) throw error;
        say(`tidings: ${input.name}: ${error.message}`);
        return foreseen;
      });
      worst = Math.max(worst, exit);
    }
    return worst;
  });
}

export function addRnews(program: Command): void {
  program
    .command('rnews')
    .description('take batches or articles, and exit 0 once they are on disk')
    .argument('[input...]', 'files, folders or http(s) URLs; standard input without one')
    .option('--label <text>', 'name the run (default: the name of the input)')
    .addOption(new Option('--verdicts <which>', 'the articles to list').choices(['all', 'rejected']))
    .action(rnews);
}
