// What the operator's rules say to one message, group by group.
import { firstCovering, formats } from '../core/formats.js';
import type { ControlKey, ControlRule, Signature } from '../schema/controls.js';
import { isNamed } from './key-names.js';
import { mayBeReplayed } from './signatures.js';

export interface Ruling {
  action: ControlRule['action'];
  reason: string;
}

export interface Requester {
  verb: ControlRule['verbs'][number];
  sender: string;
  signature: Signature;
}

/** The matcher knows no other white space. */
export const spaced = (list: string): string => list.replace(/\s/g, ' ');

export const fitsSender = (rule: { sender: string }, sender: string): boolean =>
  formats.fitsSenders(spaced(rule.sender.toLowerCase()), sender);

/** Undefined if the signature is all that `place` asks for. Otherwise it is in doubt, or is not that key's at all. */
export function objectionTo(
  signature: Signature,
  key: string,
  place: string,
  keyring: ControlKey[],
): Ruling | undefined {
  const wanted = keyring.filter((one) => isNamed(one, key));
  const needs = `${place} needs the key ${key}`;
  if (signature.status === 'too-old') return { action: 'ask', reason: `${needs}, and ${signature.detail}` };
  if (wanted.length === 0 && signature.status !== 'none')
    return { action: 'ask', reason: `${needs}, which has not been added` };
  if (!wanted.some(({ fingerprint }) => fingerprint === signature.fingerprint))
    return { action: 'ignore', reason: `${needs}, but ${signature.detail}` };
  if (signature.status === 'weak')
    return { action: 'ask', reason: `${signature.detail}, and that key's weak signatures are not trusted` };
  if (mayBeReplayed(signature))
    return { action: 'ask', reason: 'it was signed over 30 days ago, so someone may be sending it again' };
  return undefined;
}

function rulingOf({ key, action }: ControlRule, place: string, signature: Signature, keyring: ControlKey[]): Ruling {
  if (!key || action === 'ignore') return { action, reason: `${place} says to ${action}` };
  const good = signature.weak ? 'its signature is weak, but its key is trusted' : 'its signature is good';
  return objectionTo(signature, key, place, keyring) ?? { action, reason: `${place} says to ${action}, and ${good}` };
}

/** The answer is a function of any of `groups`. */
export async function rulingsFor(
  rules: ControlRule[],
  keyring: ControlKey[],
  { verb, sender, signature }: Requester,
  groups: string[],
): Promise<(group: string) => Ruling> {
  const fitting = [...rules.entries()].filter(([, rule]) => rule.verbs.includes(verb) && fitsSender(rule, sender));
  const places = await firstCovering(
    fitting.map(([, rule]) => spaced(rule.groups)),
    groups,
  );
  const byGroup = new Map(groups.map((group, i) => [group, fitting[places[i] ?? -1]]));
  return (group) => {
    const [index, rule] = byGroup.get(group) ?? [0];
    return rule
      ? rulingOf(rule, `rule ${index + 1}`, signature, keyring)
      : { action: 'ask', reason: 'no rule fits it' };
  };
}
