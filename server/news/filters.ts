// The operator's filters, which the core runs, and how often each has hit.

import { blaming, Failure } from '../base/failure.js';
import type { Change } from '../changes/change.js';
import { type Revertible, requireAsLeft } from '../changes/history.js';
import { entryLine } from '../changes/line-diff.js';
import { sameState } from '../changes/same-state.js';
import type { Core } from '../core/core.js';
import { formats, groupNames, requirePatterns } from '../core/formats.js';
import { Filter, type FilterChange, type FilterList, type FilterTrial, type SavedFilters } from '../schema/filters.js';
import { filterFields } from '../schema/names.js';
import type { SavedNocem } from '../schema/nocem.js';
import type { RecordedPart } from '../state/change-records.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { nextEdition } from '../state/stored-values.js';
import { inOwnCharsets } from './headings.js';

function saved(stored: KeyValueStore): SavedFilters {
  return stored.get('filters') ?? { filters: [], edition: 0 };
}

export function filtersInForce(stored: KeyValueStore): Filter[] {
  return saved(stored).filters.filter((filter) => filter.mode !== 'off');
}

/** One issuer's NoCeM notices are many and much alike, so a filter that counts takes them for a flood. */
export async function dangersToNotices(filters: Filter[], nocem: SavedNocem | undefined): Promise<string[]> {
  if (!nocem?.issuers.length) return [];
  const dangers: string[] = [];
  for (const { name, kind, mode, groups = 'all', except } of filters) {
    if (mode !== 'refuse' || !(kind === 'similar' || (kind === 'rate' && !except))) continue;
    const covered = await groupNames(await formats.filterGroups(Buffer.from(`${nocem.groups.join('\n')}\n`), groups));
    if (covered.length > 0)
      dangers.push(
        `the filter "${name}" may refuse NoCeM notices; add ${covered.map((group) => `!${group}`)} to its groups, ${groups}`,
      );
  }
  return dangers;
}

/** The old name of each filter that has a new one. */
function renamings(before: Filter[], { filters, renamed }: FilterChange): Map<string, string> {
  const notIn = (list: Filter[]) => (filter: Filter) => !list.some(({ name }) => name === filter.name);
  const definitionOf = ({ name: _, ...rest }: Filter): string => entryLine(rest, Filter);
  const gone = new Set(before.filter(notIn(filters)));
  const oldNames = new Map<string, string>();
  for (const filter of filters.filter(notIn(before))) {
    const old = [...gone].find((one) =>
      renamed?.to === filter.name ? one.name === renamed.from : definitionOf(one) === definitionOf(filter),
    );
    if (old && gone.delete(old)) oldNames.set(filter.name, old.name);
  }
  return oldNames;
}

export class Filters implements Revertible {
  private hits: Map<string, number>;
  private unsaved = false;

  constructor(
    private readonly core: Core,
    private readonly stored: KeyValueStore,
  ) {
    this.hits = new Map(stored.get('filterHits'));
  }

  async list(): Promise<FilterList> {
    await this.collectHits();
    const { filters, edition } = saved(this.stored);
    return { filters, edition, hits: filters.map(({ name }) => this.hits.get(name) ?? 0) };
  }

  /** On the latest `count` articles. `place` goes before the name of a field that is at fault. */
  async try(filter: Filter, count: number, place = ''): Promise<FilterTrial> {
    const missing = filterFields[filter.kind].find(
      (field) => field !== 'except' && `${filter[field] ?? ''}`.trim() === '',
    );
    if (missing)
      throw new Failure('BAD_REQUEST', `the filter "${filter.name}" needs a value for ${missing}`, place + missing);
    if (filter.groups?.trim() === '')
      throw new Failure('BAD_REQUEST', `the filter "${filter.name}" covers no groups`, `${place}groups`);
    const suspect = await requirePatterns(filter.groups, 'groups').then(
      () => (filter.kind === 'rate' ? 'except' : 'pattern'),
      () => 'groups',
    );
    const trial = await blaming(place + suspect, () => this.core.ask('tryFilter', filter, count));
    return { ...trial, first: await inOwnCharsets(this.core, trial.first) };
  }

  async plan(change: Change, wanted: FilterChange): Promise<void> {
    const [{ filters }, before] = [wanted, saved(this.stored)];
    const names = filters.map(({ name }) => name);
    const twice = names.find((name, index) => names.indexOf(name) < index);
    if (twice)
      throw new Failure('BAD_REQUEST', `two filters are named "${twice}"`, `filters.${names.lastIndexOf(twice)}.name`);
    for (const [i, filter] of filters.entries()) await this.try(filter, 0, `filters.${i}.`);
    change.requireBase('the list of filters', `${before.edition}`);
    const edition = nextEdition('filters', before.edition, wanted.edition);
    change.notes.push(...(await dangersToNotices(filters, this.stored.get('nocem'))));
    change.edit({
      subject: 'filters',
      before: before.filters,
      after: filters,
      lines: (list) => list.map((filter) => entryLine(filter, Filter)),
      audit: `saved the filters: ${filters.map(({ name, mode }) => `${name} (${mode})`).join(', ') || 'none'}`,
      write: () => this.stored.set('filters', { filters, edition }),
      apply: () => this.putInForce(names, renamings(before.filters, wanted)),
    });
  }

  revert(change: Change, { before = [], after }: RecordedPart<Filter[]>): Promise<void> {
    requireAsLeft('the list of filters', sameState(saved(this.stored).filters, after));
    return this.plan(change, { filters: before });
  }

  async saveHits(): Promise<void> {
    await this.collectHits();
    if (this.unsaved) this.stored.set('filterHits', [...this.hits]);
    this.unsaved = false;
  }

  private async putInForce(names: string[], oldNames: Map<string, string>): Promise<void> {
    await this.core.configure({ filters: filtersInForce(this.stored) });
    await this.collectHits();
    const hitsOf = (name = ''): number => this.hits.get(name) ?? 0;
    this.hits = new Map(names.map((name) => [name, hitsOf(name) + hitsOf(oldNames.get(name))]));
    this.unsaved = true;
    await this.saveHits().catch(() => {}); // they are saved again before long
  }

  private async collectHits(): Promise<void> {
    for (const { name, hits } of (await this.core.ask('collectFilterHits')).filters) {
      this.hits.set(name, (this.hits.get(name) ?? 0) + hits);
      this.unsaved = true;
    }
  }
}
