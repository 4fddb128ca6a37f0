// Removes many articles at once, and only those that a preview has shown.
import { createHash } from 'node:crypto';
import { requireInstant } from '../base/calendar.js';
import { blaming, Failure } from '../base/failure.js';
import { SerialQueue } from '../base/serial-queue.js';
import { tagOf } from '../changes/change.js';
import type { Core } from '../core/core.js';
import { requirePatterns } from '../core/formats.js';
import type { RemovalPlan, RemovalTerms } from '../core/values.js';
import type { Filter } from '../schema/filters.js';
import type { RemovalReport, RemovalRequest } from '../schema/removals.js';
import type { Filters } from './filters.js';
import { inOwnCharsets } from './headings.js';

const GROUPS_SHOWN = 100;
const FEWEST_TO_FORCE = 100;
const CRITERIA = ['poster', 'path', 'filter', 'groups', 'since', 'until'] as const;

function requireNarrow(patterns: string[], field: string): void {
  const broad = patterns.find((pattern) => !/[\p{L}\p{N}]/u.test(pattern));
  if (broad === undefined && patterns.length > 0) return;
  throw new Failure(
    'BAD_REQUEST',
    `the pattern "${broad ?? ''}" has no letter or digit, so it singles nobody out`,
    field,
  );
}

function inWords(request: RemovalRequest): string {
  return CRITERIA.flatMap((name) =>
    request[name] ? `${name} ${JSON.stringify(request[name].slice(0, 100))}` : [],
  ).join(', ');
}

/**
 * Articles never change, so the same terms find no new ones among those that were there before. Only a filter that counts
 * may, once some have gone. So then the tag covers the very articles.
 */
function tagFor({ end: _, ...terms }: RemovalTerms, plan: RemovalPlan): string {
  const counts = terms.filters.some(({ kind }) => ['flood', 'similar', 'rate'].includes(kind));
  return tagOf(terms, counts && createHash('sha256').update(plan.sequences).digest('hex'));
}

export class Removals {
  private readonly queue = new SerialQueue();

  constructor(
    private readonly core: Core,
    private readonly filters: Filters,
  ) {}

  async preview(request: RemovalRequest): Promise<RemovalReport> {
    const terms = await this.termsOf(request);
    return this.queue.run(async () => this.reportOf(terms, await this.find(terms)));
  }

  /** The audit trail is written first, so that it has a removal which a crash cuts short. */
  async remove(request: RemovalRequest, who: string, audit: (what: string) => void): Promise<RemovalReport> {
    const terms = await this.termsOf(request);
    if (!request.preview)
      throw new Failure(
        'BAD_REQUEST',
        'ask with dryRun=true first, and send back the preview that it gives',
        'preview',
      );
    const [end, count, tag] = request.preview.split('.');
    return this.queue.run(async () => {
      const plan = await this.find({ ...terms, end: Number(end) });
      if (plan.articles > Number(count) || tag !== tagFor(terms, plan))
        throw new Failure(
          'STALE',
          'this is no longer what the preview showed, so nothing was removed; preview it again',
        );
      const report = { ...(await this.reportOf(terms, plan)), dryRun: false };
      if (report.needsForce && !request.force) {
        const share = `${plan.articles} of the site's ${plan.stored} articles`;
        throw new Failure('BAD_REQUEST', `this would remove ${share}; use force if you mean that`, 'force');
      }
      if (plan.articles === 0) return report;
      const what = `${plan.articles} article${plan.articles === 1 ? '' : 's'} by ${inWords(request)}`;
      audit(`removed ${what}`);
      try {
        return { ...report, articles: await this.core.ask('removeMany', plan.sequences, `${who} removed ${what}`) };
      } catch (error) {
        audit(`the removal of ${what} was cut short: ${(error as Error).message}`);
        throw error;
      }
    });
  }

  // All but the poster's pattern have been checked.
  private find(terms: RemovalTerms): Promise<RemovalPlan> {
    return blaming('poster', () => this.core.ask('planRemoval', terms));
  }

  private async reportOf(terms: RemovalTerms, plan: RemovalPlan): Promise<RemovalReport> {
    const { articles, stored, queued, groups } = plan;
    return {
      ...{ dryRun: true, articles, stored, queued },
      needsForce: articles >= FEWEST_TO_FORCE && articles > stored / 2,
      groupCount: groups.length,
      groups: groups.slice(0, GROUPS_SHOWN),
      examples: await inOwnCharsets(this.core, plan.examples),
      preview: `${plan.end}.${articles}.${tagFor(terms, plan)}`,
    };
  }

  private async termsOf(request: RemovalRequest): Promise<RemovalTerms> {
    // An empty value is a slip, such as a variable that was not set. To ignore it would remove more.
    const empty = CRITERIA.find((name) => request[name]?.trim() === '');
    if (empty) throw new Failure('BAD_REQUEST', `the value of ${empty} is empty`, empty);
    const { poster, path, filter, groups } = request;
    if (!poster && !path && !filter)
      throw new Failure('BAD_REQUEST', 'name a poster, a Path entry or a filter', 'poster');
    if (poster) requireNarrow([poster], 'poster');
    await requirePatterns(groups, 'groups');
    const [since, until] = (['since', 'until'] as const).map((name) =>
      request[name] ? requireInstant(request[name], name) : undefined,
    );
    if (since !== undefined && until !== undefined && until <= since)
      throw new Failure('BAD_REQUEST', 'until must be later than since', 'until');
    const filters = [
      ...(path ? [await this.pathFilter(path)] : []),
      ...(filter ? [await this.savedFilter(filter)] : []),
    ];
    return { poster, filters, groups, since, until };
  }

  private async pathFilter(pattern: string): Promise<Filter> {
    requireNarrow(pattern.split(/[,\s]+/).filter(Boolean), 'path');
    const filter: Filter = { name: 'path', kind: 'path', mode: 'off', pattern };
    await blaming('path', () => this.core.ask('tryFilter', filter, 0));
    return filter;
  }

  private async savedFilter(name: string): Promise<Filter> {
    const filter = (await this.filters.list()).filters.find((one) => one.name === name);
    if (!filter) throw new Failure('BAD_REQUEST', `there is no filter named "${name}"`, 'filter');
    return { ...filter, mode: 'off' };
  }
}
