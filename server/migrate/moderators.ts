// INN's moderators has the form of this site's, but allows some patterns and addresses that this one does not.
import type { Core } from '../core/core.js';
import type { PolicyLine } from './expiry.js';
import { readLines, unreadable } from './files.js';
import type { InnConf } from './inn-conf.js';
import type { Report } from './report.js';
import { itemsOf, matcherOf } from './wildmat.js';

/** `moderated` are the names of the moderated groups. */
export async function readModerators(
  core: Core,
  conf: InnConf,
  moderated: string[],
  report: Report,
): Promise<PolicyLine[]> {
  const lines: PolicyLine[] = readLines(conf.path('pathetc', 'moderators')) ?? [];
  const otherwise = conf.text('moderatormailer');
  if (otherwise) lines.push({ ...conf.place('moderatormailer'), text: `*:${otherwise}` });
  const isSound = async (text: string): Promise<boolean> =>
    (await core.ask('outline', 'moderators', Buffer.from(text))).errors.length === 0;
  const kept: PolicyLine[] = [];
  for (const line of lines) {
    const [, patterns, address = ''] = /^([^:]+?)\s*:\s*(.*)$/.exec(line.text) ?? [];
    if (!patterns) throw unreadable(line, 'a line is a pattern, a colon and an address');
    const groups = (await isSound(`${patterns}:local`))
      ? patterns
      : moderated.filter(matcherOf(itemsOf(patterns))).join();
    const to = (await isSound(`*:${address}`)) ? address : 'local';
    const differences = [
      groups !== patterns && 'a pattern here has only * and ?, so the moderated groups that fit today are listed',
      to !== address && 'the address is not one plain name@domain, so the posts wait in the queue here',
    ].filter(Boolean);
    if (groups) kept.push({ ...line, text: `${groups}:${to}` });
    if (!groups) report.leftOut(line, line.text, 'a pattern here has only * and ?, and no moderated group fits it');
    else if (differences.length > 0) report.changed(line, line.text, differences.join('; '));
    else report.carried(line, line.text);
  }
  return kept;
}
