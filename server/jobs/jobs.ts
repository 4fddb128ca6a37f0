// What a running server does by itself.

import { OFF } from '../base/calendar.js';
import type { Site } from '../site/site.js';
import { mailYesterdaysReport } from '../upkeep/report-mail.js';
import { compressOldSegments } from './compression-watch.js';
import { watchFolder } from './folder-watch.js';
import { lookUpNames, watchPeers } from './peer-watch.js';
import type { Job } from './polling.js';
import { onSchedule } from './schedule.js';
import { watchSpace } from './space-watch.js';
import { countForReports, saveStatistics } from './statistics.js';
import { watchWarnings } from './warning-watch.js';

/** A standby does none of these, and a site that has been replaced stops. */
function ofTheSiteAlone(site: Site): Record<string, Job> {
  const { settings, expiry, backups } = site;
  return {
    expire: onSchedule(site, {
      schedule: () => settings.expireSchedule,
      key: 'expiredUpTo',
      run: (missed) => expiry.run(missed ? 'missed' : 'scheduled', 'schedule', { unattended: true }),
      mustWait: () => expiry.busy || !site.clock.believed,
    }),
    backup: onSchedule(site, {
      schedule: () => (settings.backupFolder ? settings.backupSchedule : OFF),
      key: 'backedUpTo',
      mustWait: () => backups.busy,
      run: () => backups.run(settings.backupFolder),
    }),
    report: onSchedule(site, {
      schedule: () => (settings.alertMail ? settings.reportSchedule : OFF),
      key: 'reportedUpTo',
      mustWait: () => false,
      run: () => mailYesterdaysReport(site),
    }),
    'daily counts': countForReports(site),
    space: watchSpace(site),
    compression: compressOldSegments(site),
    controls: () => site.controls.catchUp(),
    nocem: () => site.nocem.catchUp(),
    approvals: () => site.moderation.finishApprovals(),
    mail: () => site.outbox.sendDue(),
    links: watchPeers(site),
  };
}

export function jobsOf(site: Site): Record<string, Job> {
  const own = Object.entries(ofTheSiteAlone(site)).map(([name, job]) => [name, async () => site.refusal() || job()]);
  return {
    ...Object.fromEntries(own),
    warnings: watchWarnings(site),
    'alert webhook': () => site.alerts.sendDue('webhook'),
    'alert mail': () => site.alerts.sendDue('mail'),
    folder: watchFolder(site),
    clock: async () => site.clock.update(),
    statistics: saveStatistics(site),
    search: () => site.searchIndex.follow(),
    names: lookUpNames(site),
  };
}
