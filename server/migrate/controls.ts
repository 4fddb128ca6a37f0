// Reads whose control messages and NoCeM notices INN obeys, and their keys.

import { charsetNamed } from '../controls/encodings.js';
import { readKeys } from '../controls/key-files.js';
import { isNamed } from '../controls/key-names.js';
import { translateIssuers } from '../controls/translate-issuers.js';
import { merged, ofLine } from '../controls/translate-rules.js';
import type { ControlRule, EncodingRule } from '../schema/controls.js';
import { controlVerbs } from '../schema/names.js';
import type { NocemEdit } from '../schema/nocem.js';
import type { StoredKey } from '../state/control-keys.js';
import { blamingPlace, type Line, type Place, readBytes, readLines, unreadable } from './files.js';
import type { InnConf } from './inn-conf.js';
import type { FeedEntry } from './newsfeeds.js';
import type { Report } from './report.js';

/** Beneath pathetc. */
const KEYRINGS = ['pgp/pubring.gpg', 'pgp/pubring.kbx', 'pgp/pubring.pgp', 'pgp/trustedkeys.gpg', 'pgp/ncmring.gpg'];
/** Beneath the home of user news, where pgpverify looks if there is no folder pgp. */
const OTHER_KEYRINGS = ['.gnupg/trustedkeys.gpg', '.gnupg/pubring.gpg'];

export type InnKey = Place & { key: StoredKey };

export interface Controls extends Place {
  rules: ControlRule[];
  encodings: EncodingRule[];
}

/** `data` is this site's folder. */
export async function readKeyrings(conf: InnConf, data: string, report: Report): Promise<InnKey[]> {
  const found = (files: string[]): [string, Buffer][] =>
    files.flatMap((file): [string, Buffer][] => {
      const bytes = readBytes(file);
      return bytes?.length ? [[file, bytes]] : [];
    });
  const rings = found(KEYRINGS.map((name) => conf.path('pathetc', name)));
  if (rings.every(([file]) => file.endsWith('ncmring.gpg')))
    rings.push(...found(OTHER_KEYRINGS.map((name) => conf.path('pathnews', name))));
  const all = new Map<string, InnKey>();
  for (const [file, bytes] of rings) {
    const { keys, refused } = await blamingPlace({ file }, () => readKeys(bytes, data));
    for (const cause of refused) report.leftOut({ file }, 'a key', cause);
    if (keys.length + refused.length === 0) report.leftOut({ file }, 'the whole file', 'it holds no public key');
    for (const key of keys) {
      const what = `the key ${key.userIds[0] ?? key.fingerprint}`;
      if (key.weak) report.changed({ file }, what, `it is ${key.weak}, so what it signs waits until you trust it`);
      else report.carried({ file }, what);
      all.set(key.fingerprint, { file, key });
    }
  }
  return [...all.values()];
}

function whyLeftOut({ text }: Line): string {
  if (text.startsWith('/localencoding/')) return 'descriptions are kept in UTF-8';
  if (text.startsWith('/maxdocheckgroups/')) return 'this site asks before it removes more than ten groups in a day';
  return 'this kind of message is never obeyed, or, like cancel, is not a matter for rules';
}

function reportKeys(file: string, rules: ControlRule[], keys: InnKey[], report: Report): void {
  const named = new Set(rules.flatMap(({ key }) => key ?? []));
  const lacking = [...named].filter((name) => !keys.some(({ key }) => isNamed(key, name)));
  if (lacking.length > 0)
    report.changed(
      { file },
      `keys that rules name and INN's keyring lacks: ${lacking.length}`,
      'a message that needs one waits for you, where INN drops it',
    );
}

/** Undefined if there is no control.ctl. */
export function readControls(conf: InnConf, keys: InnKey[], report: Report): Controls | undefined {
  const file = conf.path('pathetc', 'control.ctl');
  const [rules, encodings]: [ControlRule[], EncodingRule[]] = [[], []];
  const verifies = conf.flag('pgpverify', true);
  for (const each of [file, `${file}.local`]) {
    const before = rules.length + encodings.length;
    for (const line of readLines(each) ?? []) {
      const rule = ofLine(line.text, true);
      if (rule === undefined) throw unreadable(line, 'a line is message:sender:groups:action');
      if (!rule) report.leftOut(line, line.text, whyLeftOut(line));
      else if ('action' in rule) rules.push(rule.key && !verifies ? { ...rule, action: 'ask' } : rule);
      else if (charsetNamed(rule.charset)) encodings.push(rule);
      else report.leftOut(line, line.text, `the charset ${rule.charset} cannot be read`);
    }
    const count = (rules.length + encodings.length - before).toLocaleString('en-US');
    const why = 'in reverse order, since the first that fits decides here; mail is to ask, and log or drop to ignore';
    if (count !== '0') report.carried({ file: each }, `the lines about groups and their charsets: ${count}`, why);
  }
  if (rules.length + encodings.length === 0) return undefined;
  reportKeys(file, rules, keys, report);
  if (!conf.find('pgpverify') && rules.some(({ key }) => key))
    report.changed({ file }, 'verify-', 'a good signature is obeyed here, though inn.conf does not set pgpverify');
  const ordered = merged(rules.reverse());
  const fitsAll = ({ verbs, groups, sender }: ControlRule): boolean =>
    verbs.length === controlVerbs.length && groups === '*' && sender === '*';
  // INN drops a message that no line fits, where this site would ask.
  if (!ordered.some(fitsAll)) ordered.push({ verbs: [...controlVerbs], groups: '*', sender: '*', action: 'ignore' });
  return { file, rules: ordered, encodings: encodings.reverse() };
}

/** `feed` is the entry of newsfeeds that runs perl-nocem. Undefined if there are no issuers. */
export function readNocem(
  conf: InnConf,
  feed: FeedEntry | undefined,
  keys: InnKey[],
  report: Report,
): (Place & { edit: NocemEdit }) | undefined {
  const file = conf.path('pathetc', 'nocem.ctl');
  const lines = readLines(file) ?? [];
  for (const line of lines) {
    const { issuers, notes } = translateIssuers(Buffer.from(line.text));
    const [issuer, note] = [issuers[0]?.issuer, notes[0]?.replace(/^line 1 (is left out: )?/, '')];
    if (!issuer) report.leftOut(line, line.text, note ?? '');
    else if (note) report.changed(line, line.text, `it ${note}`);
    else if (!keys.some(({ key }) => isNamed(key, issuer)))
      report.changed(
        line,
        line.text,
        'no key of INN has that address, so its notices are not obeyed until you add or name one',
      );
    else if (!feed) report.changed(line, line.text, 'its notices are obeyed here, though INN does not run perl-nocem');
    else report.carried(line, line.text);
  }
  const { issuers } = translateIssuers(Buffer.from(lines.map(({ text }) => text).join('\n')));
  const wanted = feed?.patterns.filter((item) => !/^[!@]/.test(item)) ?? [];
  const named = wanted.length > 0 && wanted.length <= 20 && wanted.every((item) => /^[\w+-]+(\.[\w+-]+)*$/.test(item));
  if (feed && !named)
    report.changed(feed, 'the groups of NoCeM notices', 'they are not plain names, so the usual two are read');
  return issuers.length > 0 ? { file, edit: { issuers, groups: named ? wanted : undefined } } : undefined;
}
