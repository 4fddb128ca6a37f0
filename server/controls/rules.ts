// What the operator's rules say to one message, group by group.
import type { ControlKey, ControlRule, Signature } from '../schema/controls.js';
import type { Verb } from './message.js';
import { coverOf, globFits, itemsOf } from './patterns.js';

export interface Ruling {
  action: ControlRule['action'];
  reason: string;
}

export interface Claim {
  verb: Verb;
  sender: string;
  signature: Signature;
}

const REPLAY_MS = 30 * 86_400_000;

function isNamed({ fingerprint, userIds }: ControlKey, name: string): boolean {
  const wanted = name.trim().toLowerCase();
  const fits = (id: string): boolean => id === wanted || id.split(' ')[0] === wanted || id.endsWith(`<${wanted}>`);
  return fingerprint.toLowerCase() === wanted.replaceAll(' ', '') || userIds.some((id) => fits(id.toLowerCase()));
}

function rulingOf({ key, action }: ControlRule, place: string, signature: Signature, ring: ControlKey[]): Ruling {
  if (!key || action === 'ignore') return { action, reason: `${place} says to ${action}` };
  const wanted = ring.filter((one) => isNamed(one, key));
  const needs = `${place} needs the key ${key}`;
  if (signature.status === 'too-old') return { action: 'ask', reason: `${needs}, and ${signature.detail}` };
  if (wanted.length === 0 && signature.status !== 'none')
    return { action: 'ask', reason: `${needs}, which has not been added` };
  if (!wanted.some(({ fingerprint }) => fingerprint === signature.fingerprint))
    return { action: 'ignore', reason: `${needs}, but ${signature.detail}` };
  if (Date.now() - Date.parse(signature.made ?? '') > REPLAY_MS)
    return { action: 'ask', reason: 'it was signed over 30 days ago, so someone may be sending it again' };
  return { action, reason: `${place} says to ${action}, and its signature is good` };
}

export class Rulebook {
  private readonly entries: { rule: ControlRule; senders: string[]; covers(name: string): boolean }[];

  constructor(rules: ControlRule[]) {
    this.entries = rules.map((rule) => ({
      rule,
      senders: itemsOf(rule.sender.toLowerCase()),
      covers: coverOf(rule.groups),
    }));
  }

  consult({ verb, sender, signature }: Claim, ring: ControlKey[]): (group: string) => Ruling {
    const fitting = this.entries
      .map((entry, index) => ({ ...entry, place: `rule ${index + 1}` }))
      .filter(({ rule, senders }) => rule.verbs.includes(verb) && senders.some((glob) => globFits(glob, sender)));
    return (group) => {
      const found = fitting.find(({ covers }) => covers(group));
      return found ? rulingOf(found.rule, found.place, signature, ring) : { action: 'ask', reason: 'no rule fits it' };
    };
  }
}
