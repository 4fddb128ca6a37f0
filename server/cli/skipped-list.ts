// Tells what an import has left out, and where it was unsure. A long list is summed up, and goes whole into a file.
import { appendFileSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { causeOf } from '../base/causes.js';
import type { ImportReport } from '../schema/transfer.js';
import { byCause, skippedInWords } from '../transfer/skipped.js';
import { UsageError } from './exit.js';
import { number, printable, say } from './output.js';

const MOST_LISTED = 20;
const MOST_CAUSES = 10;
const EXAMPLES = 3;

function sayAll(places: ImportReport['skipped'], count: number, what: string): void {
  if (places.length <= MOST_LISTED) {
    for (const one of places) say(skippedInWords(one));
    return;
  }
  const causes = byCause(places);
  for (const [cause, all] of causes.slice(0, MOST_CAUSES)) {
    say(`${number(all.length)} ${what}: ${cause}`);
    for (const one of all.slice(0, EXAMPLES)) say(`  ${skippedInWords(one)}`);
  }
  const others = causes.slice(MOST_CAUSES).reduce((sum, [, all]) => sum + all.length, 0);
  if (others > 0) say(`${number(others)} ${what} for other causes`);
  const unlisted = count - places.length;
  if (unlisted > 0) say(`${number(unlisted)} more ${what}; only the first ${number(places.length)} are listed`);
}

export class SkippedList {
  /** Without `file`, a temporary one is made if it is needed. */
  constructor(private file?: string) {
    try {
      if (file) writeFileSync(file, '');
    } catch (error) {
      throw new UsageError(`cannot write ${file}: ${causeOf(error)}`);
    }
  }

  /** If `quiet`, only a file that was asked for is written. */
  tell({ skipped, filesSkipped, rejected, damaged, doubts, unsure }: ImportReport, quiet = false): void {
    const marked = doubts.map((one) => ({ ...one, cause: `unsure: ${one.cause}` }));
    const long = !quiet && Math.max(skipped.length, doubts.length) > MOST_LISTED;
    if (!quiet) {
      sayAll(skipped, filesSkipped + rejected + damaged, 'left out');
      sayAll(doubts.length > MOST_LISTED ? doubts : marked, unsure, 'unsure');
    }
    if ((long || this.file) && this.write([...skipped, ...marked]) && long) say(`the list is in ${this.file}`);
  }

  private write(skipped: ImportReport['skipped']): boolean {
    try {
      this.file ??= join(mkdtempSync(join(tmpdir(), 'tidings-import-')), 'skipped.txt');
      appendFileSync(this.file, skipped.map((one) => `${printable(skippedInWords(one))}\n`).join(''));
      return true;
    } catch (error) {
      say(`warning: the list of what was left out could not be written: ${causeOf(error)}`);
      return false;
    }
  }
}
