// Calls that an operator makes to a neighbour by hand. They send no article.

import { buffer } from 'node:stream/consumers';
import { Failure } from '../base/failure.js';
import { limitBytes } from '../base/limit-bytes.js';
import type { Settings } from '../config/settings.js';
import type { Receipt } from '../schema/batches.js';
import type { PeerTest } from '../schema/peers.js';
import type { PeerSetup, Remote } from '../state/peers.js';
import { CallRefused, callTidings, feedThere, jsonOf } from './http-client.js';
import { type CallOptions, NntpClient, type Reply } from './nntp-client.js';

const TIMEOUT_SECONDS = 15;

function callOptionsFor(
  remote: Remote,
  ourName: string,
  seconds: number,
  transcribe?: (line: string) => void,
): CallOptions {
  // A copy, so that what a running link has learnt about signing in does not shorten the test.
  return {
    remote: { ...remote },
    ourName,
    timeoutSeconds: TIMEOUT_SECONDS,
    signal: AbortSignal.timeout(seconds * 1000),
    transcribe,
  };
}

/** No site can have had the article that is offered, so any answer but "send it" would be given to real ones too. */
function requireWanted({ code, text }: Reply): void {
  if (code === 431 || code === 436)
    throw new Error(`it takes no articles just now, and may be full or paused: ${text}`);
  if (code === 438 || code === 435) throw new Error(`it turns down an article that it cannot have had: ${text}`);
}

async function tryPushing(client: NntpClient): Promise<string> {
  const id = `<${crypto.randomUUID()}@test.invalid>`;
  if (await client.beginTransit()) {
    requireWanted(client.require('CHECK', await client.ask(`CHECK ${id}`), 238, 431, 438));
    return 'It takes articles from this site.';
  }
  requireWanted(client.require('IHAVE', await client.ask(`IHAVE ${id}`), 335, 435, 436));
  await client.ask('.'); // an empty article, which it can only refuse
  return 'It takes articles from this site. It does not stream, so they will be offered with IHAVE.';
}

async function tryPosting(client: NntpClient): Promise<string> {
  await client.beginReading();
  client.require('POST', await client.ask('POST'), 340);
  await client.ask('.'); // an empty article, which it can only refuse
  return 'It lets this site post. The empty article was sent only to be refused.';
}

// An empty batch needs no room. A proxy may pass on nothing but the API, so only a clear no counts.
async function requireRoom(callOptions: CallOptions): Promise<void> {
  try {
    (await callTidings(callOptions, '/../../readyz?intake=true')).resume();
  } catch (error) {
    if (error instanceof CallRefused && error.status === 503) throw error;
  }
}

async function tryUploading(callOptions: CallOptions): Promise<string> {
  const response = await callTidings(callOptions, '/batches?label=connection%20test', Buffer.alloc(0));
  if ((await jsonOf<Receipt>(response)).offered !== 0) throw new Error('its answer to an empty batch is no receipt');
  await requireRoom(callOptions);
  return 'It takes articles from this site.';
}

// A batch that is not acknowledged stays queued.
async function tryFetching(callOptions: CallOptions): Promise<string> {
  const feed = await feedThere(callOptions);
  if (!feed) throw new Error('its sys has no entry for the site of this token');
  (await callTidings(callOptions, `/feeds/${encodeURIComponent(feed)}/batch?maxBytes=1`)).resume();
  return `It knows this site as ${feed}, and lets it fetch batches.`;
}

async function tryPulling(client: NntpClient): Promise<string> {
  await client.beginReading();
  client.require('LIST', await client.ask('LIST ACTIVE junk'), 215);
  return 'It lets this site read.';
}

function tryOne(callOptions: CallOptions, pulling: boolean, posting: boolean): Promise<string> {
  if (callOptions.remote.url.startsWith('http')) return (pulling ? tryFetching : tryUploading)(callOptions);
  return NntpClient.call(callOptions, pulling ? tryPulling : posting ? tryPosting : tryPushing);
}

export async function testPeer({ outbound, pull }: PeerSetup, ourName: string): Promise<PeerTest> {
  if (!outbound && !pull)
    throw new Failure('BAD_REQUEST', 'there is nothing to test without a URL to push to or pull from', 'outbound.url');
  const test: PeerTest = { ok: true, transcript: [] };
  const say = (line: string): void => void test.transcript.push(line);
  for (const remote of [outbound, pull]) {
    if (!remote) continue;
    const posting = outbound?.post === true;
    say(`${remote === pull ? 'Pulling from' : posting ? 'Posting to' : 'Pushing to'} ${remote.url}`);
    await tryOne(callOptionsFor(remote, ourName, 2 * TIMEOUT_SECONDS, say), remote === pull, posting).then(
      say,
      (error: Error) => {
        test.ok = false;
        say(`Failed: ${error.message}`);
      },
    );
  }
  return test;
}

/** Its active file, as it gives it. */
export async function groupsOf(
  { site, outbound, pull }: PeerSetup,
  { maxPolicyBytes, site: ourName }: Settings,
): Promise<Buffer> {
  const remote = pull ?? outbound;
  if (!remote) throw new Failure('BAD_REQUEST', `${site} has no URL to ask`);
  const callOptions = callOptionsFor(remote, ourName, 300);
  try {
    if (!remote.url.startsWith('http')) {
      return await NntpClient.call(callOptions, async (client) => {
        await (pull || outbound?.post ? client.beginReading() : client.beginTransit());
        return client.list('LIST', maxPolicyBytes);
      });
    }
    const feed = (await feedThere(callOptions)) ?? ourName;
    const response = await callTidings(callOptions, `/feeds/${encodeURIComponent(feed)}/groups`);
    const tooLong = new Error(`it passes the limit of ${maxPolicyBytes} bytes (max-policy-bytes)`);
    return await buffer(limitBytes(response, maxPolicyBytes, tooLong));
  } catch (error) {
    throw new Failure('TRY_LATER', `cannot fetch the groups of ${site}: ${(error as Error).message}`);
  }
}
