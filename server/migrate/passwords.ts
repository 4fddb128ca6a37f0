// The files in which ckpasswd looks readers up: a name and a crypt(3) hash on each line.
import { resolve } from 'node:path';
import { isCryptHash } from '../auth/secrets.js';
import type { Parameter } from './blocks.js';
import { type Place, readLines, unreadable } from './files.js';
import type { InnConf } from './inn-conf.js';
import type { Report } from './report.js';

export interface InnUser extends Place {
  name: string;
  hash: string;
}

export class PasswordFiles {
  /** By the name in lower case. */
  readonly users = new Map<string, InnUser>();
  private readonly namesByFile = new Map<string, string[]>();

  constructor(
    private readonly conf: InnConf,
    private readonly report: Report,
  ) {}

  /** Those whom an authenticator lets in. None if it is not ckpasswd with a file, since no program is run. */
  namesFor(program: Parameter): string[] {
    const given = /^(?:\S*\/)?ckpasswd\s+-f\s*(\S+)\s*$/.exec(program.value.trim())?.[1];
    if (given === undefined) {
      const command = program.value.trim().split(/\s/)[0];
      const why = 'it is not run, so its users cannot sign in. Add them with "tidings passwd NAME --role news"';
      this.report.leftOut(program, `the authenticator ${command}`, `${why}, and give them an access rule`);
      this.report.warn(program, `the users of ${command} cannot sign in`);
      return [];
    }
    const file = resolve(this.conf.path('pathnews'), given);
    const names = this.namesByFile.get(file) ?? this.read(file, program);
    this.namesByFile.set(file, names);
    return names;
  }

  private read(file: string, program: Place): string[] {
    const lines = readLines(file);
    if (!lines) throw unreadable(program, `there is no password file ${file}`);
    const names = new Set<string>();
    for (const { line, text } of lines) {
      const [name = '', hash] = text.split(':');
      if (hash === undefined) throw unreadable({ file, line }, 'a line is a name, a colon and the hash of a password');
      const user = { file, line, name, hash };
      const against = this.reasonAgainst(user);
      if (against) this.report.leftOut(user, `the user ${name}`, against);
      else names.add(name);
      if (!against && !this.users.has(name.toLowerCase())) this.users.set(name.toLowerCase(), user);
    }
    const why = 'they have the role news, and keep their passwords';
    this.report.carried({ file }, `users: ${names.size.toLocaleString('en-US')}`, why);
    return [...names];
  }

  private reasonAgainst({ name, hash }: InnUser): string | undefined {
    const other = this.users.get(name.toLowerCase());
    if (!/^(?!@|\.\.?$)[\w.@+-]{1,64}$/.test(name)) return 'a name here has up to 64 letters, digits and . _ @ + -';
    if (hash.length < 13 || /^[*!]/.test(hash)) return 'no password fits its hash';
    if (!isCryptHash(hash)) return `its hash is not one from crypt(3). Run "tidings passwd ${name} --role news"`;
    if (other && (other.name !== name || other.hash !== hash))
      return `${other.file}:${other.line} has another user ${other.name}, and a name here has one password in any case`;
    return undefined;
  }
}
