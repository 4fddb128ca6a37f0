// Plans the users, their teams and the access rules.
import { requirePatterns } from '../core/formats.js';
import { blamingPlace } from './files.js';
import type { Planning } from './job.js';
import type { Readers } from './readers.js';

export async function planUsers(
  { parts: { accounts }, change, ledger, report }: Planning,
  readers: Readers,
): Promise<void> {
  const wanted = new Map(readers.users.map((user) => [user.name.toLowerCase(), user]));
  for (const key of ledger.namesOf('user', wanted.keys())) {
    const theirs = wanted.get(key);
    const { file, line, name = key } = theirs ?? { file: readers.file };
    const [what, role] = [`the user ${name}`, accounts.find(name)?.role];
    if (!theirs && role !== 'news') continue;
    const take = (): string | undefined => {
      if (!theirs) return void accounts.planRemoval(change, name);
      const outcome = accounts.planImported(change, name, theirs.hash, true);
      if (outcome === 'added') report.count('users', 1);
      if (outcome === 'kept') report.changed(theirs, what, 'they keep the password that they have here');
      return role ?? 'news';
    };
    await ledger.offer({ file, line, key: `user:${key}`, what, theirs: theirs?.hash, ours: role, take });
  }
}

/** Teams are taken apart from the rules, so that a new reader gets their rights though a rule was edited here. */
export async function planAccess({ parts: { access }, change, ledger }: Planning, readers: Readers): Promise<void> {
  const { file } = readers;
  const saved = access.read();
  const teams = new Map(Object.entries(saved.teams));
  let [rules, altered] = [saved.rules, false];
  for (const name of ledger.namesOf('team', readers.teams.keys())) {
    // A rule may still name a team that INN no longer has, so it is only emptied.
    const theirs = readers.teams.get(name) ?? [];
    const take = (): string[] | undefined => teams.set(name, theirs).get(name);
    if (
      await ledger.offer({ file, key: `team:${name}`, what: `the team ${name}`, theirs, ours: teams.get(name), take })
    )
      altered = true;
  }
  for (const { rule, ...place } of readers.rules)
    for (const right of ['read', 'post'] as const) await blamingPlace(place, () => requirePatterns(rule[right], right));
  const theirs = readers.rules.map(({ rule }) => rule);
  const take = (): typeof rules => {
    for (const name of readers.teams.keys()) teams.set(name, teams.get(name) ?? []);
    [rules, altered] = [theirs, true];
    return rules;
  };
  const ours = rules.length > 0 ? rules : undefined;
  await ledger.offer({ file, key: 'access', what: 'the list of access rules', theirs, ours, take });
  if (!altered) return;
  const notes = change.notes.length;
  await blamingPlace({ file }, () => access.plan(change, { rules, teams: Object.fromEntries(teams) }));
  // These would be about users who are made in this same change, and about the last rule, which the report explains.
  change.notes.push(...change.notes.splice(notes).filter((note) => !/^nobody has these|fits users too/.test(note)));
}
