// Whether a request is applied, waits for the operator, or is ignored.
import type { GroupChange } from '../core/formats.js';
import type { ControlInbox } from '../state/control-inbox.js';
import type { Request } from './message.js';
import type { Ruling } from './rules.js';

// Without asking, within a day.
const MOST_REMOVALS = 10;
const MOST_MESSAGES = 100;

export interface Proposal {
  request: Request;
  signed: boolean;
  /** All that it would change, whatever the rules say. */
  changes: GroupChange[];
  rulingFor(group: string): Ruling;
}

export interface Judgement {
  state: 'applying' | 'waiting' | 'ignored';
  reason: string;
  removals?: number;
}

export function allowedChanges({ changes, rulingFor }: Proposal): GroupChange[] {
  return changes.filter(({ name }) => rulingFor(name).action !== 'ignore');
}

/** RFC 5537 section 5.2.3. */
export function staleness({ request: { scope, serial }, signed }: Proposal, inbox: ControlInbox): string | undefined {
  const last = scope
    .flatMap((name) => (name.startsWith('!') ? [] : (inbox.serial(name, signed) ?? [])))
    .find((obeyed) => serial === undefined || BigInt(serial) < obeyed);
  if (last === undefined) return undefined;
  return `it has ${serial === undefined ? 'no serial number' : `the serial number ${serial}`}, and ${last} has been obeyed`;
}

export function noteSerial({ request: { scope, serial }, signed }: Proposal, inbox: ControlInbox): void {
  if (serial !== undefined) inbox.setSerial(scope.join(' '), signed, BigInt(serial));
}

function reasonToAsk(removals: number, inbox: ControlInbox): string | undefined {
  const today = inbox.appliedSince(new Date(Date.now() - 86_400_000).toISOString());
  if (removals > MOST_REMOVALS) return `it would remove ${removals} groups`;
  if (removals > 0 && today.removals + removals > MOST_REMOVALS)
    return `with it, more than ${MOST_REMOVALS} groups would be removed within a day`;
  return today.messages >= MOST_MESSAGES ? `${MOST_MESSAGES} messages have been applied within a day` : undefined;
}

export function judge(proposal: Proposal, inbox: ControlInbox): Judgement {
  const { request, changes, rulingFor, signed } = proposal;
  const stale = staleness(proposal, inbox);
  if (stale) return { state: 'ignored', reason: stale };
  const allowed = allowedChanges(proposal);
  if (!allowed[0]) {
    if (signed && request.groups.every(({ name }) => rulingFor(name).action === 'apply')) noteSerial(proposal, inbox);
    const idle = 'it changes nothing: active is as it asks, or ME or a flag of your own keeps it from being so';
    return { state: 'ignored', reason: changes[0] ? rulingFor(changes[0].name).reason : idle };
  }
  const removals = allowed.filter((change) => change.active === change.name).length;
  const doubted = allowed.find(({ name }) => rulingFor(name).action === 'ask');
  const doubt = doubted ? rulingFor(doubted.name).reason : reasonToAsk(removals, inbox);
  if (!doubt) return { state: 'applying', reason: rulingFor(allowed[0].name).reason, removals };
  if (!signed && inbox.isWaiting(JSON.stringify(request)))
    return { state: 'ignored', reason: 'the same request is waiting already' };
  return { state: 'waiting', reason: doubt };
}
