import type { Command } from 'commander';
import type { CompactReport, CompressionState } from '../../schema/compression.js';
import type { Client } from '../client.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { Exit } from '../exit.js';
import { counted, say, show, size } from '../output.js';
import { type Reading, withProgress } from '../with-progress.js';

async function progressOf(client: Client): Promise<Reading | undefined> {
  const { running } = await client.json<CompressionState>('/compact');
  // An earlier run, with another total, may have to end first.
  return running ? { ...running, stage: running.total, name: 'compressing' } : undefined;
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
    withProgress(client.json<CompactReport>('/compact', { method: 'POST' }), () => progressOf(client)),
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
