// Checks a site's set-up, and says what to do. It changes nothing.
import { causeOf } from '../base/causes.js';
import type { Feeds } from '../news/feeds.js';
import type { Policy } from '../news/policy.js';
import type { DoctorReport, Finding } from '../schema/doctor.js';
import { checkBucket } from './doctor-bucket.js';
import { type ControlCheckParts, checkControls } from './doctor-controls.js';
import { checkFolders, checkListeners, checkOpenFiles } from './doctor-machine.js';
import { checkNeighbours } from './doctor-neighbours.js';
import { failed, ok, warning } from './findings.js';
import { type OutlookParts, surveyOf } from './outlook.js';

const LINES_NAMED = 5;
const WORST_FIRST: Finding['result'][] = ['failed', 'warning', 'ok'];

export interface DoctorParts extends OutlookParts, ControlCheckParts {
  serving: boolean;
  policy: Policy;
  feeds: Feeds;
  /** Why it takes no articles and no changes, if it does not. */
  refusal(): string | undefined;
}

type Check = (parts: DoctorParts) => Finding[] | Promise<Finding[]>;

async function checkWarnings(parts: DoctorParts): Promise<Finding[]> {
  await parts.filterScript.loadIfUntried();
  const { warnings } = await surveyOf(parts);
  const found = warnings.map(({ about, grave, message, advice }) =>
    (grave || about === 'alerts' ? failed : warning)(about, message, advice),
  );
  const sound = !warnings.some(({ about }) => about === 'store' || about === 'disk');
  return sound ? [...found, ok('store', 'The store answers, has room, and reports no damage.')] : found;
}

function checkServer({ serving, settings, refusal }: DoctorParts): Finding[] {
  const advice = 'Start "tidings serve". Listeners, certificates and alerts can be checked only while it runs.';
  const missed = refusal() ? 'readers are not served' : 'nothing is pushed, pulled or scheduled';
  return [
    serving ? ok('server', 'The server is running.') : warning('server', `No server is running, so ${missed}.`, advice),
    /^tidings-[\da-f]{8}$/.test(settings.site) && !refusal()
      ? warning(
          'name',
          `The site has the made-up name ${settings.site}.`,
          'Set TIDINGS_SITE to the name that its neighbours know it by.',
        )
      : ok('name', `The site is named ${settings.site}.`),
  ];
}

function checkAlerts({ serving, alerts }: DoctorParts): Finding[] {
  if (!serving || alerts.warnings().length > 0) return [];
  if (alerts.channels.length > 0)
    return [ok('alerts', `Alerts go to ${alerts.channels.map(({ to }) => to).join(' and ')}.`)];
  const advice = 'Set TIDINGS_ALERT_URL or TIDINGS_ALERT_MAIL, and then run "tidings alert test".';
  return [warning('alerts', 'Nobody is told when a warning begins.', advice)];
}

async function checkPolicy({ policy, revisions, core, settings, bucket }: DoctorParts): Promise<Finding[]> {
  const textOf = async (file: 'sys' | 'explist' | 'moderators'): Promise<Buffer> => (await policy.read(file)).text;
  // A review tries sys on the latest articles, and would fetch those that are only in the bucket.
  const remote = Boolean((await bucket?.state())?.remoteBytes);
  const reviews = {
    sys: remote
      ? await core.ask('outline', 'sys', await textOf('sys'))
      : await core.ask('checkSys', await textOf('sys'), settings.site),
    explist: await core.ask('checkExplist', await textOf('explist')),
    moderators: await core.ask('checkModerators', await textOf('moderators')),
  };
  const found = Object.entries(reviews).flatMap(([file, { warnings }]) => {
    if (revisions.latest(file as keyof typeof reviews) === 0) return [];
    const advice = `Edit ${file}. "tidings policy check ${file} FILE" lists all of its warnings.`;
    return warnings
      .slice(0, LINES_NAMED)
      .map(({ line, message }) => warning(file, `${line ? `Line ${line}` : 'In the file'}: ${message}.`, advice));
  });
  return found.length > 0 ? found : [ok('policy', 'sys, explist and moderators are read without warnings.')];
}

/** A standby or a replaced site can mend none of these, and must not call neighbours in the site's name. */
function checksOfTheSite({ refusal }: DoctorParts, call: boolean): Check[] {
  if (!refusal()) return [checkPolicy, checkControls, (parts) => checkNeighbours(parts, call)];
  const message = 'This server only serves readers. The doctor on the site checks policy, neighbours and backups.';
  return [() => [ok('role', message)]];
}

/** With `call`, each neighbour that has a URL gets the calls of its test. */
export async function examine(parts: DoctorParts, call: boolean): Promise<DoctorReport> {
  const checks = [checkServer, checkWarnings, checkBucket, checkFolders, checkListeners, checkOpenFiles, checkAlerts];
  const found: Finding[] = [];
  for (const check of [...checks, ...checksOfTheSite(parts, call)]) {
    try {
      found.push(...(await check(parts)));
    } catch (error) {
      found.push(failed('doctor', `A check could not be made: ${causeOf(error)}.`, 'Look in the log of the server.'));
    }
  }
  const findings = WORST_FIRST.flatMap((result) => found.filter((finding) => finding.result === result));
  return { ok: findings[0]?.result !== 'failed', findings };
}
