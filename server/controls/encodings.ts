// The operator's rules for the charset of a group's description.
import { firstCovering } from '../core/formats.js';
import type { EncodingRule } from '../schema/controls.js';
import { fitsSender, spaced } from './rules.js';

/** The standard name of a charset; undefined if it cannot be read. */
export function charsetNamed(label: string): string | undefined {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}

/** For each group, the charset that overrules the usual reading, if any. `labelled` is whether the message names one. */
export async function charsetsFor(
  rules: EncodingRule[],
  { sender, labelled }: { sender: string; labelled: boolean },
  groups: string[],
): Promise<(string | undefined)[]> {
  const fitting = rules.filter((rule) => fitsSender(rule, sender));
  if (fitting.length === 0 || groups.length === 0) return [];
  const places = await firstCovering(
    fitting.map((rule) => spaced(rule.groups)),
    groups,
  );
  return places.map((place) => {
    const rule = fitting[place];
    if (!rule || rule.force) return rule?.charset;
    // INN's own file names windows-1252 for every group, which is the usual reading already.
    return labelled || charsetNamed(rule.charset) === 'windows-1252' ? undefined : rule.charset;
  });
}
