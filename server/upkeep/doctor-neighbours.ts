// The doctor's checks of each neighbour and feed.
import { counted } from '../base/plain-text.js';
import type { Feeds } from '../news/feeds.js';
import type { Neighbours } from '../peers/neighbours.js';
import { NNTP_IS_OFF } from '../peers/warnings.js';
import type { Finding } from '../schema/doctor.js';
import type { Feed } from '../schema/feeds.js';
import { failed, ok, warning } from './findings.js';
import { type NeighbourWarningParts, sendersOf } from './neighbour-warnings.js';

const CALLS_AT_ONCE = 32;
const SUBJECT = 'neighbours';

type Parts = NeighbourWarningParts & { feeds: Feeds; serving: boolean };

function checkFeed({ site, paused, inSys, queued }: Feed, { neighbours, feeds }: Parts): Finding | [] {
  if (!inSys)
    return queued === 0
      ? []
      : warning(
          SUBJECT,
          `${site} has left sys, with ${counted(queued, 'article')} queued.`,
          'Put it back, or drop its queue.',
        );
  if (paused) return warning(SUBJECT, `The feed to ${site} is paused.`, 'Resume it, once it is to get news.');
  if (neighbours.find(site)?.setup.outbound || feeds.fetches.of(site)) return [];
  const advice = `Give it a URL to push to, or a token to fetch with, or run "tidings batch ${site}" on a schedule.`;
  return warning(SUBJECT, `Nothing is pushed to ${site}, and no batch is known to have been fetched.`, advice);
}

async function callEach(neighbours: Neighbours): Promise<Finding[]> {
  const waiting = neighbours.all().flatMap(({ setup }) => (setup.outbound || setup.pull ? setup.site : []));
  const found: Finding[] = [];
  const callNext = async (): Promise<void> => {
    for (let site = waiting.shift(); site !== undefined; site = waiting.shift()) {
      const { transcript } = await neighbours.test(site, {});
      const cause = transcript.find((line) => line.startsWith('Failed: '))?.slice('Failed: '.length);
      const advice =
        'Check its URL and password, and that its operator lets this site in. Its test shows the conversation.';
      found.push(
        cause
          ? failed(SUBJECT, `The call to ${site} failed: ${cause}.`, advice)
          : ok(SUBJECT, `The call to ${site} went well.`),
      );
    }
  };
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, callNext));
  return found.sort((a, b) => a.message.localeCompare(b.message));
}

export async function checkNeighbours(parts: Parts, call: boolean): Promise<Finding[]> {
  const { neighbours, feeds, serving } = parts;
  // Without a server, the settings do not say whether NNTP is on.
  const ofSetups = (await neighbours.list()).flatMap(({ site, warnings }) =>
    warnings
      .filter((text) => serving || text !== NNTP_IS_OFF)
      .map((text) =>
        (text === NNTP_IS_OFF ? failed : warning)(SUBJECT, `${site}: ${text}.`, 'Its page under Feeds has its set-up.'),
      ),
  );
  const unheard = sendersOf(parts).filter(({ site, last }) => last === 0 && neighbours.find(site)?.setup.inbound);
  return [
    ...ofSetups,
    ...unheard.map(({ site }) =>
      warning(SUBJECT, `${site} may call in, but has never offered an article.`, 'Ask its operator to start the feed.'),
    ),
    ...(await feeds.list()).flatMap((feed) => checkFeed(feed, parts)),
    ...(call ? await callEach(neighbours) : []),
  ];
}
