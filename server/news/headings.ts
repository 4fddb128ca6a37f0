// Much news has 8-bit headers in the charset of its body, and the addon knows no charsets.
import { headersOf, rawText } from '../base/mime.js';
import { startOf } from '../core/article-bytes.js';
import type { Core } from '../core/core.js';

const LONGEST_SHOWN = 1000;

interface Named {
  id: string;
  subject: string;
  from?: string;
}

async function reread<Row extends Named>(core: Core, row: Row): Promise<Row> {
  const found = await core.ask('articleById', row.id);
  if (typeof found === 'string') return row;
  const article = await startOf(found);
  const end = article.indexOf('\n\n');
  const headers = await headersOf(await rawText(end < 0 ? article : article.subarray(0, end + 2)));
  const header = (name: string): string | undefined => headers.get(name)?.slice(0, LONGEST_SHOWN);
  return { ...row, subject: header('subject') ?? row.subject, from: row.from && (header('from') ?? row.from) };
}

/** Reads each Subject and From that is not plain ASCII as the article's own page does. MIME words are left. */
export async function inOwnCharsets<Row extends Named>(core: Core, rows: Row[]): Promise<Row[]> {
  const read: Row[] = [];
  for (const row of rows) read.push(/[^ -~\t\n]/.test(row.subject + (row.from ?? '')) ? await reread(core, row) : row);
  return read;
}
