// What a neighbour's reply says of an article. By NNTP it starts with a code, and by HTTP with a verdict.
import type { ReceiptLine } from '../core/values.js';
import type { SiteTrace } from '../schema/articles.js';
import { type Receipt, Verdict } from '../schema/batches.js';

type Meaning = Pick<SiteTrace, 'outcome' | 'explanation'> & Partial<Pick<SiteTrace, 'cause' | 'delivery'>>;

/** What the core notes in place of a reply, for an article that it did not offer. */
const [WITHHELD, NOT_LOCAL] = ['withheld', 'not-local'];

export const isReply = (remark: string): boolean => !['', WITHHELD, NOT_LOCAL].includes(remark);

// To POST, in the words of INN, of other servers, and of Tidings. INN's "Duplicate Subject header" is something else.
const HAD_POST = /^441 435\b|duplicate( article| post| message-id|\W*$)|Message-ID has been used/i;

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
const notLocal: Meaning = {
  delivery: 'not-queued',
  outcome: 'not-queued',
  cause: 'not-local',
  explanation: 'only posts that were made at this site go to it',
};

/** Of the reply with which an article left the queue. Undefined if it does not say what became of the article. */
export function meaningOf(reply: string): Meaning | undefined {
  if (reply === WITHHELD) return withheld;
  if (reply === NOT_LOCAL) return notLocal;
  const [first = '', second = ''] = reply.toLowerCase().split(/[\s:]+/);
  if (['235', '239', '240', 'accepted'].includes(first)) return taken;
  if (first === '223') return had;
  if (first === '441') return HAD_POST.test(reply) ? had : refused;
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
