// Turns INN's control.ctl or C News's controlperm into rules. Each line is told by its shape.

import { Failure } from '../base/failure.js';
import type { ControlRule, EncodingRule, TranslatedRules } from '../schema/controls.js';
import { controlVerbs } from '../schema/names.js';
import { charsetNamed } from './encodings.js';

const innActions: Record<string, ControlRule['action']> = { doit: 'apply', mail: 'ask', log: 'ignore', drop: 'ignore' };

/** Null for a line about something that is never obeyed. */
function ofControlCtl(line: string): ControlRule | null | undefined {
  const [type = '', sender, groups, actionField = '', ...rest] = line.split(':').map((field) => field.trim());
  const verbs = controlVerbs.filter((verb) => type === 'all' || type === verb);
  if (/^(\/\w+\/|ihave|sendme|sendsys|senduuname|version|whogets|cancel)$/.test(type)) return null;
  const [, word = '', key] = /^(verify-([^=]+)|[a-z]+)(=.*)?$/.exec(actionField) ?? [];
  const action = key ? 'apply' : Object.hasOwn(innActions, word) && innActions[word];
  if (verbs.length === 0 || !sender || !groups || !action || rest.length > 0) return undefined;
  return { verbs, groups: groups.replaceAll('|', ','), sender: sender.replaceAll('|', ','), key, action };
}

function ofEncodingLine(line: string): EncodingRule | undefined {
  const [, sender, groups, field = '', ...rest] = line.split(':').map((one) => one.trim().replaceAll('|', ','));
  const [, charset, force] = /^([^=]{1,40})(=force)?$/.exec(field) ?? [];
  if (!sender || !groups || !charset || rest.length > 0) return undefined;
  return { groups, sender, charset, force: force ? true : undefined };
}

/** Null for a line that is left out, and undefined for one that cannot be read. */
export function ofLine(line: string, inn: boolean): ControlRule | EncodingRule | null | undefined {
  if (line.length > 2000) return undefined;
  if (!inn) return ofControlperm(line);
  return /^\/encoding\/\s*:/.test(line) ? ofEncodingLine(line) : ofControlCtl(line);
}

function ofControlperm(line: string): ControlRule | undefined {
  const [, groups, author, letters = '', flags = ''] =
    /^(\S+)\s+(\S+)\s+([nr]+)\s+([qv]*[yn][qv]*)(\s+#.*)?$/.exec(line.replace(/,\s+/g, ',')) ?? [];
  if (!groups || !author) return undefined;
  const verbs = controlVerbs.filter((verb) => letters.includes(verb.charAt(0)));
  const action = flags.includes('y') ? 'apply' : flags.includes('q') ? 'ignore' : 'ask';
  return { verbs, groups, sender: author === 'any' ? '*' : author, action };
}

export function merged(rules: ControlRule[]): ControlRule[] {
  const result: ControlRule[] = [];
  const terms = (rule: ControlRule): string => JSON.stringify({ ...rule, verbs: [] });
  for (const rule of rules) {
    const last = result.at(-1);
    if (last && terms(last) === terms(rule))
      last.verbs = controlVerbs.filter((verb) => last.verbs.includes(verb) || rule.verbs.includes(verb));
    else result.push(rule);
  }
  return result;
}

export function translateRules(file: Buffer): TranslatedRules {
  const utf16 = file[0] === 0xff && file[1] === 0xfe;
  const lines = file.toString(utf16 ? 'utf16le' : 'utf8').split(/\r\n|\r|\n/);
  const [ofInn, ofCNews, notes]: [ControlRule[], ControlRule[], string[]] = [[], [], []];
  const encodings: EncodingRule[] = [];
  let leftOut = 0;
  for (const [index, line] of lines.map((one) => one.trim()).entries()) {
    if (line === '' || line.startsWith('#')) continue;
    const inn = /^[^\s:]+\s*:/.test(line);
    const rule = ofLine(line, inn);
    if (rule === undefined)
      throw new Failure(
        'BAD_REQUEST',
        `line ${index + 1} is a rule of neither control.ctl nor controlperm: ${JSON.stringify(line.slice(0, 80))}`,
      );
    if (!rule) leftOut++;
    else if ('action' in rule) (inn ? ofInn : ofCNews).push(rule);
    else if (charsetNamed(rule.charset)) encodings.push(rule);
    else notes.push(`line ${index + 1} is left out, since the charset ${rule.charset} cannot be read`);
  }
  const rules = merged([...ofCNews, ...ofInn.reverse()]); // in control.ctl, the last line that fits decides
  if (rules.length + encodings.length === 0)
    throw new Failure('BAD_REQUEST', 'the file has no rule for newgroup, rmgroup or checkgroups');
  const trusting = rules.filter((rule) => rule.action === 'apply' && !rule.key).length;
  const keys = new Set(rules.flatMap((rule) => rule.key ?? [])).size;
  if (trusting > 0)
    notes.push(`rules that apply a message without a signature, though anyone can forge a sender: ${trusting}`);
  if (keys > 0) notes.push(`keys that these rules name, each of which asks until it has been added: ${keys}`);
  if (leftOut > 0)
    notes.push(`lines left out, being about INN's own settings or messages that are never obeyed: ${leftOut}`);
  return { rules, encodings: encodings.reverse(), notes };
}
