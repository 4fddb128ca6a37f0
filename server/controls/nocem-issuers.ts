// Whose NoCeM notices are obeyed, and the groups in which notices are looked for.
import { Failure } from '../base/failure.js';
import type { Change } from '../changes/change.js';
import { type Revertible, requireAsLeft } from '../changes/history.js';
import { sameState } from '../changes/same-state.js';
import type { Core } from '../core/core.js';
import type { NocemEdit, NocemIssuer, SavedNocem } from '../schema/nocem.js';
import type { RecordedPart } from '../state/change-records.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { NocemNotices } from '../state/nocem-notices.js';
import { nextEdition } from '../state/stored-values.js';

const USUAL_GROUPS = ['news.lists.filters', 'alt.nocem.misc'];

type Lists = Omit<SavedNocem, 'edition'>;

const linesOf = ({ issuers, groups }: Lists): string[] => [
  `groups: ${groups.join(', ')}`,
  ...issuers.map(({ issuer, types, key }) => `${issuer}: ${types.join(', ')}${key ? `; key ${key}` : ''}`),
];

export class NocemIssuers implements Revertible {
  private cached: SavedNocem | undefined;

  constructor(
    private readonly core: Core,
    private readonly stored: KeyValueStore,
    private readonly notices: NocemNotices,
  ) {}

  saved(): SavedNocem {
    this.cached ??= this.stored.get('nocem') ?? { issuers: [], groups: USUAL_GROUPS, edition: 0 };
    return this.cached;
  }

  /** The entry for the text of an Issuer line, which is an address, bare or in angle brackets. */
  find(line: string): NocemIssuer | undefined {
    const address = (/<([^<>]*)>/.exec(line)?.[1] ?? line.replace(/\([^()]*\)/g, '')).trim().toLowerCase();
    return this.saved().issuers.find(({ issuer }) => issuer.toLowerCase() === address);
  }

  /** Replaces the list. Without `groups`, those stay. Notices that came while there were no issuers are not read. */
  async plan(change: Change, { issuers, groups, edition: expected }: NocemEdit): Promise<void> {
    const { edition: current, ...before } = this.saved();
    change.requireBase('the list of NoCeM issuers', `${current}`);
    const edition = nextEdition('NoCeM issuers', current, expected);
    const names = issuers.map(({ issuer }) => issuer.toLowerCase());
    const twice = names.findIndex((name, at) => names.indexOf(name) < at);
    if (twice >= 0)
      throw new Failure('BAD_REQUEST', `the issuer ${names[twice]} is in the list already`, `issuers.${twice}.issuer`);
    const after: Lists = {
      issuers: issuers.map(({ issuer, types, key }) => ({ issuer, types: [...new Set(types)], key })),
      groups: [...new Set(groups ?? before.groups)],
    };
    if (sameState(before, after)) return;
    const start = before.issuers.length === 0 ? (await this.core.ask('status')).nextSequence : undefined;
    change.edit({
      subject: 'nocem',
      before,
      after,
      lines: linesOf,
      audit: `saved ${issuers.length} NoCeM issuer${issuers.length === 1 ? '' : 's'}`,
      write: () => {
        this.stored.set('nocem', { ...after, edition });
        if (start !== undefined) this.notices.setCursor(start);
        this.cached = undefined;
      },
    });
  }

  revert(change: Change, { before, after }: RecordedPart<Lists>): Promise<void> {
    const { edition: _, ...now } = this.saved();
    requireAsLeft('the list of NoCeM issuers', sameState(now, after));
    return this.plan(change, before as Lists);
  }
}
