// Recent NoCeM notices, and what each did.
import type { Notice, NoticePage } from '../../../server/schema/nocem';
import { DialogButton } from '../../components/dialog';
import { Card } from '../../components/page';
import { ChangeButton } from '../../components/review';
import { Loaded, Tag } from '../../components/states';
import { type Column, OlderPager, Table } from '../../components/table';
import { toast } from '../../components/toast';
import { mayChange, send } from '../../shell/api';
import { counted, number, sentence, when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';

const PAGE = 50;
const ROUTE = '/controls/nocem/notices';
const tones = { obeyed: 'good', waiting: 'warn', ignored: 'plain' } as const;

function effectOf({ state, listed, removed, blocked, gone }: Notice): string {
  if (state !== 'obeyed') return `${number(listed)} named`;
  const counts = [
    [removed, 'removed'],
    [blocked, 'blocked'],
    [gone, 'gone already'],
  ] as const;
  return counts.flatMap(([count, what]) => (count > 0 ? `${number(count)} ${what}` : [])).join(', ');
}

const columns: Column<Notice>[] = [
  {
    head: 'Notice',
    cell: ({ id, issuer, type, reason }) => (
      <>
        <a href={href(['articles', 'id', id])}>
          <bdi>{issuer || id}</bdi>
        </a>{' '}
        <bdi>{type}</bdi>
        <div class="faint">{sentence(reason)}</div>
      </>
    ),
  },
  { head: 'Articles', wide: true, cell: effectOf },
  { head: 'Came', kind: 'fit', wide: true, cell: ({ time }) => <small>{when(time)}</small> },
  { head: 'Outcome', kind: 'fit', cell: ({ state }) => <Tag tone={tones[state]}>{state}</Tag> },
];

export function Notices() {
  const { before, state } = useRoute().query;
  const list = useGet<NoticePage>(ROUTE, { before, state, limit: PAGE }, { every: 3000 });
  const waiting = list.data?.waiting ?? 0;
  const review: Column<Notice> = {
    head: 'Review',
    kind: 'controls',
    cell: (notice) =>
      notice.state === 'waiting' && (
        <ChangeButton
          label="Review"
          of={`notice ${notice.number}`}
          look="quiet"
          proposal={{
            title: `Obey this notice from ${notice.issuer}?`,
            intro: <p>{sentence(`it waits because ${notice.reason}`)}</p>,
            verb: 'Obey',
            method: 'POST',
            route: `${ROUTE}/${notice.number}/obey`,
            other: {
              verb: 'Dismiss',
              run: () => send('POST', `${ROUTE}/${notice.number}/dismiss`).then(() => toast('Dismissed.')),
            },
            done: 'Obeyed.',
          }}
          onEnd={list.reload}
        />
      ),
  };
  const actions = (waiting > 0 || state) && (
    <>
      <a class="button" href={state ? '#/controls/nocem' : '#/controls/nocem?state=waiting'}>
        {state ? 'Show all' : 'Show those that wait'}
      </a>
      {mayChange() && waiting > 1 && (
        <DialogButton
          label="Dismiss all"
          title="Dismiss all that wait?"
          verb="Dismiss"
          danger
          onSubmit={() => send('POST', `${ROUTE}/dismiss`).then(list.reload)}
        >
          <p>{counted(waiting, 'notice')} will be turned down, and their articles stay.</p>
        </DialogButton>
      )}
    </>
  );
  return (
    <Card title="Recent notices" note="An article that is blocked had not come, and will be refused." actions={actions}>
      <Loaded of={list}>
        {({ notices }) => (
          <>
            <Table
              label="NoCeM notices"
              rows={notices}
              keyOf={(one) => one.number}
              empty={state ? 'No notice is waiting.' : 'No notice has come.'}
              columns={[...columns, ...(mayChange() && waiting > 0 ? [review] : [])]}
            />
            <OlderPager before={before} ids={notices.map((one) => one.number)} limit={PAGE} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
