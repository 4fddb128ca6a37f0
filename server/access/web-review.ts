// Tells the operator what a change of the rules does to the public pages.
import { counted } from '../base/plain-text.js';
import { sameState } from '../changes/same-state.js';
import type { Core } from '../core/core.js';
import { EVERY_GROUP, grantOf } from '../core/grant.js';
import type { AccessRule } from '../schema/access.js';
import { type AccessState, coversCallersOf } from './review.js';

const NAMED = 5;

/** The rules that open pages, and that no earlier rule keeps from deciding. */
function webRulesOf({ rules }: AccessState): AccessRule[] {
  return rules.filter((rule) => rule.web && rules.find((earlier) => coversCallersOf(earlier, rule)) === rule);
}

export async function notesOnWeb(
  core: Pick<Core, 'ask'>,
  after: AccessState,
  before: AccessState,
  hasSearch: boolean,
): Promise<string[]> {
  const [now, then] = [webRulesOf(after), webRulesOf(before)];
  if (now.length === 0) return then.length > 0 ? ['the public pages at /read/ close'] : [];
  const isNew = ({ read, addresses }: AccessRule): boolean =>
    !sameState(after.private, before.private) ||
    !then.some((old) => old.read === read && sameState(old.addresses, addresses));
  const notes: string[] = [];
  for (const rule of now.filter(isNew)) {
    const grant = grantOf(rule.read, after.private);
    const { total, groups } = await core.ask('groups', {}, 0, NAMED, Buffer.alloc(0), grant);
    const number = `rule ${after.rules.indexOf(rule) + 1}`;
    const names = groups.map(({ name }) => name).join(', ') + (total > NAMED ? ' and others' : '');
    const who = rule.addresses ? `anyone at ${rule.addresses.join(', ')}` : 'anyone, search engines too,';
    notes.push(
      total === 0
        ? `${number} makes no group public yet, since it lets strangers read none that is in active`
        : `${number} makes ${counted(total, 'group')} public: ${names}. At /read/, ${who} can read them without signing in, and also any later group that fits`,
    );
    if (grant === EVERY_GROUP)
      notes.push(`${number} also publishes junk and the control messages; all,!junk,!control leaves them out`);
  }
  if (notes.length > 0 && !hasSearch)
    notes.push(
      'search is off, so the public pages are plain lists; the setting search adds threads, months and search',
    );
  return notes;
}
