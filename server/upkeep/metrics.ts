// The site in Prometheus's terms. Counters of runs start at zero with the process; those of feeds are kept in the store.
import { Counter, collectDefaultMetrics, Registry } from 'prom-client';
import type { Controls } from '../controls/controls.js';
import type { Nocem } from '../controls/nocem.js';
import type { Core } from '../core/core.js';
import type { ModerationQueue } from '../moderation/queue.js';
import type { Feeds } from '../news/feeds.js';
import type { Filters } from '../news/filters.js';
import type { Neighbours } from '../peers/neighbours.js';
import type { RunRecorder } from '../runs/run-recorder.js';
import { Verdict } from '../schema/batches.js';
import type { Feed } from '../schema/feeds.js';
import { Warning } from '../schema/history.js';
import type { FilterScript } from '../script/filter-script.js';
import type { Search } from '../search/search.js';
import type { Runs } from '../state/runs.js';
import type { Backups } from './backups.js';
import { addBucket } from './bucket-metrics.js';
import { certificatesOf } from './certificate-warnings.js';
import { neighbourNames, sendersOf } from './neighbour-warnings.js';
import { metricsIn, type NewMetric } from './new-metric.js';
import type { NntpCounts } from './nntp-counts.js';
import { type OutlookParts, surveyOf } from './outlook.js';
import { statusOf } from './status.js';
import type { WebCounts } from './web-counts.js';

export interface MetricsParts extends OutlookParts {
  core: Core;
  runs: Runs;
  recorder: RunRecorder;
  feeds: Feeds;
  filters: Filters;
  controls: Controls;
  nocem: Nocem;
  filterScript: FilterScript;
  moderation: ModerationQueue;
  neighbours: Neighbours;
  backups: Backups;
  nntpCounts: NntpCounts;
  webCounts: WebCounts;
  search: Search;
}

const seconds = (time: string | null | undefined): number => (time ? Date.parse(time) / 1000 : 0);

function countRuns(recorder: RunRecorder, registry: Registry): void {
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `tidings_${name}_total`, help, labelNames, registers: [registry] });
  const offered = counter('offered_articles', 'Articles offered: the sum over every verdict');
  const judged = counter('articles', 'Articles offered, by verdict', 'verdict');
  const damaged = counter('damaged_places', 'Places in batches that could not be read');
  const expired = counter('expired_articles', 'Articles that left their last group');
  const evicted = counter('evicted_articles', 'Articles removed before their time, to make room');
  const runs = counter('runs', 'Runs ended', 'kind', 'outcome');
  const time = counter('run_seconds', 'Real, user and system time of runs', 'kind', 'time');
  const verdicts = Verdict.enum.filter((verdict) => verdict !== 'damaged');
  for (const verdict of verdicts) judged.inc({ verdict }, 0);
  recorder.onRunEnd(({ kind, counts, articles, timing, error }) => {
    runs.inc({ kind, outcome: error ? 'error' : 'ok' });
    for (const name of ['real', 'user', 'sys'] as const) time.inc({ kind, time: name }, timing[name]);
    if (kind === 'expire') expired.inc(counts.expired ?? 0);
    if (kind === 'expire') evicted.inc(counts.evicted ?? 0);
    if (kind !== 'ingest') return;
    offered.inc(articles);
    damaged.inc(counts.damaged ?? 0);
    for (const verdict of verdicts) judged.inc({ verdict }, counts[verdict] ?? 0);
  });
}

async function addTraffic(parts: MetricsParts, metric: NewMetric): Promise<void> {
  const senders = sendersOf(parts);
  const all = [...senders.map(({ site }) => site), ...(await neighbourNames(parts))];
  const names = new Map(all.map((site) => [site.toLowerCase(), site]));
  for (const [way, label, first, help] of [
    ['received', 'verdict', 'accepted', 'Articles that a neighbour has offered, by what became of them'],
    ['sent', 'outcome', 'taken', 'Articles that were offered to a neighbour, by its answer'],
  ] as const) {
    const articles = metric(`peer_${way}_articles_total`, help, 'site', label);
    const volume = metric(`peer_${way}_bytes_total`, 'The size of those that were transferred', 'site');
    for (const [name, site] of names) {
      const { bytes = 0, damaged: _, ...counts } = parts.traffic.sinceStart[way].get(name) ?? {};
      for (const [what, count] of Object.entries({ [first]: 0, ...counts }))
        articles.inc({ site, [label]: what }, count);
      volume.inc({ site }, bytes);
    }
  }
  const heard = metric('peer_last_received_timestamp_seconds', 'When it last offered an article; 0 if never', 'site');
  for (const { site, last } of senders) heard.inc({ site: names.get(site.toLowerCase()) ?? site }, last / 1000);
}

async function addWarnings(parts: MetricsParts, metric: NewMetric): Promise<void> {
  const inForce = metric('warnings', 'Warnings in force', 'about', 'grave');
  for (const about of Warning.properties.about.enum)
    for (const grave of ['false', 'true']) inForce.inc({ about, grave }, 0);
  for (const { about, grave } of (await surveyOf(parts)).warnings) inForce.inc({ about, grave: `${grave}` });
  const waiting = metric('alerts_waiting', 'Alerts that the webhook or the outbox has yet to take', 'channel');
  const tries = metric('alert_attempts_total', 'Tries to pass alerts on', 'channel', 'outcome');
  for (const { name: channel, unsent, attempts } of parts.alerts.channels) {
    waiting.inc({ channel }, unsent.length);
    for (const [outcome, count] of Object.entries(attempts)) tries.inc({ channel, outcome }, count);
  }
  const expiry = metric('certificate_expiry_timestamp_seconds', 'When a certificate ends; 0 if it is unusable', 'file');
  for (const { file, ends = 0 } of certificatesOf(parts.settings)) expiry.inc({ file }, ends / 1000);
}

function addPublicPages({ answers, refused, seconds }: WebCounts, metric: NewMetric): void {
  const requests = metric('web_requests_total', 'Requests for public pages', 'page', 'status');
  for (const [page, statuses] of answers) for (const [status, count] of statuses) requests.inc({ page, status }, count);
  const turnedAway = metric('web_refused_requests_total', 'Those turned away, by the limit that they met', 'limit');
  for (const [limit, count] of Object.entries(refused)) turnedAway.inc({ limit }, count);
  metric('web_seconds_total', 'Time spent making public pages').inc(seconds);
}

async function readings(parts: MetricsParts): Promise<Registry> {
  const [status, registry] = [await parts.core.ask('status'), new Registry()];
  const { problems, clock, feeds, outbox, search, objectStore } = await statusOf(parts, status);
  const metric = metricsIn(registry);
  const add = (name: string, help: string, value: number): void => metric(name, help).inc(value);
  const addByFeed = (name: string, help: string, value: (feed: Feed) => number): void => {
    const bySite = metric(name, help, 'site');
    for (const feed of feeds) bySite.inc({ site: feed.site }, value(feed));
  };
  const [lastExpire] = parts.runs.latest('expire');
  const backup = parts.backups.state();

  add('stored_articles', 'Articles in at least one group', status.articles);
  add('held_articles', 'Expired articles kept for a feed', status.held);
  add(
    'removed_groups_in_grace',
    'Removed groups whose articles wait',
    (await parts.core.ask('waitingGroups', 0)).count,
  );
  add('remembered_ids', 'Message-IDs in history', status.remembered);
  add('spool_bytes', 'The size of the article log', status.spoolBytes);
  add('spool_compressed_bytes', 'The part of it that is compressed', status.compressedBytes);
  add('spool_saved_bytes', 'How much more it would take without compression', status.savedBytes);
  add('compressed_segments_total', 'Segments that were compressed', parts.compression.counts.segments);
  add('compression_failures_total', 'Runs of compression that failed', parts.compression.counts.failures);
  add('room_bytes', 'What new articles may still take', status.roomBytes);
  add('disk_free_bytes', 'Free on the volume', status.freeBytes);
  add('full', '1 while new articles are told to try later', Number(status.full));
  add('problems', 'Lines under problems in the status', problems.length);
  add(
    'clock_doubted',
    '1 while the clock is not believed, and scheduled expire waits',
    Number(clock.state !== 'sound'),
  );
  add('syncs_total', 'Syncs of the log', status.syncs);
  add('sync_seconds_total', 'Time spent in them', status.syncSeconds);
  const overviews = await parts.core.ask('overviewCache');
  add('overview_cache_bytes', 'Memory that holds overviews for newsreaders', overviews.bytes);
  add('overview_cache_hits_total', 'Overviews that were found there', overviews.hits);
  add('overview_cache_misses_total', 'Overviews that were made while a reader waited', overviews.misses);
  addByFeed('feed_queued_articles', 'Articles waiting', (feed) => feed.queued);
  addByFeed('feed_queued_bytes', 'Their size', (feed) => feed.queuedBytes);
  addByFeed('feed_backlog_age_seconds', 'How long the oldest has been here', (feed) =>
    feed.oldest ? Date.now() / 1000 - seconds(feed.oldest) : 0,
  );
  addByFeed('feed_paused', '1 while the feed is paused', (feed) => Number(feed.paused));
  addByFeed('feed_sent_articles_total', 'Articles acknowledged', (feed) => feed.sent);
  addByFeed('feed_dropped_articles_total', 'Articles that left the queue unsent', (feed) => feed.dropped);
  add('nntp_connections', 'Connections that others have open by NNTP', parts.nntpCounts.open);
  const refused = metric('nntp_refused_connections_total', 'Those turned away, by the limit that they met', 'limit');
  for (const [limit, count] of Object.entries(parts.nntpCounts.refused)) refused.inc({ limit }, count);
  const connections = metric('peer_connections', 'Open connections with a neighbour, either way', 'site');
  const failing = metric('peer_failing', '1 while pushing to it or pulling from it fails', 'site');
  const deferred = metric('peer_deferred_articles', 'Queued articles that it has said to offer later', 'site');
  for (const { setup, counters, pusher } of parts.neighbours.all()) {
    deferred.inc({ site: setup.site }, (await pusher?.backlog())?.deferred ?? 0);
    const { inbound, outbound, pull } = counters.totals;
    connections.inc({ site: setup.site }, inbound.connections + outbound.connections + pull.connections);
    failing.inc({ site: setup.site }, Number(Boolean(outbound.error?.current || pull.error?.current)));
  }
  add('controls_waiting', 'Requests to change the group list that wait', parts.controls.inbox.waiting().length);
  add('nocem_waiting', 'NoCeM notices that wait', parts.nocem.notices.waiting());
  const notices = metric('nocem_notices_total', 'NoCeM notices, by what became of them', 'outcome');
  for (const [outcome, count] of Object.entries(parts.nocem.counts.notices)) notices.inc({ outcome }, count);
  const named = metric('nocem_articles_total', 'Articles that obeyed NoCeM notices named', 'outcome');
  for (const [outcome, count] of Object.entries(parts.nocem.counts.articles)) named.inc({ outcome }, count);
  add('moderation_waiting', 'Posts that wait for local moderators', parts.moderation.waiting());
  add('outbox_waiting', 'Mail messages that are yet to be sent', outbox.waiting);
  add('outbox_failed', 'Mail messages that are no longer tried', outbox.failed);
  const mailAge = outbox.oldest ? Date.now() / 1000 - seconds(outbox.oldest) : 0;
  add('outbox_age_seconds', 'How long the oldest mail message has waited', mailAge);
  const attempts = metric('mail_attempts_total', 'Tries to send a mail message', 'outcome');
  for (const [outcome, count] of Object.entries(parts.outbox.attempts)) attempts.inc({ outcome }, count);
  const { filters, hits } = await parts.filters.list();
  const counter = metric('filter_hits_total', 'Articles that a filter hit', 'filter');
  for (const [index, { name }] of filters.entries()) counter.inc({ filter: name }, hits[index]);
  const script = parts.filterScript.state();
  const judged = metric('filter_script_articles_total', 'Articles for the filter script', 'outcome');
  for (const outcome of ['passed', 'refused', 'failed', 'skipped'] as const) judged.inc({ outcome }, script[outcome]);
  add('filter_script_seconds_total', 'How long the filter script has been busy', script.seconds);
  add('filter_script_failing', '1 if it is paused, or failed lately', parts.filterScript.warnings().length);
  add('last_expire_timestamp_seconds', 'When the last expire began; 0 if never', seconds(lastExpire?.started));
  add('last_expire_failed', '1 if it met trouble', Number(Boolean(lastExpire?.error)));
  add(
    'last_backup_timestamp_seconds',
    'When the last whole backup began; 0 if never',
    seconds((backup.elsewhere ?? backup.last)?.taken),
  );
  add('last_backup_failed', '1 if the latest try failed', Number(Boolean(backup.error)));
  if (search) {
    add('search_indexed_articles', 'Articles in the search index', search.indexed);
    add('search_behind_articles', 'Entries of history that it has yet to read', search.behind);
    add('search_index_bytes', 'The size of its files', search.bytes);
    add('search_paused', '1 while it cannot take new articles', Number(search.state === 'paused'));
    add('search_rebuilds_total', 'Times that it was found unusable', parts.searchIndex.counts.rebuilds);
    add('searches_total', 'Pages of results given', parts.search.counts.searches);
    add('searches_unfinished_total', 'Those that ran out of time', parts.search.counts.unfinished);
    add('search_seconds_total', 'Time spent on them', parts.search.counts.seconds);
  }
  if (objectStore) addBucket(objectStore, metric);
  addPublicPages(parts.webCounts, metric);
  await addTraffic(parts, metric);
  await addWarnings(parts, metric);
  return registry;
}

export function metricsOf(parts: MetricsParts): { contentType: string; scrape(): Promise<string> } {
  const lasting = new Registry();
  countRuns(parts.recorder, lasting);
  let watchingProcess = false;
  return {
    contentType: lasting.contentType,
    async scrape() {
      // Watching the event loop takes a timer, which a site that nobody scrapes need not pay for.
      if (!watchingProcess) collectDefaultMetrics({ register: lasting });
      watchingProcess = true;
      return Registry.merge([lasting, await readings(parts)]).metrics();
    },
  };
}
