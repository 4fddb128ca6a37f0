// Mails the daily report, with the warnings that are in force.
import { Failure } from '../base/failure.js';
import type { Message } from '../mail/outbox.js';
import type { DailyReport } from '../schema/report.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { mailToOperator } from './operator-mail.js';
import { type OutlookParts, outlookOf } from './outlook.js';
import { reportInWords } from './report-text.js';
import type { Reports } from './reports.js';

export type ReportMailParts = OutlookParts & { reports: Reports; stored: KeyValueStore };

async function mailOf(parts: ReportMailParts, report: DailyReport): Promise<Message> {
  const { warnings } = await outlookOf(parts);
  return mailToOperator(parts.settings, `Daily report for ${report.day}`, [
    ...reportInWords(report),
    '',
    warnings.length > 0 ? 'Warnings in force:' : 'No warning is in force.',
    ...warnings.map(({ message, advice }) => `- ${message} ${advice}`),
  ]);
}

/** Gives the message's number in the outbox. */
export async function mailReport(parts: ReportMailParts, day: string): Promise<number> {
  const report = await parts.reports.of(day);
  const lack = parts.settings.alertMail
    ? parts.outbox.whyNoMail
    : 'this site has no address for it (TIDINGS_ALERT_MAIL)';
  if (lack) throw new Failure('CONFLICT', `the report cannot be mailed, since ${lack}`);
  return parts.outbox.add(await mailOf(parts, report));
}

/** Once, however often the schedule comes round. */
export async function mailYesterdaysReport(parts: ReportMailParts): Promise<void> {
  const report = await parts.reports.of('yesterday');
  if (parts.stored.get('reportedDay') === report.day) return;
  const message = await mailOf(parts, report);
  parts.stored.setWith('reportedDay', report.day, () => parts.outbox.add(message));
}
