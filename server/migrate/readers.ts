// Turns readers.conf into access rules. There the last block that fits decides, and here the first rule.
// Where a rule cannot say the same as a block, it gives less.
import type { AccessRule } from '../schema/access.js';
import { blocksOf, type Parameter, parametersIn, readBlocks, type Scoped } from './blocks.js';
import type { Place } from './files.js';
import { hostsOf, mayOverlap } from './hosts.js';
import type { InnConf } from './inn-conf.js';
import { type InnUser, PasswordFiles } from './passwords.js';
import type { Report } from './report.js';
import { asPatterns, itemsOf, matcherOf } from './wildmat.js';

const TEAM_SIZE = 10_000;
const ENCRYPTION = ['require_encryption', 'require_ssl'];
const RIGHTS_SCRIPTS = ['perl_access', 'python_access', 'python_dynamic'];
const OTHER_SCRIPTS = ['res', 'perl_auth', 'python_auth'];
const CARRIED = [
  ...['hosts', 'localaddress', 'auth', 'program', 'default', 'default-domain', 'key', ...ENCRYPTION],
  ...['users', 'newsgroups', 'read', 'post', 'access', 'reject_with', ...RIGHTS_SCRIPTS, ...OTHER_SCRIPTS],
];

export interface Readers extends Place {
  rules: (Place & { rule: AccessRule })[];
  teams: Map<string, string[]>;
  users: InnUser[];
}

interface AccessBlock {
  scope: Scoped;
  fits(identity: string): boolean;
  rights: Pick<AccessRule, 'read' | 'post' | 'approve'>;
  used: boolean;
}

function rightsOf(scope: Scoped): AccessBlock['rights'] {
  const letters = scope.text('access') ?? 'RP';
  const patternsFor = (right: string, letter: string): string | undefined => {
    const list = scope.find(right, 'newsgroups')?.value;
    const items = itemsOf(list === '' ? '*' : (list ?? ''));
    return letters.includes(letter) && items.some((item) => !/^[!@]/.test(item)) ? asPatterns(items) : undefined;
  };
  if (scope.find('reject_with')) return {};
  const post = patternsFor('post', 'P');
  return { read: patternsFor('read', 'R'), post, approve: letters.includes('A') ? post : undefined };
}

/** A program may be a parameter, or the `program` of a block of that kind. */
function programsOf(scope: Scoped, kind: string): Parameter[] {
  const inBlocks = scope.block.blocks.filter((block) => block.kind === kind).flatMap((block) => block.parameters);
  return [...scope.all(kind), ...inBlocks.filter(({ name }) => name === 'program')];
}

class Translation {
  readonly rules: Readers['rules'] = [];
  readonly teams = new Map<string, string[]>();
  /** Those who have signed in get other rights than their address alone gives, so their rules go first. */
  private signedIn: Readers['rules'] = [];
  private strangers: Readers['rules'] = [];

  constructor(
    private readonly access: AccessBlock[],
    private readonly passwords: PasswordFiles,
    private readonly report: Report,
  ) {}

  /** The last block of the file comes first. */
  addAuth(auth: Scoped): void {
    const { file, line, name } = auth.block;
    const differences = this.differencesOf(auth);
    const { addresses, lost } = hostsOf(auth.text('hosts'));
    if (lost.length > 0)
      differences.push(`the hosts ${lost.join(', ')} are left out; give their addresses to its access rule`);
    const names = programsOf(auth, 'auth').flatMap((program) => this.passwords.namesFor(program));
    const usable = addresses?.length !== 0 && (auth.text('localaddress') ?? '*') === '*';
    for (const difference of differences) this.report.warn(auth.block, `in auth ${name}, ${difference}`);
    if (differences.length === 0 && usable) this.report.carried(auth.block, `auth ${name}`);
    else if (usable) this.report.changed(auth.block, `auth ${name}`, differences.join('; '));
    else this.report.leftOut(auth.block, `auth ${name}`, differences.join('; ') || 'it fits no caller on the network');
    if (!usable) return;

    const ruleFor = (access: AccessBlock | undefined, users?: string[]): Readers['rules'][number] => {
      const comment = `auth ${name}, ${access ? `access ${access.scope.block.name}` : 'no access'}`.slice(0, 200);
      return { ...(access?.scope.block ?? { file, line }), rule: { users, addresses, ...access?.rights, comment } };
    };
    const stranger = needsEncryption(auth) ? undefined : auth.text('default');
    const ofStranger = stranger === undefined ? undefined : this.accessFor(auth, stranger);
    const rejects = ofStranger?.scope.find('reject_with') !== undefined;
    // INN hangs up on these callers before they can sign in, unless a later block gives them another identity.
    if (rejects && this.strangers.some(({ rule }) => mayOverlap(rule.addresses, addresses))) this.flush();
    if (
      names.length > 0 &&
      this.rules.some(({ rule }) => !rule.users && rule.read && mayOverlap(rule.addresses, addresses))
    )
      this.report.warn(
        auth.block,
        `where a later block gives a default identity, the users of auth ${name} get only that`,
      );
    if (rejects) {
      this.rules.push(ruleFor(ofStranger));
      return;
    }
    if (stranger !== undefined) this.strangers.push(ruleFor(ofStranger));
    const byAccess = new Map<AccessBlock | undefined, string[]>();
    for (const user of new Set(names)) {
      const access = this.accessFor(auth, user);
      if (!byAccess.get(access)?.push(user)) byAccess.set(access, [user]);
    }
    for (const [access, members] of byAccess)
      this.signedIn.push(ruleFor(access, this.teamsOf(`${name}-${access?.scope.block.name ?? 'none'}`, members)));
  }

  flush(): void {
    this.rules.push(...this.signedIn.splice(0), ...this.strangers.splice(0));
  }

  private differencesOf(auth: Scoped): string[] {
    for (const script of OTHER_SCRIPTS.flatMap((kind) => programsOf(auth, kind))) {
      const why = 'it is not run. Let its callers in by their addresses, or add them with "tidings passwd"';
      this.report.leftOut(script, `the authenticator ${script.value}`, why);
      this.report.warn(script, `${script.value} is not run, so it lets nobody in`);
    }
    const script = auth.find(...RIGHTS_SCRIPTS);
    return [
      script && `the script ${script.value} is not run, so its callers get nothing until you write access rules`,
      (auth.text('localaddress') ?? '*') !== '*' && 'a rule cannot depend on localaddress, so it fits nobody',
      needsEncryption(auth) &&
        'a rule cannot require TLS, so no default identity is given; "--nntp-require-tls on" protects all passwords',
    ].filter((difference) => typeof difference === 'string');
  }

  private accessFor(auth: Scoped, user: string): AccessBlock | undefined {
    if (auth.find(...RIGHTS_SCRIPTS)) return undefined;
    const domain = auth.text('default-domain');
    const identity = domain && !user.includes('@') ? `${user}@${domain}` : user;
    const found = this.access.findLast(({ scope, fits }) => scope.text('key') === auth.text('key') && fits(identity));
    if (found) found.used = true;
    return found;
  }

  private teamsOf(label: string, members: string[]): string[] {
    const stem = label.replace(/[^\w.+-]+/g, '-').slice(0, 56);
    return Array.from({ length: Math.ceil(members.length / TEAM_SIZE) }, (_, part) => {
      let name = stem;
      for (let count = 2; this.teams.has(name); count++) name = `${stem}-${count}`;
      this.teams.set(name, members.slice(part * TEAM_SIZE, (part + 1) * TEAM_SIZE));
      return `@${name}`;
    });
  }
}

function needsEncryption(auth: Scoped): boolean {
  return ENCRYPTION.some((name) => auth.flag(name, false));
}

function reportAccess({ scope, used }: AccessBlock, report: Report): void {
  const [what, letters] = [`access ${scope.block.name}`, scope.text('access') ?? ''];
  const differences = [
    scope.find('reject_with') && 'its callers get nothing, but are not given the reason',
    letters.includes('I') && 'only a neighbour may send IHAVE',
    letters.includes('L') && 'nobody may post to a group that is closed to local posts',
  ].filter(Boolean);
  if (!used) report.leftOut(scope.block, what, 'it decides for no identity that was carried over');
  else if (differences.length > 0) report.changed(scope.block, what, differences.join('; '));
  else report.carried(scope.block, what);
}

/** Undefined if there is no readers.conf. */
export function readReaders(conf: InnConf, report: Report): Readers | undefined {
  const file = conf.path('pathetc', 'readers.conf');
  const whole = readBlocks(file);
  if (!whole) return undefined;
  const blocks = blocksOf(whole, ['auth', 'access']);
  const access = blocks
    .filter(({ block }) => block.kind === 'access')
    .map((scope) => ({
      scope,
      fits: matcherOf(itemsOf(scope.text('users') ?? '*')),
      rights: rightsOf(scope),
      used: false,
    }));
  const passwords = new PasswordFiles(conf, report);
  const translation = new Translation(access, passwords, report);
  for (const auth of blocks.filter(({ block }) => block.kind === 'auth').reverse()) translation.addAuth(auth);
  translation.flush();
  for (const block of access) reportAccess(block, report);
  report.leftOutTogether(
    parametersIn(whole).filter(({ name }) => !CARRIED.includes(name)),
    'an access rule says only who may read, post and approve',
  );
  const { rules, teams } = translation;
  const forAll = rules.findIndex(({ rule }) => !rule.users && !rule.addresses);
  if (forAll >= 0) rules.length = forAll + 1;
  else rules.push({ file, rule: { comment: 'INN refuses whoever no block fits' } });
  report.changed(
    { file },
    'the last access rule fits everyone else',
    'so a user or a read token that you add later needs a team, or a rule above it',
  );
  return { file, rules, teams, users: [...passwords.users.values()] };
}
