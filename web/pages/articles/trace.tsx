// A trace in plain words.
import type { ComponentChildren } from 'preact';
import type { SiteTrace, Trace } from '../../../server/schema/articles';
import { Card, DetailList } from '../../components/page';
import { Empty, Problem, Tag, type Tone } from '../../components/states';
import { Table } from '../../components/table';
import { toast } from '../../components/toast';
import { meanings, VerdictTag } from '../../components/verdicts';
import { mayChange, path, readsAll, send } from '../../shell/api';
import { sentence, size, when, withShownTimes } from '../../shell/format';
import { useAction } from '../../shell/hooks';
import { href } from '../../shell/route';

const tags: Record<SiteTrace['outcome'], [label: string, tone: Tone]> = {
  taken: ['taken', 'good'],
  declined: ['declined', 'plain'],
  refused: ['refused', 'bad'],
  acknowledged: ['sent', 'plain'],
  waiting: ['queued', 'warn'],
  dropped: ['dropped', 'bad'],
  'not-queued': ['not queued', 'plain'],
};

function Filing({ trace: { links, goneLinks } }: { trace: Trace }) {
  return (
    <div class="row">
      {links.map((link) =>
        goneLinks.includes(link) ? (
          <s key={link} class="faint">
            {link}
          </s>
        ) : (
          <a key={link} href={href(['articles', 'group', link.replace(/:\d+$/, '')])}>
            {link}
          </a>
        ),
      )}
    </div>
  );
}

function Delivery({ site, children }: { site: SiteTrace; children: ComponentChildren }) {
  const { explanation, reason, revision, line, reply } = site;
  const [label, tone] = tags[site.outcome];
  return (
    <li class="stack tight">
      <div class="row apart">
        <div class="row">
          <a href={href(['feeds', site.site])}>{site.site}</a>
          <Tag tone={tone}>{label}</Tag>
        </div>
        {children}
      </div>
      {explanation !== reason && <p>{sentence(withShownTimes(explanation))}</p>}
      {reply && (
        <small>
          On {when(reply.time)} it said: <code>{reply.text}</code>
        </small>
      )}
      {reason && (
        <small>
          {sentence(reason)} (
          <a class="plain" href={href(['policy', 'sys', 'revisions', revision ?? 0])}>
            revision {revision}
          </a>
          , line {line})
        </small>
      )}
    </li>
  );
}

function Neighbours({ trace, reload }: { trace: Trace; reload(): void }) {
  const action = useAction();
  const again = async (site: string): Promise<void> => {
    const { requeued } = await send<{ requeued: number }>('POST', path`/feeds/${site}/requeue`, {
      body: { id: trace.id },
    });
    toast(requeued > 0 ? `Queued for ${site}.` : `It was already queued for ${site}.`);
    reload();
  };
  const maySend = mayChange() && (trace.state === 'live' || trace.state === 'held');
  return (
    <Card title="Neighbours">
      <Problem error={action.error} />
      {trace.sites.length === 0 ? (
        <Empty>It was queued for nobody.</Empty>
      ) : (
        <ul class="deliveries" aria-label="What each neighbour got">
          {trace.sites.map((one) => (
            <Delivery key={one.site} site={one}>
              {maySend && one.delivery !== 'queued' && one.cause !== 'not-in-sys' && (
                <button
                  type="button"
                  class="quiet"
                  disabled={action.busy}
                  onClick={() => action.run(() => again(one.site))}
                >
                  {one.delivery === 'not-queued' ? 'Send anyway' : 'Send again'}
                  <span class="unseen"> to {one.site}</span>
                </button>
              )}
            </Delivery>
          ))}
        </ul>
      )}
    </Card>
  );
}

function Standing({ trace: { state, verdict, moderation } }: { trace: Trace }) {
  if (state && state !== 'live') return <Tag>{state}</Tag>;
  if (verdict === 'accepted' || !moderation) return <VerdictTag verdict={verdict} />;
  const ended = ['rejected', 'mail-failed', 'mail-discarded'].includes(moderation.state);
  return <Tag tone={ended ? 'bad' : 'warn'}>{moderation.state.replace('-', ' ')}</Tag>;
}

export function TraceView({ trace, reload }: { trace: Trace; reload(): void }) {
  const accepted = trace.verdict === 'accepted';
  const others = accepted || trace.moderation ? trace.refusals : trace.refusals.slice(0, -1);
  return (
    <div class={accepted && readsAll() ? 'columns' : 'stack'}>
      <Card title="What became of it" actions={<Standing trace={trace} />}>
        <p>
          It was {accepted ? 'accepted' : trace.moderation ? 'submitted' : 'refused'} on {when(trace.time)}
          {trace.source && `, from ${trace.source}`}. {trace.detail && sentence(trace.detail)}{' '}
          {!accepted && !trace.moderation && meanings[trace.verdict]}
        </p>
        <DetailList
          items={[
            ['Filed as', accepted && <Filing key="links" trace={trace} />],
            ['Size', trace.bytes !== undefined && size(trace.bytes)],
            ['Path', trace.path && <code key="path">{trace.path}</code>],
            [
              'Upload',
              trace.run !== undefined && readsAll() && (
                <a key="run" href={href(['timings', 'runs'], { compare: trace.run })}>
                  run {trace.run}
                </a>
              ),
            ],
          ]}
        />
        <Table
          label="Other times it was offered"
          rows={others}
          columns={[
            {
              head: 'Also offered',
              cell: (one) => (
                <>
                  {when(one.time)} <small>by {one.source}</small>
                </>
              ),
            },
            {
              head: 'Verdict',
              cell: (one) => (
                <>
                  <VerdictTag verdict={one.verdict} /> {one.detail}
                </>
              ),
            },
          ]}
        />
      </Card>
      {accepted && readsAll() && <Neighbours trace={trace} reload={reload} />}
    </div>
  );
}
