// A trace in plain words.
import type { SiteTrace, Trace } from '../../../server/schema/articles';
import { Card, DetailList } from '../../components/page';
import { Problem, Tag, type Tone } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { toast } from '../../components/toast';
import { meanings, VerdictTag } from '../../components/verdicts';
import { mayChange, path, send } from '../../shell/api';
import { sentence, size, when } from '../../shell/format';
import { useAction } from '../../shell/hooks';
import { href } from '../../shell/route';

const tones: Record<SiteTrace['delivery'], Tone> = {
  queued: 'warn',
  sent: 'good',
  dropped: 'bad',
  'not-queued': 'plain',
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

function Neighbours({ trace, reload }: { trace: Trace; reload(): void }) {
  const action = useAction();
  const again = async (site: string): Promise<void> => {
    await send('POST', path`/feeds/${site}/requeue`, { body: { id: trace.id } });
    toast(`Queued for ${site}.`);
    reload();
  };
  const resend: Column<SiteTrace> = {
    head: 'Send',
    kind: 'controls',
    cell: ({ site, delivery }) =>
      delivery !== 'queued' && (
        <button type="button" class="quiet" disabled={action.busy} onClick={() => action.run(() => again(site))}>
          {delivery === 'not-queued' ? 'Send anyway' : 'Send again'}
          <span class="unseen"> to {site}</span>
        </button>
      ),
  };
  const why = ({ reason, revision, line }: SiteTrace) =>
    reason && (
      <div>
        <small>
          {sentence(reason)} (
          <a class="plain" href={href(['policy', 'sys', 'revisions', revision ?? 0])}>
            revision {revision}
          </a>
          , line {line})
        </small>
      </div>
    );
  return (
    <Card title="Neighbours">
      <Problem error={action.error} />
      <Table
        label="What each neighbour got"
        rows={trace.sites}
        empty="It was queued for nobody."
        columns={[
          {
            head: 'Site',
            cell: (site) => (
              <>
                {site.site}
                {why(site)}
                {site.reply && (
                  <div>
                    <small>
                      On {when(site.reply.time)} it said: <code>{site.reply.text}</code>
                    </small>
                  </div>
                )}
              </>
            ),
          },
          {
            head: 'Delivery',
            kind: 'fit',
            cell: ({ delivery }) => <Tag tone={tones[delivery]}>{delivery.replace('-', ' ')}</Tag>,
          },
          ...(mayChange() && (trace.state === 'live' || trace.state === 'held') ? [resend] : []),
        ]}
      />
    </Card>
  );
}

export function TraceView({ trace, reload }: { trace: Trace; reload(): void }) {
  const accepted = trace.verdict === 'accepted';
  const others = accepted ? trace.refusals : trace.refusals.slice(0, -1);
  return (
    <div class={accepted ? 'columns' : 'stack'}>
      <Card
        title="What became of it"
        actions={
          trace.state && trace.state !== 'live' ? <Tag>{trace.state}</Tag> : <VerdictTag verdict={trace.verdict} />
        }
      >
        <p>
          It was {accepted ? 'accepted' : 'refused'} on {when(trace.time)}
          {trace.source && `, from ${trace.source}`}. {trace.detail && sentence(trace.detail)}{' '}
          {!accepted && meanings[trace.verdict]}
        </p>
        <DetailList
          items={[
            ['Filed as', accepted && <Filing key="links" trace={trace} />],
            ['Size', trace.bytes !== undefined && size(trace.bytes)],
            ['Path', trace.path && <code key="path">{trace.path}</code>],
            [
              'Upload',
              trace.run !== undefined && (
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
      {accepted && <Neighbours trace={trace} reload={reload} />}
    </div>
  );
}
