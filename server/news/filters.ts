// The operator's filters, which the core runs, and how often each has hit.

import { Failure } from '../base/failure.js';
import { SerialQueue } from '../base/serial-queue.js';
import type { Core } from '../core/core.js';
import type { Filter, FilterChange, FilterList, FilterTrial } from '../schema/filters.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import { nextEdition } from '../state/stored-values.js';
import { inOwnCharsets } from './headings.js';

const needs: Record<Filter['kind'], (keyof Filter)[]> = {
  size: ['limit'],
  crossposts: ['limit'],
  binaries: ['limit'],
  path: ['pattern'],
  header: ['header', 'pattern'],
  flood: ['limit', 'minutes'],
};

function saved(stored: KeyValueStore): Required<FilterChange> {
  return stored.get('filters') ?? { filters: [], edition: 0 };
}

export function filtersInForce(stored: KeyValueStore): Filter[] {
  return saved(stored).filters.filter((filter) => filter.mode !== 'off');
}

export class Filters {
  private readonly queue = new SerialQueue();
  private readonly hits: Map<string, number>;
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

  /** On the latest `count` articles. */
  async try(filter: Filter, count: number): Promise<FilterTrial> {
    const missing = needs[filter.kind].find((field) => `${filter[field] ?? ''}`.trim() === '');
    if (missing) throw new Failure('BAD_REQUEST', `the filter "${filter.name}" needs a value for ${missing}`);
    if (filter.groups?.trim() === '') throw new Failure('BAD_REQUEST', `the filter "${filter.name}" covers no groups`);
    const trial = await this.core.ask('tryFilter', filter, count);
    return { ...trial, first: await inOwnCharsets(this.core, trial.first) };
  }

  save({ filters, edition }: FilterChange): Promise<void> {
    return this.queue.run(async () => {
      const names = filters.map(({ name }) => name);
      const twice = names.find((name, index) => names.indexOf(name) < index);
      if (twice) throw new Failure('BAD_REQUEST', `two filters are named "${twice}"`);
      for (const filter of filters) await this.try(filter, 0);
      this.stored.set('filters', { filters, edition: nextEdition('filters', saved(this.stored).edition, edition) });
      await this.core.configure({ filters: filtersInForce(this.stored) });
      await this.collectHits();
      for (const name of this.hits.keys())
        this.unsaved = (!names.includes(name) && this.hits.delete(name)) || this.unsaved;
    });
  }

  async saveHits(): Promise<void> {
    await this.collectHits();
    if (this.unsaved) this.stored.set('filterHits', [...this.hits]);
    this.unsaved = false;
  }

  private async collectHits(): Promise<void> {
    for (const { name, hits } of (await this.core.ask('collectFilterHits')).filters) {
      this.hits.set(name, (this.hits.get(name) ?? 0) + hits);
      this.unsaved = true;
    }
  }
}
