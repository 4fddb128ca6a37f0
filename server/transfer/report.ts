// Makes an import's report from what the core has counted, and the account that is kept of it.
import { addCounts, totalOf, withoutZeros } from '../base/counts.js';
import type { CoreImport } from '../core/values.js';
import type { ImportAccount, ImportReport, ImportSummary } from '../schema/transfer.js';

const MOST_KEPT_OF_A_LIST = 1000;

export function emptyReport(dryRun: boolean): ImportReport {
  const files = { files: 0, filesRead: 0, links: 0, filesSkipped: 0, filesUnreadable: 0, filesResumed: 0, bytes: 0 };
  const verdicts = { found: 0, offered: 0, accepted: 0, duplicate: 0, rejected: 0, damaged: 0, cut: 0, unfiled: 0 };
  const accepted = { acceptedBytes: 0, junked: 0, mended: 0, unquoted: 0, renumbered: 0, doomed: 0 };
  const others = { unsure: 0, historyLines: 0, remembered: 0, reasons: {}, mends: {} };
  const lists = { byFile: [], skipped: [], doubts: [], policy: [], warnings: [] };
  const timing = { real: 0, user: 0, sys: 0, estimated: false, stages: {} };
  return { dryRun, ...files, ...verdicts, ...accepted, ...others, ...lists, timing };
}

function outcomesOf(found: number, verdicts: CoreImport['verdicts']) {
  const { accepted, duplicate, damaged, ...reasons } = verdicts;
  const unfiled = found - totalOf(verdicts);
  return { accepted, duplicate, damaged, rejected: totalOf(reasons), reasons: withoutZeros(reasons), unfiled };
}

/** `shown` gives the name that people know a file by. */
export function addTo(report: ImportReport, result: CoreImport, shown: (file: string) => string): void {
  const { sums } = result;
  const named = <One extends { file: string }>(one: One): One => ({ ...one, file: shown(one.file) });
  for (const name of Object.keys(sums) as (keyof typeof sums)[]) report[name] += sums[name];
  Object.assign(report, outcomesOf(sums.found, result.verdicts));
  report.offered = report.accepted + report.duplicate + report.rejected;
  report.mends = withoutZeros(result.mends);
  report.skipped = report.skipped.concat(result.skipped.map(named));
  report.doubts = result.doubts.map(named);
  const rows = result.byFile.map(({ verdicts, ...row }) => named({ ...row, ...outcomesOf(row.found, verdicts) }));
  report.byFile = [...rows.slice(1), ...rows.slice(0, 1)].filter((row) => row.found + row.unsure > 0);
  if (sums.doomed === 0) return;
  const count = sums.doomed.toLocaleString('en-US');
  report.warnings.push(
    `the next expire would delete ${count} of these articles; to keep them, lengthen the times in explist first`,
  );
}

type FileCounts = ImportReport['byFile'][number];

/** The first rows, and one without a name for all the others, so that they still add up. */
function fewerRows(rows: FileCounts[]): FileCounts[] {
  if (rows.length <= MOST_KEPT_OF_A_LIST) return rows;
  const others = rows.slice(MOST_KEPT_OF_A_LIST).reduce(
    (sum, row) => {
      for (const name of [
        'found',
        'accepted',
        'duplicate',
        'rejected',
        'damaged',
        'cut',
        'unfiled',
        'mended',
        'unsure',
      ] as const)
        sum[name] += row[name];
      addCounts(sum.reasons, row.reasons);
      return sum;
    },
    {
      file: '',
      found: 0,
      accepted: 0,
      duplicate: 0,
      rejected: 0,
      damaged: 0,
      cut: 0,
      unfiled: 0,
      mended: 0,
      unsure: 0,
      reasons: {},
    },
  );
  return [...rows.slice(0, MOST_KEPT_OF_A_LIST), others];
}

export function accountOf(name: string, by: string, whole: ImportReport): Omit<ImportAccount, 'id'> {
  const skipped = whole.skipped.slice(0, MOST_KEPT_OF_A_LIST);
  const report = {
    ...whole,
    skipped,
    doubts: whole.doubts.slice(0, MOST_KEPT_OF_A_LIST),
    byFile: fewerRows(whole.byFile),
  };
  return { name, by, finished: new Date().toISOString(), report, moreSkipped: whole.skipped.length - skipped.length };
}

export function summaryOf({ name, by, finished, report }: Omit<ImportAccount, 'id'>): Omit<ImportSummary, 'id'> {
  const { stopped, found, accepted, duplicate, rejected, damaged, unsure, filesSkipped } = report;
  return { name, by, finished, stopped, found, accepted, duplicate, rejected, damaged, unsure, filesSkipped };
}

/** An account from an earlier release lacks some counts. */
export function completed(account: ImportAccount): ImportAccount {
  const { report } = account;
  return {
    ...account,
    report: { ...emptyReport(false), ...report, found: report.found ?? report.offered + report.damaged },
  };
}
