// The public groups that have articles, arranged by hierarchy.
import { Failure, failureCodeOf } from '../base/failure.js';
import { EVERY_GROUP, type Grant } from '../core/grant.js';
import type { Groups } from '../news/groups.js';
import type { Group } from '../schema/groups.js';

export interface Entry {
  name: string;
  articles: number;
  description?: string;
  /** Only a hierarchy has this. */
  groups?: number;
}

const STEP = 10_000;
/** A list of more groups is costly to make, and is kept for a while. */
const [MANY, KEPT_MS] = [2000, 60_000];
/** So few are listed without hierarchies. */
const FEW = 60;
const [LARGEST, MOST_COMPARED] = [6, 20];

/** The counts and numbers of junk and the control groups would tell of articles that a limited reader may not see. */
export function isPublished(name: string, grant: Grant): boolean {
  return grant === EVERY_GROUP || (grant.allows(name) && !/^(junk$|control(\.|$))/.test(name));
}

/** Each hierarchy just below the prefix becomes one entry, unless it has only one group. */
function gathered(groups: Entry[], prefix: string): Entry[] {
  const branches = new Map<string, Entry[]>();
  for (const group of groups) {
    const dot = group.name.indexOf('.', prefix.length);
    const name = dot < 0 ? group.name : group.name.slice(0, dot);
    const members = branches.get(name);
    if (members) members.push(group);
    else branches.set(name, [group]);
  }
  return [...branches].flatMap(([name, members]) =>
    members.length === 1
      ? members
      : { name, groups: members.length, articles: members.reduce((sum, one) => sum + one.articles, 0) },
  );
}

function asEmptyIfGone(error: unknown): { count: number } {
  if (failureCodeOf(error) !== 'NOT_FOUND') throw error;
  return { count: 0 };
}

export class GroupDirectory {
  /** A change of the rules makes new grants, so no list outlasts one. */
  private readonly kept = new WeakMap<Grant, Entry[]>();

  constructor(private readonly groups: Pick<Groups, 'list' | 'find'>) {}

  async find(name: string, grant: Grant): Promise<Group> {
    if (!isPublished(name, grant)) throw new Failure('NOT_FOUND', 'no such group is public');
    return this.groups.find(name, grant);
  }

  /** The group that a crosspost is shown under. An archive has few articles in those that only crossposts name. */
  async largestOf(names: string[], grant: Grant): Promise<string | undefined> {
    if (names.length < 2) return names[0];
    let [largest, most] = [names[0], 0];
    for (const name of names.slice(0, MOST_COMPARED)) {
      const { count } = await this.find(name, grant).catch(asEmptyIfGone);
      if (count > most) [largest, most] = [name, count];
    }
    return largest;
  }

  /** Those with most articles. There are none while every group is listed by its own name. */
  async largest(grant: Grant): Promise<Entry[]> {
    const groups = await this.all(grant);
    return groups.length <= FEW ? [] : groups.toSorted((a, b) => b.articles - a.articles).slice(0, LARGEST);
  }

  /** With an empty hierarchy, it gives the top level. */
  async under(hierarchy: string, grant: Grant): Promise<Entry[]> {
    const prefix = hierarchy && `${hierarchy}.`;
    const groups = (await this.all(grant)).filter(({ name }) => name.startsWith(prefix) || name === hierarchy);
    return groups.length <= FEW ? groups : gathered(groups, prefix);
  }

  /** Those with each word in their name or description. */
  async matching(text: string, grant: Grant): Promise<Entry[]> {
    const words = text.toLowerCase().split(/\s+/, 8);
    return (await this.all(grant)).filter(({ name, description = '' }) => {
      const about = `${name} ${description}`.toLowerCase();
      return words.every((word) => about.includes(word));
    });
  }

  private async all(grant: Grant): Promise<Entry[]> {
    const kept = this.kept.get(grant);
    if (kept) return kept;
    const entries: Entry[] = [];
    for (let offset = 0, total = 1; offset < total; offset += STEP) {
      const page = await this.groups.list({ withArticles: true }, offset, STEP, grant);
      total = page.total;
      for (const { name, count, description } of page.groups)
        if (isPublished(name, grant)) entries.push({ name, articles: count, description });
    }
    if (entries.length > MANY) {
      this.kept.set(grant, entries);
      setTimeout(() => this.kept.delete(grant), KEPT_MS).unref();
    }
    return entries;
  }
}
