// Names each file of INN's configuration that nothing else in the report does.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readLines } from './files.js';
import type { InnConf } from './inn-conf.js';
import type { Report } from './report.js';

const FILTERS = ['filter_innd.pl', 'filter_innd.py', 'filter_nnrpd.pl', 'startup_innd.pl'];

const REASONS: [RegExp, string][] = [
  [/^actsync\./, '"Fetch its groups" on a neighbour\'s page takes groups from another server'],
  [/^(buffindexed|ovdb|ovsqlite)\.conf$/, 'this site makes overviews itself'],
  [/^cycbuff\.conf$/, 'all articles are in one log; max-spool-bytes caps it'],
  [/^distrib(\.pats|utions)$/, 'posts get no Distribution header but their own, and readers no list of them'],
  [/^inn-radius\.conf$/, 'no RADIUS server is asked; add its users with "tidings passwd"'],
  [/^innreport\.conf$/, '"tidings report" gives the daily report'],
  [/^innwatch\.ctl$/, 'the site watches itself, and TIDINGS_ALERT_URL or TIDINGS_ALERT_MAIL tells you'],
  [/^innshellvars/, "it is for INN's scripts"],
  [/^localgroups$/, 'to keep these groups from a checkgroups, give them a control rule that says to ignore'],
  [/^motd\.(innd|news)$/, 'there is one message of the day, which is that of motd.nnrpd'],
  [/^news2mail\.cf$/, 'no mail is made of articles; "tidings batch SITE --exec COMMAND" can hand them to a gateway'],
  [/^nnrpd\.track$/, 'readers are not tracked; the trace of a post names its poster'],
  [/^send-uucp\.cf$/, 'for each site, run "tidings batch SITE --exec \'uux - -r SITE!rnews\'" from cron'],
  [/\.pem$/, 'give the certificate and its key to --nntps-cert and --nntps-key'],
];

/** One that cannot be read is taken to say something. */
function saysAnything(file: string): boolean {
  try {
    return statSync(file).isFile() && readLines(file)?.length !== 0;
  } catch {
    return true;
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

export function reportOtherFiles(conf: InnConf, report: Report): void {
  for (const file of FILTERS.map((name) => conf.path('pathfilter', name)).filter((one) => existsSync(one)))
    report.leftOut(
      { file },
      `the ${file.endsWith('.py') ? 'Python' : 'Perl'} filter`,
      'it is not run. Use the built-in filters, or write it as a filter script for TIDINGS_FILTER_SCRIPT',
    );
  const folder = conf.path('pathetc');
  const named = new Set(report.items.map(({ file }) => file));
  const unknown: string[] = [];
  for (const name of namesIn(folder)) {
    const file = join(folder, name);
    if (named.has(file) || !saysAnything(file)) continue;
    const why = REASONS.find(([shape]) => shape.test(name))?.[1];
    if (why) report.leftOut({ file }, 'the whole file', why);
    else unknown.push(name);
  }
  if (unknown.length > 0) report.leftOut({ file: folder }, unknown.join(', '), 'nothing was taken from these files');
}
