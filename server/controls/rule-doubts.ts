// Control rules that probably do not do what the operator thinks.
import type { ControlKey, ControlRule } from '../schema/controls.js';
import { isNamed } from './key-names.js';

const MOST_NAMED = 5;

const someOf = (names: string[]): string =>
  names.slice(0, MOST_NAMED).join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');

/** At most one of each kind, since an imported control.ctl has hundreds of rules. */
export function doubtsAbout(
  rules: ControlRule[],
  keyring: ControlKey[],
  isOfInterest = (_: ControlRule): boolean => true,
): { doubt: string; advice: string }[] {
  const applying = [...rules.entries()].filter(([, rule]) => rule.action === 'apply' && isOfInterest(rule));
  const forgeable = applying
    .filter(([, { key, verbs }]) => !key && verbs.some((verb) => verb !== 'newgroup'))
    .map(([at]) => `${at + 1}`);
  const missing = [...new Set(applying.flatMap(([, { key }]) => key || []))].filter(
    (key) => !keyring.some((one) => isNamed(one, key)),
  );
  const doubts = [];
  if (forgeable.length > 0)
    doubts.push({
      doubt: `a forged message can remove groups, since no key is asked for by rule ${someOf(forgeable)}`,
      advice: 'Give such a rule a key, or the action ask.',
    });
  if (missing.length > 0)
    doubts.push({
      doubt: `requests will wait, since no key has been added for ${someOf(missing)}`,
      advice: 'Check the spelling, or run "tidings control key add FILE".',
    });
  return doubts;
}
