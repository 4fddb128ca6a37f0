// Checks access rules before they are saved, and writes them for people to read.
import { blaming, Failure } from '../base/failure.js';
import { requirePatterns } from '../core/formats.js';
import { grantOf } from '../core/grant.js';
import { AllowedAddresses } from '../net/allowed-addresses.js';
import type { AccessChange, AccessPolicy, AccessRule } from '../schema/access.js';

export type AccessState = Omit<AccessPolicy, 'edition'>;

const RIGHTS = ['read', 'post', 'approve'] as const;

const itemsOf = (list: string | string[]): string[] =>
  [...new Set([list].flat().flatMap((item) => item.split(/[\s,]+/)))].filter(Boolean);

function refuse(message: string, field: string): never {
  throw new Failure('BAD_REQUEST', message, field);
}

function hierarchyOf(typed: string): string {
  const name = typed.replace(/\.(\*|all)$/, '');
  if (!/^[^\s.!@*?[\],:]+(\.[^\s.!@*?[\],:]+)*$/.test(name) || name.split('.').includes('all'))
    refuse(`"${typed}" is not the name of a hierarchy, such as corp or corp.staff`, 'private');
  return name;
}

// An empty list must not turn into no list, which would fit everyone.
async function checkedRule(typed: AccessRule, place: number, teams: AccessState['teams']): Promise<AccessRule> {
  const [at, number] = [`rules.${place}.`, `rule ${place + 1}`];
  const rule = { ...typed };
  for (const field of ['users', 'addresses'] as const) {
    if (!typed[field]) continue;
    rule[field] = itemsOf(typed[field]);
    if (rule[field].length === 0)
      refuse(`${number} has an empty list of ${field}; leave it out to mean any`, at + field);
  }
  for (const item of rule.users ?? []) {
    if (item.startsWith('@') && !Object.hasOwn(teams, item.slice(1)))
      refuse(`${number} names the team ${item}, and there is none`, `${at}users`);
    if (!/^(\*|[\w.@+-]+|(peer|token):\S+)$/.test(item))
      refuse(`in ${number}, "${item}" is no name, @team, peer:SITE, token:NAME or *`, `${at}users`);
  }
  if (rule.web && rule.users)
    refuse(`${number} has both web and users, but nobody signs in to the public pages`, `${at}web`);
  await blaming(`${at}addresses`, () => new AllowedAddresses(rule.addresses ?? []));
  for (const right of RIGHTS) await requirePatterns(rule[right], at + right);
  return rule;
}

/** Throws BAD_REQUEST, naming the field at fault. */
export async function checked(wanted: AccessChange, before: AccessState): Promise<AccessState> {
  const teams = wanted.teams ?? before.teams;
  for (const name of Object.keys(teams)) {
    if (!/^[\w.+-]{1,64}$/.test(name))
      refuse(`a team's name is up to 64 letters, digits and . _ + -, unlike "${name}"`, 'teams');
    const inner = teams[name]?.find((member) => member.startsWith('@'));
    if (inner) refuse(`the team ${name} lists ${inner}, but a team cannot hold another`, 'teams');
  }
  const rules: AccessRule[] = [];
  for (const [place, rule] of wanted.rules.entries()) rules.push(await checkedRule(rule, place, teams));
  return { rules, private: [...new Set(itemsOf(wanted.private ?? before.private).map(hierarchyOf))], teams };
}

export function coversCallersOf(earlier: AccessRule, rule: AccessRule): boolean {
  const covers = (some?: string[], others?: string[]): boolean =>
    !some || Boolean(others?.every((one) => some.includes(one)));
  const anyUser = earlier.users?.includes('*') && rule.users && !rule.users.some((item) => item.startsWith('peer:'));
  return (anyUser || covers(earlier.users, rule.users)) && covers(earlier.addresses, rule.addresses);
}

function catchesUsers(rules: AccessRule[], rule: AccessRule): boolean {
  const deciding = rules.find((one) => coversCallersOf(one, { users: ['*'] }));
  return deciding !== undefined && ruleLine(deciding) === ruleLine(rule);
}

/** What may be a slip. `exists` is asked about each name in `users` and in a team. */
export function notesOn(after: AccessState, before: AccessState, exists: (name: string) => boolean): string[] {
  const notes: string[] = [];
  for (const [place, rule] of after.rules.entries()) {
    const number = `rule ${place + 1}`;
    const first = after.rules.findIndex((earlier) => coversCallersOf(earlier, rule));
    if (first < place) notes.push(`${number} never decides, since rule ${first + 1} fits all its callers first`);
    if (rule.users || rule.addresses) continue;
    const open = (patterns?: string): string[] =>
      after.private.filter((name) => grantOf(patterns, after.private).allows(name));
    for (const name of open(rule.read)) notes.push(`${number} lets anyone read ${name}, though it is private`);
    if (rule.post) notes.push(`${number} lets anyone post, from any address and without signing in`);
    if (rule.approve) notes.push(`${number} lets anyone approve posts`);
    if (first === place && !rule.post && catchesUsers(after.rules, rule) && !catchesUsers(before.rules, rule))
      notes.push(
        `${number} fits users too, and lets them ${rule.read ? 'post nowhere' : 'neither read nor post'}; a rule for * above it can give them more`,
      );
  }
  const named = [...after.rules.flatMap(({ users = [] }) => users), ...Object.values(after.teams).flat()];
  const unknown = [...new Set(named)].filter((name) => !/^[*@]/.test(name) && !exists(name));
  if (unknown.length > 0) notes.push(`nobody has these names yet: ${unknown.slice(0, 20).join(', ')}`);
  for (const name of before.private.filter((one) => !after.private.includes(one)))
    notes.push(
      `${name} is no longer private, so "all" gives its old articles to readers, and its new ones to feeds too`,
    );
  return notes;
}

function ruleLine(rule: AccessRule): string {
  return [
    `${rule.users?.join(', ') ?? 'anyone'}${rule.addresses ? ` from ${rule.addresses.join(', ')}` : ''}:`,
    RIGHTS.flatMap((right) => (rule[right] ? `${right} ${rule[right]}` : [])).join('; ') || 'nothing',
    ...(rule.web ? ['(on the web too)'] : []),
    ...(rule.comment ? [`# ${rule.comment}`] : []),
  ].join(' ');
}

export function linesOf({ rules, private: closed, teams }: AccessState): string[] {
  return [
    ...rules.map(ruleLine),
    ...closed.map((name) => `private: ${name}`),
    ...Object.entries(teams).map(([name, members]) => `team ${name}: ${members.join(', ')}`),
  ];
}
