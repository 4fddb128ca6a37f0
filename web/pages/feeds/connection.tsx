// How a neighbour's links are doing.

import { useState } from 'preact/hooks';
import type { Direction, LinkHealth, Peer, PeerTest } from '../../../server/schema/peers';
import { DialogButton } from '../../components/dialog';
import { Field, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { makeChange } from '../../components/review';
import { Notice, Problem, Tag, type Tone } from '../../components/states';
import { Table } from '../../components/table';
import { toast } from '../../components/toast';
import { get, mayChange, path, request, send } from '../../shell/api';
import { counted, fromNow, number, sentence } from '../../shell/format';
import { useAction } from '../../shell/hooks';
import { href } from '../../shell/route';
import { policyChange } from '../policy/policy-change';
import { Transcript } from './transcript';

export const wayNames: Record<Direction, string> = { outbound: 'Push', inbound: 'Inbound', pull: 'Pull' };

export function waysOf(peer: Peer): Direction[] {
  return (Object.keys(wayNames) as Direction[]).filter((way) => peer[way]);
}

const healthTones: Record<LinkHealth['state'], Tone> = {
  working: 'good',
  deferring: 'warn',
  paused: 'warn',
  failing: 'bad',
  untried: 'plain',
  stopped: 'plain',
};

/** A link on which the neighbour calls in has no health of its own to show, only whether it is in use. */
export function linkState(peer: Peer, way: Direction): { word: string; tone: Tone } {
  const health = way === 'inbound' ? undefined : peer.health[way];
  if (health) return { word: health.state, tone: healthTones[health.state] };
  const { error, connections } = peer.traffic[way];
  if (error?.current) return { word: 'failing', tone: 'bad' };
  return { word: connections > 0 ? 'connected' : 'idle', tone: 'plain' };
}

function retryNote({ site, health, pull }: Peer): string {
  if (health.outbound?.state !== 'paused') return `Calling ${site}.`;
  return `${pull ? `Pulling from ${site}. ` : ''}Nothing is pushed while the feed is paused; resume it first.`;
}

function GroupList({ site }: { site: string }) {
  const fetchList = async ({ patterns }: Values): Promise<void> => {
    const list = await (await request('POST', path`/peers/${site}/groups`, { query: { patterns } })).blob();
    await makeChange(
      { ...policyChange('active', list), title: `Add groups of ${site}`, query: { add: true } },
      () => true,
    );
  };
  return (
    <DialogButton label="Fetch its groups" title={`Fetch the groups of ${site}`} verb="Fetch" onSubmit={fetchList}>
      <Field label="Groups" hint="Patterns as in sys. You see what would be added before anything is saved.">
        <input name="patterns" class="mono" defaultValue="all" required />
      </Field>
    </DialogButton>
  );
}

function LinkProblems({ peer }: { peer: Peer }) {
  return (
    <>
      {waysOf(peer).map((way) => {
        const { error } = peer.traffic[way];
        return (
          error && (
            <Notice key={way} tone={error.current ? 'bad' : 'plain'}>
              <strong>
                {wayNames[way]}, {error.current ? 'failing' : 'last error'} {fromNow(error.time)}:
              </strong>{' '}
              {error.message}
            </Notice>
          )
        );
      })}
      {peer.health.outbound?.state === 'deferring' && (
        <Notice tone="warn">
          <strong>Push, deferring:</strong> {peer.health.outbound.detail}. Other articles are still offered.
        </Notice>
      )}
      {peer.parked.count > 0 && (
        <Notice tone="warn">It chokes on {counted(peer.parked.count, 'article')}, parked while the rest flow.</Notice>
      )}
      <Table
        label="Parked articles"
        rows={peer.parked.first}
        columns={[
          { head: 'Parked', cell: ({ id }) => <a href={href(['articles', 'id', id])}>{id}</a> },
          { head: 'Its reply', cell: ({ reply }) => reply },
        ]}
      />
      {peer.refusedPosts.length > 0 && (
        <Notice tone="warn">
          It has refused these posts, and their posters have not been told. To try one again, open it and choose Send
          again.
        </Notice>
      )}
      <Table
        label="Refused posts"
        rows={peer.refusedPosts}
        columns={[
          { head: 'Refused post', cell: ({ id }) => <a href={href(['articles', 'id', id])}>{id}</a> },
          { head: 'Its reply', cell: ({ reply }) => reply },
          { head: 'When', kind: 'number', wide: true, cell: ({ time }) => fromNow(time) },
        ]}
      />
    </>
  );
}

export function Connection({ peer, reload }: { peer: Peer; reload(): void }) {
  const action = useAction();
  const [tested, setTested] = useState<{ of: string; test: PeerTest }>();
  const setup = JSON.stringify([peer.outbound, peer.pull]);
  const route = path`/peers/${peer.site}`;
  const test = async (): Promise<void> => {
    setTested(undefined);
    setTested({ of: setup, test: await send<PeerTest>('POST', `${route}/test`, { body: {} }) });
  };
  const retry = async (): Promise<void> => {
    await send('POST', `${route}/retry`);
    toast(retryNote(await get<Peer>(route)));
    reload();
  };
  const controls = mayChange() && (peer.outbound || peer.pull) && (
    <>
      <button type="button" disabled={action.busy} onClick={() => action.run(retry)}>
        Retry now
      </button>
      <button type="button" disabled={action.busy} onClick={() => action.run(test)}>
        Test
      </button>
      <GroupList site={peer.site} />
    </>
  );
  const count = (head: string, field: 'connections' | 'offered' | 'taken' | 'refused' | 'deferred', wide = false) =>
    ({ head, kind: 'number', wide, cell: (way: Direction) => number(peer.traffic[way][field]) }) as const;
  const last = (way: Direction): string | null => peer.traffic[way].last;
  const place = (way: Direction) => (way === 'inbound' ? peer.inbound?.addresses?.join(', ') : peer[way]?.url);
  return (
    <Card title="Links" note={peer.nextPull && `The next pull is ${fromNow(peer.nextPull)}.`} actions={controls}>
      <Problem error={action.error} />
      {peer.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {sentence(warning)}
        </Notice>
      ))}
      <Table
        label="Links"
        rows={waysOf(peer)}
        columns={[
          {
            head: 'Link',
            cell: (way) => (
              <>
                {way === 'outbound' && peer.outbound?.post ? 'Post' : wayNames[way]}{' '}
                <Tag tone={linkState(peer, way).tone}>{linkState(peer, way).word}</Tag>{' '}
                <small class="wide-only">{place(way)}</small>
              </>
            ),
          },
          count('Connections', 'connections', true),
          count('Offered', 'offered', true),
          count('Taken', 'taken'),
          count('Refused', 'refused'),
          count('Deferred', 'deferred', true),
          { head: 'Last', kind: 'number', wide: true, cell: (way) => (last(way) ? fromNow(last(way) ?? '') : '–') },
        ]}
      />
      <LinkProblems peer={peer} />
      {tested?.of === setup && <Transcript test={tested.test} />}
    </Card>
  );
}
