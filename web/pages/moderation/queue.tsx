import { useState } from 'preact/hooks';
import { decodeArticle, rawText } from '../../../server/base/mime';
import type { Submission, SubmissionPage } from '../../../server/schema/moderation';
import { breakable } from '../../components/breakable';
import { Dialog } from '../../components/dialog';
import { Field } from '../../components/forms';
import { Card, DetailList } from '../../components/page';
import { Loaded, Notice, Problem, Tag } from '../../components/states';
import { type Column, OlderPager, Table } from '../../components/table';
import { toast } from '../../components/toast';
import { mayChange, request, send } from '../../shell/api';
import { counted, sentence, when } from '../../shell/format';
import { useAction, useGet, useLoad } from '../../shell/hooks';
import { href, useRoute } from '../../shell/route';

const PAGE = 50;

const columns: Column<Submission>[] = [
  {
    head: 'Post',
    cell: ({ subject, from, note }) => (
      <>
        <bdi>{breakable(subject)}</bdi>
        <div class="faint">
          <bdi>{breakable(from)}</bdi>
        </div>
        {note && <small>{sentence(note)}</small>}
      </>
    ),
  },
  { head: 'Group', cell: ({ group }) => group },
  { head: 'Came', kind: 'fit', wide: true, cell: ({ time }) => <small>{when(time)}</small> },
];

/** With the headers that change what a post does, since approving it approves those too. */
function PostText({ post }: { post: Submission }) {
  const text = useLoad(async () => {
    const bytes = new Uint8Array(await (await request('GET', `/moderation/${post.number}`)).arrayBuffer());
    return { ...(await decodeArticle(bytes)), raw: await rawText(bytes) };
  }, post.number);
  const names = ['Subject', 'From', 'Newsgroups', 'Followup-To', 'Control', 'Supersedes'];
  return (
    <Loaded of={text}>
      {({ headers, body, attachments, raw }) => (
        <>
          <DetailList
            items={[
              ...names.map((name): [string, string | undefined] => [name, headers.get(name.toLowerCase())]),
              ['Came', `${when(post.time)}, from ${post.source}`],
              ['Attachments', attachments.join(', ')],
            ]}
          />
          <pre dir="auto">{body}</pre>
          <details>
            <summary>The whole text</summary>
            <pre>{raw}</pre>
          </details>
        </>
      )}
    </Loaded>
  );
}

function Review({ post, onClose }: { post: Submission; onClose(): void }) {
  const [reason, setReason] = useState('');
  const action = useAction();
  const decide = (verb: 'approve' | 'reject'): void =>
    action.run(async () => {
      const { state, note } = await send<Submission>('POST', `/moderation/${post.number}/${verb}`, {
        body: { reason },
      });
      if (state === 'rejected') toast('Rejected. You can take that back under Decided.');
      else toast(note ? `Approved. ${sentence(note)}` : 'Approved and posted.');
      onClose();
    });
  return (
    <Dialog title={`A post for ${post.group}`} wide onClose={onClose}>
      {post.note && <Notice tone="warn">{sentence(post.note)}</Notice>}
      <PostText post={post} />
      <Field label="Reason for rejecting it" hint="Optional. It is shown in the trace. The poster is sent no mail.">
        <input
          name="reason"
          maxLength={500}
          autocomplete="off"
          onInput={(event) => setReason(event.currentTarget.value)}
        />
      </Field>
      <Problem error={action.error} />
      <div class="row right">
        <button type="button" onClick={onClose}>
          Close
        </button>
        <button type="button" class="danger" disabled={action.busy} onClick={() => decide('reject')}>
          Reject
        </button>
        <button type="button" class="primary" disabled={action.busy || reason !== ''} onClick={() => decide('approve')}>
          Approve
        </button>
      </div>
    </Dialog>
  );
}

function Posts({ page, more, empty }: { page: SubmissionPage; more: Column<Submission>[]; empty: string }) {
  const { before } = useRoute().query;
  return (
    <>
      <Table
        label="Posts"
        rows={page.posts}
        keyOf={(one) => one.number}
        empty={empty}
        columns={[...columns, ...more]}
      />
      <OlderPager before={before} ids={page.posts.map((one) => one.number)} limit={PAGE} />
    </>
  );
}

function usePage(waiting: boolean) {
  const query = { waiting, before: useRoute().query.before, limit: PAGE };
  return useGet<SubmissionPage>('/moderation', query, { every: 3000 });
}

export function Waiting() {
  const list = usePage(true);
  const [open, setOpen] = useState<Submission>();
  const waiting = list.data?.waiting ?? 0;
  const review: Column<Submission> = {
    head: 'Review',
    kind: 'controls',
    cell: (post) =>
      post.state === 'approving' ? (
        <Tag tone="warn">being posted</Tag>
      ) : (
        <button type="button" class="quiet" onClick={() => setOpen(post)}>
          Review<span class="unseen"> {post.subject}</span>
        </button>
      ),
  };
  const setUp = mayChange() && (
    <a class="button quiet" href={href(['policy', 'moderators'])}>
      Edit moderators
    </a>
  );
  const close = (): void => {
    setOpen(undefined);
    list.reload();
  };
  return (
    <Card title="Waiting for you" note={waiting > 0 && counted(waiting, 'post')} actions={setUp}>
      <Loaded of={list}>
        {(page) => <Posts page={page} more={[review]} empty="No post waits in a group that you moderate." />}
      </Loaded>
      {open && <Review post={open} onClose={close} />}
    </Card>
  );
}

export function Decided() {
  const list = usePage(false);
  const action = useAction();
  const reopen = async ({ number }: Submission): Promise<void> => {
    await send('POST', `/moderation/${number}/reopen`);
    toast('It is back in the queue.');
    list.reload();
  };
  const more: Column<Submission>[] = [
    {
      head: 'Outcome',
      cell: ({ state, moderator }) => (
        <>
          <Tag tone={state === 'approved' ? 'good' : 'plain'}>{state}</Tag> <small>by {moderator}</small>
        </>
      ),
    },
    {
      head: 'Reopen',
      kind: 'controls',
      cell: (post) =>
        post.state === 'rejected' && (
          <button type="button" class="quiet" disabled={action.busy} onClick={() => action.run(() => reopen(post))}>
            Reopen<span class="unseen"> {post.subject}</span>
          </button>
        ),
    },
  ];
  return (
    <Card title="Decided">
      <Problem error={action.error} />
      <Loaded of={list}>{(page) => <Posts page={page} more={more} empty="None has been decided yet." />}</Loaded>
    </Card>
  );
}
