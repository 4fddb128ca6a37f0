// On a terminal, a change that would delete news is run dry first, and made only if the person agrees.
import { createInterface } from 'node:readline/promises';
import type { ChangeReport } from '../schema/changes.js';
import { CommandError, Exit } from './exit.js';
import { counted, number, say } from './output.js';

export const YES = ['-y, --yes', 'on a terminal, do not ask before deleting articles'] as const;

/** Its cost, and what else follows from it. */
export function consequencesOf({ loses: { articles, queueEntries }, notes }: ChangeReport): string[] {
  const lost = [
    ...(articles > 0 ? [counted(articles, 'stored article')] : []),
    ...(queueEntries > 0 ? [`${number(queueEntries)} queue ${queueEntries === 1 ? 'entry' : 'entries'}`] : []),
  ];
  return [...(lost.length > 0 ? [`this deletes ${lost.join(' and ')}`] : []), ...notes];
}

async function agrees(): Promise<boolean> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  const ended = new Promise<string>((resolve) => reader.once('close', () => resolve('')));
  const answer = await Promise.race([reader.question('Go ahead? [y/N] ').catch(() => ''), ended]);
  reader.close();
  return /^y(es)?$/i.test(answer.trim());
}

export const mayAsk = (yes?: boolean): boolean => !yes && process.stdin.isTTY && process.stderr.isTTY;

export async function requireAgreement(consequences: string[]): Promise<void> {
  for (const line of consequences) say(line);
  if (!(await agrees())) throw new CommandError(Exit.failed, 'nothing was changed');
}

/** Throws if the answer is no. Gives the tags of what was agreed to, if anything was asked. A script is never asked. */
export async function confirmLosses(
  { yes }: { yes?: boolean },
  dryRun: () => Promise<{ change?: ChangeReport }>,
): Promise<string[] | undefined> {
  if (!mayAsk(yes)) return undefined;
  const { change } = await dryRun();
  if (!change || change.loses.articles + change.loses.queueEntries === 0) return undefined;
  await requireAgreement(consequencesOf(change));
  return change.tags;
}
