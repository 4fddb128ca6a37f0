import type { Command } from 'commander';
import type { CompactReport, CompressionState } from '../../schema/compression.js';
import type { Client } from '../client.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { Exit } from '../exit.js';
import { counted, progress, say, show, size } from '../output.js';

async function withProgress<T>(client: Client, work: Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work;
  let shown: { bar: ReturnType<typeof progress>; done: number; total: number } | undefined;
  const look = async (): Promise<void> => {
    const { running } = await client.json<CompressionState>('/compact');
    if (!running || !timer.hasRef()) return;
    // An earlier run may have to end first.
    if (shown?.total !== running.total) {
      shown?.bar.stop();
      shown = { bar: progress('compressing', running.total), done: 0, total: running.total };
    }
    shown.bar.add(running.done - shown.done);
    shown.done = running.done;
  };
  const timer = setInterval(() => look().catch(() => {}), 250); // the run itself reports any failure
  return work.finally(() => {
    clearInterval(timer.unref());
    shown?.bar.stop();
  });
}

function inWords({ compressed, incompressible, freedBytes, spoolBytes, articleBytes }: CompactReport): string[] {
  return [
    compressed > 0
      ? `compressed ${counted(compressed, 'segment')}, which freed ${size(freedBytes)}`
      : 'there was nothing more to compress',
    ...(incompressible > 0 ? [`${counted(incompressible, 'segment')} would hardly shrink, and stayed plain`] : []),
    `the spool takes ${size(spoolBytes)} for ${size(articleBytes)} of articles`,
  ];
}

async function compact(options: ConnectionOptions): Promise<void> {
  const report = await withSite(options, 'refuse', (client) =>
    withProgress(client, client.json<CompactReport>('/compact', { method: 'POST' })),
  );
  await show(options.json, report, () => inWords(report));
  for (const path of report.damaged) say(`tidings: ${path} is damaged, and was not compressed; run "tidings check"`);
  if (report.damaged.length > 0) process.exitCode = Exit.failed;
}

export function addCompact(program: Command): void {
  program
    .command('compact')
    .description('compress all the articles that are stored now; the site goes on working')
    .action(compact);
}
