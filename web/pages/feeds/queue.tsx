import type { Feed } from '../../../server/schema/feeds';
import { DialogButton } from '../../components/dialog';
import { Field, type Values } from '../../components/forms';
import { Card, Stats } from '../../components/page';
import { ChangeButton } from '../../components/review';
import { Problem, Tag } from '../../components/states';
import { toast } from '../../components/toast';
import { mayChange, path, send } from '../../shell/api';
import { counted, fromNow, number, sentence, size, withShownTimes } from '../../shell/format';
import { useAction } from '../../shell/hooks';

export function FeedTags({ feed }: { feed: Feed }) {
  return (
    <>
      {feed.paused && <Tag tone="warn">paused</Tag>} {!feed.inSys && <Tag>not in sys</Tag>}
    </>
  );
}

function Controls({
  feed: { site, paused },
  act,
  reload,
}: {
  feed: Feed;
  act(work: () => Promise<unknown>): void;
  reload(): void;
}) {
  const route = path`/feeds/${site}`;
  const requeue = async ({ days, groups }: Values): Promise<void> => {
    const since = new Date(Math.max(Date.now() - Number(days) * 86_400_000, 0)).toISOString();
    const { requeued } = await send<{ requeued: number }>('POST', `${route}/requeue`, { body: { since, groups } });
    toast(`Queued ${counted(requeued, 'article')} for ${site}.`);
    reload();
  };
  return (
    <>
      <button type="button" onClick={() => act(() => send('PATCH', route, { body: { paused: !paused } }).then(reload))}>
        {paused ? 'Resume' : 'Pause'}
      </button>
      <DialogButton label="Requeue" title={`Requeue for ${site}`} verb="Requeue" onSubmit={requeue}>
        <p>Stored articles that sys now gives this site are queued, whether or not it has had them.</p>
        <Field label="Days back">
          <input name="days" type="number" min={0} step="any" defaultValue="1" required />
        </Field>
        <Field label="Groups" hint="Patterns as in sys.">
          <input name="groups" class="mono" defaultValue="all" required />
        </Field>
      </DialogButton>
      <ChangeButton<{ dropped: number }>
        label="Drop the queue"
        proposal={{
          title: `Drop the queue of ${site}?`,
          intro: (
            <p>The articles will not be sent. They stay in their groups, and can be requeued until they expire.</p>
          ),
          verb: 'Drop',
          danger: true,
          method: 'POST',
          route: `${route}/drop`,
          done: ({ dropped }) => `Dropped ${counted(dropped, 'article')}.`,
        }}
        onEnd={reload}
      />
    </>
  );
}

export function Queue({ feed, reload }: { feed: Feed; reload(): void }) {
  const action = useAction();
  return (
    <Card
      title="Queue"
      note={(feed.paused || !feed.inSys) && <FeedTags feed={feed} />}
      actions={mayChange() && <Controls feed={feed} act={action.run} reload={reload} />}
    >
      <Problem error={action.error} />
      {feed.waiting && <p>{sentence(withShownTimes(feed.waiting.explanation))}</p>}
      <Stats
        items={[
          ['Queued', number(feed.queued), size(feed.queuedBytes)],
          ['Oldest', feed.oldest ? fromNow(feed.oldest) : '–'],
          ['Sent', number(feed.sent)],
          ['Dropped', number(feed.dropped)],
        ]}
      />
    </Card>
  );
}
