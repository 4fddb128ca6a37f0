import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { LogLine, LogPage } from '../../schema/articles.js';
import { bounded } from '../arguments.js';
import type { Client } from '../client.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { Exit, exitFor } from '../exit.js';
import { print, say } from '../output.js';

interface Options extends ConnectionOptions {
  follow?: boolean;
  last?: number;
}

const PAGE_LINES = 5000;
const POLL_MS = 500;

/** Time, verdict and ID, and then name=value pairs. A value with blanks is quoted as in JSON. */
function lineOf(line: LogLine): string {
  const word = (text: string): string => (/^[^\s"]+$/.test(text) ? text : JSON.stringify(text));
  const pairs = Object.entries({
    from: line.source,
    run: `${line.run}`,
    sys: `${line.sysRevision}`,
    active: `${line.activeRevision}`,
    links: line.links.join(','),
    sites: line.sites.join(','),
    detail: line.detail,
  }).flatMap(([name, value]) => (value ? [`${name}=${word(value)}`] : []));
  return [line.time, line.verdict, word(line.id || '-'), ...pairs].join(' ');
}

async function log(options: Options): Promise<void> {
  const last = options.last ?? (options.follow ? 10 : undefined);
  let after: string | undefined;
  const catchUp = async (client: Client): Promise<void> => {
    for (let more = true; more; ) {
      const query = after === undefined ? { last, limit: PAGE_LINES } : { after, limit: PAGE_LINES };
      const page = await client.json<LogPage>('/log', { query });
      await print(page.lines.map((line) => (options.json ? JSON.stringify(line) : lineOf(line))));
      [after, more] = [page.next, page.more];
    }
  };
  await withSite(options, 'refuse', catchUp);
  // The site is found afresh each time, so that following neither holds the folder nor ends at a restart.
  for (let trouble = ''; options.follow; ) {
    await delay(POLL_MS);
    trouble = await withSite(options, 'refuse', catchUp).then(
      () => '',
      (error: Error) => {
        if (exitFor(error) !== Exit.tryLater) throw error;
        if (error.message !== trouble) say(`tidings: ${error.message}; still trying`);
        return error.message;
      },
    );
  }
}

export function addLog(program: Command): void {
  program
    .command('log')
    .description('print a line for each stored article and each recent refusal, oldest first')
    .option('-f, --follow', 'print the last ten, and then new ones as they come')
    .option('-n, --last <count>', 'start with the last so many', bounded(parseWhole, 0, PAGE_LINES))
    .action(log);
}
