// What a neighbour's reply says of an article. By NNTP it starts with a code, and by HTTP with a verdict.
import type { ReceiptLine } from '../core/values.js';
import type { SiteTrace } from '../schema/articles.js';
import { type Receipt, Verdict } from '../schema/batches.js';

type Meaning = Pick<SiteTrace, 'outcome' | 'explanation'> & Partial<Pick<SiteTrace, 'cause' | 'delivery'>>;

/** What the core notes in place of a reply, for an article that it did not offer. */
export const WITHHELD = 'withheld';

const taken: Meaning = { outcome: 'taken', explanation: 'it took the article' };
const had: Meaning = { outcome: 'declined', explanation: 'it had the article already' };
const declined: Meaning = { outcome: 'declined', explanation: 'it had the article already, or does not want it' };
const refused: Meaning = { outcome: 'refused', explanation: 'it refused the article' };
const unexplained: Meaning = { outcome: 'refused', explanation: 'it refused the article, and gave no reason' };
const withheld: Meaning = {
  delivery: 'dropped',
  outcome: 'dropped',
  cause: 'withheld',
  explanation: 'the article holds a NUL byte, which NNTP cannot carry',
};

/** Undefined for a reply that leaves the article in the queue. */
export function meaningOf(reply: string): Meaning | undefined {
  if (reply === WITHHELD) return withheld;
  const [first = '', second = ''] = reply.toLowerCase().split(/[\s:]+/);
  if (['235', '239', 'accepted'].includes(first)) return taken;
  if (['435', '438'].includes(first)) return declined;
  if (['437', '439'].includes(reply)) return unexplained;
  if (['437', '439'].includes(first)) return second === 'duplicate' ? had : refused;
  if (first === 'duplicate') return had;
  return (Verdict.enum as string[]).includes(first) ? refused : undefined;
}

/** The receipt is another site's, so nothing in it is taken on trust. */
export function linesOf({ verdicts }: Receipt, redact: (text: string) => string): ReceiptLine[] {
  return (Array.isArray(verdicts) ? verdicts : [])
    .filter((one) => typeof one?.id === 'string' && Verdict.enum.includes(one.verdict))
    .map(({ id, verdict, detail }) => ({
      id,
      text: typeof detail === 'string' ? `${verdict}: ${redact(detail)}` : verdict,
      refused: meaningOf(verdict) === refused,
    }));
}
