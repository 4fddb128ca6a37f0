// active and newsgroups as they stand, and what a request would change in them. Text is Latin-1.

import { diffOf } from '../news/policy-diff.js';
import type { ControlEffect } from '../schema/controls.js';
import type { Site } from '../site/site.js';
import { isOrdinaryName, type Request } from './message.js';
import { coverOf } from './patterns.js';

export type ListName = 'active' | 'newsgroups';

/** For each file that it touches: the group's new line, or null for none. */
export type Change = { name: string } & Partial<Record<ListName, string | null>>;

interface List {
  text: Buffer;
  tag: string;
  /** What follows each name on its line. */
  entries: Map<string, string>;
}

const ENTRY = /(?<=^|^\xEF\xBB\xBF)([\w+-][^ \t\r\n]*)[ \t]*([^\r\n]*)(\r\n|\r|\n|$)/gm;

export class GroupLists {
  private constructor(
    private readonly site: Site,
    private readonly lists: Record<ListName, List>,
    private readonly accepted: string,
  ) {}

  static async read(site: Site): Promise<GroupLists> {
    const list = async (file: ListName): Promise<List> => {
      const { text, tag } = await site.policy.read(file);
      const lines = [...text.toString('latin1').matchAll(ENTRY)];
      return {
        text,
        tag,
        entries: new Map(lines.map(([, name = '', rest = '']) => [name, rest.replace(/[ \t]+$/, '')])),
      };
    };
    const { entries } = await site.core.ask('outline', 'sys', (await site.policy.read('sys')).text);
    const own = entries.find(
      ({ fields: [name] }) => name === 'ME' || name?.toLowerCase() === site.settings.site.toLowerCase(),
    );
    return new GroupLists(
      site,
      { active: await list('active'), newsgroups: await list('newsgroups') },
      own?.fields[2] ?? 'all',
    );
  }

  /** A group that the operator has excluded, junked or renamed is left alone, and one that ME refuses is not made. */
  async changesFor({ verb, groups, scope }: Request): Promise<Change[]> {
    const { active, newsgroups } = this.lists;
    const flagOf = (name: string): string | undefined => active.entries.get(name)?.split(/\s+/)[2];
    const removal = (name: string): Change[] =>
      /^[ymn]$/.test(flagOf(name) ?? '') && isOrdinaryName(name) ? [{ name, active: null, newsgroups: null }] : [];
    if (verb === 'rmgroup') return groups.flatMap(({ name }) => removal(name));
    const fresh = groups.filter(({ name }) => !active.entries.has(name)).map(({ name }) => `${name} 0 1 y\n`);
    const wanted = new Set(
      `${await this.site.core.filterGroups(Buffer.from(fresh.join('')), this.accepted)}`.match(/^\S+/gm),
    );
    const changes = groups.flatMap(({ name, moderated, description }): Change[] => {
      const [flag, asked] = [flagOf(name), moderated ? 'm' : 'y'];
      if (!wanted.has(name) && !/^[ymn]$/.test(flag ?? '')) return [];
      const change: Change = { name };
      if (flag !== asked && flag !== 'n')
        change.active = `${name} ${active.entries.get(name)?.slice(0, -1) ?? '0 1 '}${asked}`;
      if (description && description !== newsgroups.entries.get(name)) change.newsgroups = `${name}\t${description}`;
      return change.active || change.newsgroups ? [change] : [];
    });
    if (verb === 'newgroup') return changes;
    const [covers, listed] = [coverOf(scope.join(',')), new Set(groups.map(({ name }) => name))];
    return [
      ...changes,
      ...[...active.entries.keys()].filter((name) => covers(name) && !listed.has(name)).flatMap(removal),
    ];
  }

  /** With the tag of the text that it was made from; undefined if that file does not change. */
  edited(file: ListName, changes: Change[]): { text: Buffer; tag: string } | undefined {
    const { text, tag, entries } = this.lists[file];
    const lines = new Map(
      changes
        .filter((one) => one[file] || (one[file] === null && entries.has(one.name)))
        .map((one) => [one.name, one[file]]),
    );
    if (lines.size === 0) return undefined;
    const before = text.toString('latin1');
    const end = /\r\n|\r|\n/.exec(before)?.[0] ?? '\n';
    const kept = before.replace(ENTRY, (line, name: string) =>
      lines.has(name) ? (lines.get(name)?.concat(end) ?? '') : line,
    );
    const added = [...lines].filter(([name]) => !entries.has(name)).map(([, line]) => line + end);
    return { text: Buffer.from(kept + (/[^\r\n]$/.test(kept) ? end : '') + added.join(''), 'latin1'), tag };
  }

  effectOf(changes: Change[]): ControlEffect {
    const diff = (file: ListName) =>
      diffOf(file, this.lists[file].text, (this.edited(file, changes) ?? this.lists[file]).text);
    return { active: diff('active'), newsgroups: diff('newsgroups') };
  }
}
