import type { Mail, OutboxPage } from '../../../server/schema/mail';
import { breakable } from '../../components/breakable';
import { DialogButton } from '../../components/dialog';
import { Card, Links } from '../../components/page';
import { Loaded, Problem, Tag, type Tone } from '../../components/states';
import { type Column, OlderPager, Table } from '../../components/table';
import { toast } from '../../components/toast';
import { send, urlOf } from '../../shell/api';
import { counted, number, sentence, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';

const PAGE = 50;
const tones: Record<Mail['state'], Tone> = { waiting: 'warn', failed: 'bad', sent: 'good', discarded: 'plain' };

const columns: Column<Mail>[] = [
  {
    head: 'Message',
    cell: ({ recipient, about, reply }) => (
      <>
        {breakable(recipient)}
        <div class="faint">{breakable(about)}</div>
        {reply && <small>{sentence(reply)}</small>}
      </>
    ),
  },
  { head: 'State', kind: 'fit', cell: ({ state }) => <Tag tone={tones[state]}>{state}</Tag> },
  {
    head: 'Queued',
    kind: 'fit',
    wide: true,
    cell: ({ queued, nextTry }) => (
      <small>
        {when(queued)}
        {nextTry && <div>next try {when(nextTry)}</div>}
      </small>
    ),
  },
];

export function Outbox() {
  const { before, view = 'unsent' } = useRoute().query;
  const unsent = view === 'unsent';
  const list = useGet<OutboxPage>('/outbox', { unsent, before, limit: PAGE }, { every: 2000 });
  const { waiting = 0, failed = 0 } = list.data ?? {};
  const action = useAction();
  const retry = (route: string): void =>
    action.run(async () => {
      const { retried } = await send<{ retried: number }>('POST', `${route}/retry`);
      toast(`${counted(retried, 'message')} will be tried now.`);
      list.reload();
    });
  const discard = (route: string) => () => send('POST', `${route}/discard`).then(list.reload);
  const controls: Column<Mail> = {
    head: 'Actions',
    kind: 'controls',
    cell: (mail) =>
      (mail.state === 'waiting' || mail.state === 'failed') && (
        <>
          <a class="button quiet wide-only" href={urlOf(`/outbox/${mail.number}`)} download="message.eml">
            Download<span class="unseen"> message {mail.number}</span>
          </a>
          <button type="button" class="quiet" disabled={action.busy} onClick={() => retry(`/outbox/${mail.number}`)}>
            Retry<span class="unseen"> message {mail.number}</span>
          </button>
          <DialogButton
            label="Discard"
            of={`message ${mail.number}`}
            look="quiet"
            title="Discard this message?"
            verb="Discard"
            danger
            onSubmit={discard(`/outbox/${mail.number}`)}
          >
            <p>It never reaches {mail.recipient}, and its text is deleted. This cannot be undone.</p>
          </DialogButton>
        </>
      ),
  };
  const actions = (
    <>
      {waiting + failed > 1 && (
        <button type="button" disabled={action.busy} onClick={() => retry('/outbox')}>
          Retry all
        </button>
      )}
      {failed > 1 && (
        <DialogButton
          label="Discard the failed"
          title="Discard all that have failed?"
          verb="Discard"
          danger
          onSubmit={discard('/outbox')}
        >
          <p>{counted(failed, 'message')} will never be sent. This cannot be undone.</p>
        </DialogButton>
      )}
      <Links
        kind="switch"
        label="View"
        choices={['unsent', 'done'].map((name) => ({
          label: name,
          href: href(['moderation', 'outbox'], { view: name }),
          current: name === view,
        }))}
      />
    </>
  );
  return (
    <Card title="Outbox" note={`${number(waiting)} waiting, ${number(failed)} failed`} actions={actions}>
      <Problem error={action.error} />
      <Loaded of={list}>
        {({ messages }) => (
          <>
            <Table
              label="Mail"
              rows={messages}
              keyOf={(one) => one.number}
              empty={unsent ? 'No mail is waiting to be sent.' : 'No mail has been sent yet.'}
              columns={unsent ? [...columns, controls] : columns}
            />
            <OlderPager before={before} ids={messages.map((one) => one.number)} limit={PAGE} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
