import { useState } from 'preact/hooks';
import type { ControlEffect, ControlMessage, ControlPage } from '../../../server/schema/controls';
import { breakable } from '../../components/breakable';
import { ChangeView } from '../../components/change-view';
import { Dialog, DialogButton } from '../../components/dialog';
import { Card, DetailList } from '../../components/page';
import { reviewChange } from '../../components/review';
import { Loaded, Notice, Tag } from '../../components/states';
import { type Column, OlderPager, Table } from '../../components/table';
import { toast } from '../../components/toast';
import { mayChange, send } from '../../shell/api';
import { counted, sentence, when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';

const PAGE = 50;

const signatures = {
  none: ['plain', 'unsigned'],
  good: ['good', 'signed'],
  weak: ['warn', 'weak signature'],
  bad: ['bad', 'bad signature'],
  'unknown-key': ['warn', 'unknown key'],
  'too-old': ['warn', 'too old to verify'],
} as const;

const columns: Column<ControlMessage>[] = [
  {
    head: 'Request',
    cell: ({ id, command, reason }) => (
      <>
        <a href={href(['articles', 'id', id])}>{breakable(command)}</a>
        <div class="faint">{sentence(reason)}</div>
      </>
    ),
  },
  {
    head: 'Sender',
    wide: true,
    cell: ({ sender, signature: { status } }) => (
      <>
        <bdi>{sender}</bdi> <Tag tone={signatures[status][0]}>{signatures[status][1]}</Tag>
      </>
    ),
  },
  { head: 'Came', kind: 'fit', wide: true, cell: ({ time }) => <small>{when(time)}</small> },
];

function About({ message }: { message: ControlMessage }) {
  const good = message.signature.status === 'good';
  return (
    <>
      <Notice tone={good ? 'good' : 'warn'}>
        {sentence(message.signature.detail)}{' '}
        {message.signature.status === 'weak'
          ? 'Such a signature can be forged.'
          : !good && 'Anyone could have sent it.'}
      </Notice>
      <DetailList
        items={[
          ['Sender', message.sender],
          ['Came', `${when(message.time)}, from ${message.source}`],
          ['Why it waits', message.reason],
        ]}
      />
    </>
  );
}

function decide(message: ControlMessage): Promise<boolean> {
  const route = `/controls/${message.number}`;
  return reviewChange({
    title: message.command,
    intro: <About message={message} />,
    verb: 'Apply',
    method: 'POST',
    route: `${route}/apply`,
    other: { verb: 'Dismiss', run: () => send('POST', `${route}/dismiss`).then(() => toast('Dismissed.')) },
    done: ({ change }) =>
      change.id ? `Applied, as change ${change.id}.` : 'It changed nothing, and has left the inbox.',
  });
}

/** For someone who may only read. */
function Effect({ message, onClose }: { message: ControlMessage; onClose(): void }) {
  const effect = useGet<ControlEffect>(`/controls/${message.number}/effect`);
  return (
    <Dialog title={message.command} wide onClose={onClose}>
      <About message={message} />
      <Loaded of={effect}>{({ change }) => <ChangeView change={change} />}</Loaded>
      <div class="row right">
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
    </Dialog>
  );
}

function Messages({ page, last, empty }: { page: ControlPage; last: Column<ControlMessage>; empty: string }) {
  const { before } = useRoute().query;
  return (
    <>
      <Table
        label="Control messages"
        rows={page.messages}
        keyOf={(one) => one.number}
        empty={empty}
        columns={[...columns, last]}
      />
      <OlderPager before={before} ids={page.messages.map((one) => one.number)} limit={PAGE} />
    </>
  );
}

function usePage(waiting: boolean) {
  return useGet<ControlPage>('/controls', { waiting, before: useRoute().query.before, limit: PAGE }, { every: 3000 });
}

export function Inbox() {
  const list = usePage(true);
  const [open, setOpen] = useState<ControlMessage>();
  const waiting = list.data?.waiting ?? 0;
  const review: Column<ControlMessage> = {
    head: 'Review',
    kind: 'controls',
    cell: (message) => (
      <button
        type="button"
        class="quiet"
        onClick={() => (mayChange() ? decide(message).then(list.reload) : setOpen(message))}
      >
        Review<span class="unseen"> {message.command}</span>
      </button>
    ),
  };
  const clear = mayChange() && waiting > 1 && (
    <DialogButton
      label="Dismiss all"
      title="Dismiss all that wait?"
      verb="Dismiss"
      danger
      onSubmit={() => send('POST', '/controls/dismiss').then(list.reload)}
    >
      <p>{counted(waiting, 'request')} will be turned down, and the group list stays as it is.</p>
    </DialogButton>
  );
  return (
    <Card title="Waiting for you" note={waiting > 0 && counted(waiting, 'request')} actions={clear}>
      <Loaded of={list}>{(page) => <Messages page={page} last={review} empty="No request is waiting." />}</Loaded>
      {open && <Effect message={open} onClose={() => setOpen(undefined)} />}
    </Card>
  );
}

export function Decided() {
  const outcome: Column<ControlMessage> = {
    head: 'Outcome',
    kind: 'fit',
    cell: ({ state, revision }) => (
      <>
        <Tag tone={state === 'applied' ? 'good' : 'plain'}>{state}</Tag>{' '}
        {revision && <a href={href(['policy', 'active', 'revisions', revision])}>revision {revision}</a>}
      </>
    ),
  };
  return (
    <Card title="Decided">
      <Loaded of={usePage(false)}>
        {(page) => <Messages page={page} last={outcome} empty="None has been decided yet." />}
      </Loaded>
    </Card>
  );
}
