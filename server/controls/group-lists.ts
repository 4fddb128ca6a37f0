// active and newsgroups as they stand, and what a request would change in them.
import { formats, type GroupChange, type ParsedGroupLists } from '../core/formats.js';
import type { Policy } from '../news/policy.js';
import type { Request } from './message.js';

type ListName = 'active' | 'newsgroups';
type List = { text: Buffer };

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

  /** Undefined if that file does not change. */
  async edited(file: ListName, changes: GroupChange[]): Promise<{ before: Buffer; after: Buffer } | undefined> {
    const before = this.lists[file].text;
    const after = await formats.replaceGroupLines(before, changes.flatMap((change) => change[file] || []).join('\n'));
    return after.equals(before) ? undefined : { before, after };
  }
}
