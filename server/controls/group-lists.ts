// active and newsgroups as they stand, and what a request would change in them.
import { formats, type GroupChange, type ParsedGroupLists } from '../core/formats.js';
import type { Policy } from '../news/policy.js';
import { diffOf } from '../news/policy-diff.js';
import type { ControlEffect } from '../schema/controls.js';
import type { Request } from './message.js';

type ListName = 'active' | 'newsgroups';
type List = { text: Buffer; tag: string };

export class GroupLists {
  private constructor(
    private readonly lists: Record<ListName, List>,
    private readonly parsed: ParsedGroupLists,
  ) {}

  static async read(policy: Policy, siteName: string): Promise<GroupLists> {
    const [active, newsgroups, sys] = await Promise.all([
      policy.read('active'),
      policy.read('newsgroups'),
      policy.read('sys'),
    ]);
    return new GroupLists(
      { active, newsgroups },
      formats.openGroupLists(active.text, newsgroups.text, sys.text, siteName),
    );
  }

  async close(): Promise<void> {
    await this.parsed.close();
  }

  async changesFor({ verb, groups, scope }: Request): Promise<GroupChange[]> {
    const listed = groups.map((group) => ({ ...group, description: Buffer.from(group.description ?? '', 'latin1') }));
    return (await this.parsed.changesFor(verb === 'rmgroup', listed, scope.join(','))).changes;
  }

  /** With the tag of the text that it was made from; undefined if that file does not change. */
  async edited(file: ListName, changes: GroupChange[]): Promise<List | undefined> {
    const { text, tag } = this.lists[file];
    const edited = await formats.replaceGroupLines(text, changes.flatMap((change) => change[file] || []).join('\n'));
    return edited.equals(text) ? undefined : { text: edited, tag };
  }

  async effectOf(changes: GroupChange[]): Promise<ControlEffect> {
    const diff = async (file: ListName) =>
      diffOf(file, this.lists[file].text, ((await this.edited(file, changes)) ?? this.lists[file]).text);
    return { active: await diff('active'), newsgroups: await diff('newsgroups') };
  }
}
