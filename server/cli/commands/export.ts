import { open, rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { type Command, Option } from 'commander';
import { exportForms } from '../../schema/names.js';
import type { ExportRequest } from '../../schema/transfer.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { toStandardOutput } from '../deliveries.js';
import { CommandError, Exit, UsageError } from '../exit.js';
import { counted, progress, show, size } from '../output.js';

type Options = ConnectionOptions & ExportRequest & { out?: string };

/** A file that is not finished is removed. Returns its size. */
async function writeNewFile(path: string, bytes: AsyncIterable<Buffer>): Promise<number> {
  const file = await open(path, 'wx').catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(`cannot write ${path}: ${error.code === 'EEXIST' ? 'it is there already' : error.message}`);
  });
  const bar = progress(path, undefined);
  const write = async (pieces: AsyncIterable<Buffer>): Promise<void> => {
    for await (const piece of pieces) await file.writeFile(piece).then(() => bar.add(piece.length));
  };
  try {
    await (path.endsWith('.gz') ? pipeline(bytes, createGzip(), write) : write(bytes));
    await file.sync();
    return (await file.stat()).size;
  } catch (error) {
    await rm(path);
    throw new CommandError(Exit.tryLater, `the export broke off: ${(error as Error).message}`);
  } finally {
    bar.stop();
    await file.close();
  }
}

async function* sayingIfEmpty(bytes: AsyncIterable<Buffer>, onlyHere?: boolean): AsyncGenerator<Buffer> {
  let empty = true;
  for await (const piece of bytes) {
    empty = false;
    yield piece;
  }
  if (empty)
    process.stderr.write(
      `tidings: no article is ${onlyHere ? 'only here' : 'in those groups and between those dates'}\n`,
    );
}

async function exportNews(options: Options): Promise<void> {
  const { format, groups, since, until, onlyHere, out } = options;
  if (!out && (format === 'tree' || (process.stdout.isTTY && format !== 'history')))
    throw new UsageError('name a place for it with --out');
  await withSite(options, 'refuse', async (client) => {
    const query = { format, groups, since, until, onlyHere };
    if (out && format === 'tree') {
      const { articles } = await client.json<{ articles: number }>('/export/tree', {
        method: 'POST',
        query: { ...query, folder: resolve(out) },
      });
      return show(options.json, { out, articles }, () => [`${out}: ${counted(articles, 'article')}`]);
    }
    const response = await client.open('/export', { query });
    if (!out) return toStandardOutput(sayingIfEmpty(response, onlyHere));
    const bytes = await writeNewFile(out, sayingIfEmpty(response, onlyHere)).finally(() => response.destroy());
    return show(options.json, { out, bytes }, () => [`${out}: ${size(bytes)}`]);
  });
}

export function addExport(program: Command): void {
  program
    .command('export')
    .description('write articles out, in a form that other software reads')
    .addOption(new Option('--format <form>', "history is C News's text form").choices(exportForms).default('batch'))
    .option('--groups <patterns>', 'as in sys (default: all)')
    .option('--since <date>', 'only articles dated from then on, in ISO 8601; UTC unless it names a zone')
    .option('--until <date>', 'only those dated before then')
    .option('--only-here', 'on a site that another machine has taken over: those that did not reach the bucket')
    .option(
      '--out <path>',
      'a new file, gzipped if it ends in .gz; or for a tree, an empty folder (default: standard output)',
    )
    .action(exportNews);
}
