import type { IncomingMessage } from 'node:http';
import { type Command, Option } from 'commander';
import { parseSize } from '../../config/settings.js';
import type { Compression } from '../../schema/feeds.js';
import { compressions } from '../../schema/names.js';
import { bounded } from '../arguments.js';
import { type Client, connectionFailed } from '../client.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { type Deliver, toCommand, toFolder, toStandardOutput } from '../deliveries.js';
import { UsageError } from '../exit.js';
import { counted, progress, say, show, size } from '../output.js';

interface Options extends ConnectionOptions {
  size?: number;
  compress: Compression;
  out?: string;
  exec?: string;
}

interface Sent {
  articles: number;
  bytes: number;
  file?: string;
}

async function* withProgress(
  response: IncomingMessage,
  site: string,
  total: number | undefined,
): AsyncGenerator<Buffer> {
  const bar = progress(site, total);
  try {
    for await (const piece of response) {
      bar.add(piece.length);
      yield piece;
    }
  } catch (error) {
    throw connectionFailed(error);
  } finally {
    bar.stop();
  }
}

/** Undefined if nothing is queued. */
async function sendOne(client: Client, site: string, options: Options, deliver: Deliver): Promise<Sent | undefined> {
  const feed = `/feeds/${encodeURIComponent(site)}`;
  const response = await client.open(`${feed}/batch`, {
    query: { maxBytes: options.size, compress: options.compress },
  });
  try {
    if (response.statusCode === 204) return undefined;
    const { 'tidings-cursor': cursor, 'tidings-articles': articles, 'tidings-bytes': bytes } = response.headers;
    if (!cursor) throw new UsageError('the answer has no cursor; is that the URL of a Tidings site?');
    const file = await deliver(withProgress(response, site, options.compress === 'none' ? Number(bytes) : undefined));
    await client.json(`${feed}/ack`, { method: 'POST', body: { cursor } });
    return { articles: Number(articles), bytes: Number(bytes), file };
  } finally {
    response.destroy();
  }
}

function inWords(site: string, sent: Sent): string {
  return `${sent.file ?? site}: ${counted(sent.articles, 'article')}, ${size(sent.bytes)}`;
}

async function drain(client: Client, site: string, options: Options, deliver: Deliver): Promise<void> {
  for (let first = true; ; first = false) {
    const sent = await sendOne(client, site, options, deliver);
    if (!sent) return first ? say(`nothing is queued for ${site}`) : undefined;
    await show(options.json, { site, ...sent }, () => [inWords(site, sent)]);
  }
}

async function batch(site: string, options: Options): Promise<void> {
  const { out, exec } = options;
  if (out === '' || exec?.trim() === '') throw new UsageError('--out needs a folder, and --exec a command');
  if (!out && !exec && process.stdout.isTTY) {
    throw new UsageError('a batch written to the terminal would be lost; redirect it, or use --out or --exec');
  }
  await withSite(options, 'refuse', async (client) => {
    if (out) return drain(client, site, options, toFolder(out, site, options.compress));
    if (exec) return drain(client, site, options, toCommand(exec, site));
    const sent = await sendOne(client, site, { size: Number.MAX_SAFE_INTEGER, ...options }, toStandardOutput);
    say(sent ? inWords(site, sent) : `nothing is queued for ${site}`);
  });
}

export function addBatch(program: Command): void {
  program
    .command('batch')
    .description("hand out a neighbour's queue; without --out or --exec, as one batch on standard output")
    .argument('<site>', 'its name in sys')
    .option(
      '--size <bytes>',
      'the most in a batch, before compression (default: 16MiB; no limit on standard output)',
      bounded(parseSize, 1, Number.MAX_SAFE_INTEGER),
    )
    .addOption(
      new Option('--compress <how>', "how to compress each batch; use gunbatch, not gzip, for a pipe into INN's rnews")
        .choices(compressions)
        .default('none'),
    )
    .addOption(new Option('--out <folder>', 'write the batches there as files').conflicts('exec'))
    .option('--exec <command>', 'run this on each batch as its input; the batch leaves the queue only if it exits 0')
    .action(batch);
}
