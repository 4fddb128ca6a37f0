// The operator's charset rules, as they apply to articles.
import { charsetNamed } from '../controls/encodings.js';
import { spaced } from '../controls/rules.js';
import type { EncodingRule } from '../schema/controls.js';
import type { Charsets } from './article-text.js';

export interface CharsetRules {
  /** For the addon, which says which list covers an article. */
  lists: string[];
  charsets: Charsets;
  /** It differs whenever the rules do. */
  tag: string;
}

/** A rule for certain senders is about their control messages alone. */
export function charsetRulesOf(encodings: EncodingRule[]): CharsetRules {
  const rules = encodings.filter(({ sender }) => sender.trim() === '*');
  const lists = rules.map(({ groups }) => spaced(groups));
  const charsets = rules.map(({ charset, force }) => ({ charset: charset.trim(), force }));
  // INN's own file names windows-1252 for every group, and that is the usual reading of what is not UTF-8.
  const usual = ({ charset, force }: Charsets[number] & object): boolean =>
    !force && charsetNamed(charset) === 'windows-1252';
  const chosen = charsets.map((rule) => (usual(rule) ? null : rule));
  return { lists, charsets: chosen, tag: JSON.stringify([lists, chosen]) };
}
