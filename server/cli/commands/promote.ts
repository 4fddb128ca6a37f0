import type { Command } from 'commander';
import type { Promotion } from '../../schema/object-store.js';
import { mayAsk, requireAgreement } from '../confirm.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { number, show } from '../output.js';

function consequencesOf({ site, lastWritten, copiedAt, skippedNumbers }: Promotion): string[] {
  return [
    `${site} last wrote to the bucket at ${lastWritten}. If it is still running, it stops taking articles.`,
    `What it took after ${copiedAt} is only there; "tidings export --only-here" on it gives those articles.`,
    `Every group skips ${number(skippedNumbers)} numbers, so that none is given twice.`,
  ];
}

async function promote(options: ConnectionOptions & { dryRun?: boolean }): Promise<void> {
  const asks = !options.dryRun && mayAsk(options.yes);
  const report = await withSite(options, 'refuse', async (client) => {
    const call = (dryRun?: boolean): Promise<Promotion> =>
      client.json('/promote', { method: 'POST', query: { dryRun } });
    if (asks) await requireAgreement(consequencesOf(await call(true)));
    return call(options.dryRun);
  });
  await show(options.json, report, () => [
    ...(asks ? [] : consequencesOf(report)),
    report.dryRun ? 'Nothing was changed.' : `This is ${report.site} now. Point its neighbours and posters here.`,
  ]);
}

export function addPromote(program: Command): void {
  program
    .command('promote')
    .description('make a standby the site; the old one stops taking articles')
    .option('--dry-run', 'say what would happen, and change nothing')
    .option('-y, --yes', 'on a terminal, do not ask first')
    .action(promote);
}
