import type { Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { AlertState, AlertTest } from '../../schema/alerts.js';
import type { DoctorReport } from '../../schema/doctor.js';
import type { DailyReport } from '../../schema/report.js';
import { GROUPS_KEPT } from '../../state/daily-counts.js';
import { reportInWords } from '../../upkeep/report-text.js';
import { bounded } from '../arguments.js';
import { askSite, type ConnectionOptions } from '../connect.js';
import { Exit } from '../exit.js';
import { counted, show, table } from '../output.js';

async function report(day: string, options: ConnectionOptions & { groups?: number; mail?: boolean }): Promise<void> {
  if (options.mail) {
    const call = { method: 'POST', query: { day } };
    const queued = await askSite<{ to: string; message: number }>(options, 'refuse', '/report/mail', call);
    return show(options.json, queued, () => [
      `the report is in the outbox for ${queued.to}, as message ${queued.message}`,
    ]);
  }
  const found = await askSite<DailyReport>(options, 'refuse', '/report', { query: { day, groups: options.groups } });
  await show(options.json, found, () => reportInWords(found));
}

async function doctor(options: ConnectionOptions & { calls: boolean; strict?: boolean }): Promise<void> {
  const found = await askSite<DoctorReport>(options, 'refuse', '/doctor', {
    method: 'POST',
    query: { call: options.calls },
  });
  const countOf = (result: string): number => found.findings.filter((finding) => finding.result === result).length;
  if (!found.ok || (options.strict && countOf('warning') > 0)) process.exitCode = Exit.failed;
  await show(options.json, found, () => [
    ...table(
      found.findings.flatMap(({ result, subject, message, advice }) => [
        [result, subject, message],
        ...(advice ? [['', '', advice]] : []),
      ]),
    ),
    `${countOf('failed')} failed, ${counted(countOf('warning'), 'warning')}, ${countOf('ok')} ok`,
  ]);
}

async function listAlerts(options: ConnectionOptions): Promise<void> {
  const state = await askSite<AlertState>(options, 'refuse', '/alerts');
  await show(options.json, state, () => [
    ...table(state.recent.toReversed().map(({ time, event, message }) => [time, event, message])),
    ...state.channels.map(
      ({ to, waiting, error }) => `${counted(waiting, 'alert')} waiting for ${to}${error ? `: ${error}` : ''}`,
    ),
    ...(state.channels.length === 0 ? ['Alerts go nowhere: "tidings serve" takes --alert-url and --alert-mail.'] : []),
  ]);
}

async function testAlerts(options: ConnectionOptions): Promise<void> {
  const test = await askSite<AlertTest>(options, 'refuse', '/alerts/test', { method: 'POST' });
  if (test.results.some(({ ok }) => !ok)) process.exitCode = Exit.failed;
  await show(options.json, test, () =>
    test.results.map(({ to, ok, detail }) => `${ok ? 'sent' : 'not sent'} to ${to}: ${detail}`),
  );
}

export function addMonitoring(program: Command): void {
  program
    .command('report')
    .description('show what each neighbour sent and took in a day, refusals by cause, and the busiest groups')
    .argument('[day]', 'today, yesterday, or a date such as 2030-01-31', 'today')
    .option('--groups <count>', 'how many groups to list (default: 20)', bounded(parseWhole, 1, GROUPS_KEPT))
    .option('--mail', 'mail it to TIDINGS_ALERT_MAIL instead')
    .action(report);
  program
    .command('doctor')
    .description("check the site's set-up and say what to do; exit 1 if a check fails")
    .option('--no-calls', 'do not call the neighbours')
    .option('--strict', 'exit 1 for a warning too')
    .action(doctor);
  const alert = program.command('alert').description('list or test the alerts that say when a warning begins and ends');
  alert.command('list').description('list the latest alerts, and where they go').action(listAlerts);
  alert.command('test').description('send a test alert; exit 1 if it is not taken').action(testAlerts);
}
