// An article's text, and beneath it the thread that it is in.
import { useState } from 'preact/hooks';
import { keepsTopic, nameIn } from '../../../server/base/headings';
import type { Thread, ThreadArticle } from '../../../server/schema/search';
import { Card } from '../../components/page';
import { Loaded } from '../../components/states';
import { ApiError, get, path } from '../../shell/api';
import { counted, number, when } from '../../shell/format';
import { useLoad } from '../../shell/hooks';
import { href } from '../../shell/route';
import { SearchIsOff, useIndexState } from './index-state';
import { Reader } from './reader';

const [AROUND, MORE, DEEPEST] = [15, 200, 12];

interface Row {
  article: ThreadArticle;
  depth: number;
  changesTopic: boolean;
}

function rowsOf(articles: ThreadArticle[]): Row[] {
  const rows = new Map<string | null, Row>();
  for (const article of articles) {
    const parent = rows.get(article.parent);
    const changesTopic = !parent || !keepsTopic(article.subject, parent.article.subject);
    rows.set(article.id, { article, depth: parent ? parent.depth + 1 : 0, changesTopic });
  }
  return [...rows.values()];
}

function ThreadTree({ id, thread }: { id: string; thread: Thread }) {
  const rows = rowsOf(thread.articles);
  const own = rows.findIndex(({ article }) => article.id === id);
  const [[start, end], setShown] = useState([Math.max(own - AROUND, 0), own + AROUND + 1]);
  const shown = rows.slice(start, end);
  const shallowest = Math.min(...shown.map(({ depth }) => depth));
  const step = (label: string, row?: Row) =>
    row && (
      <a class="button" href={href(['articles', 'id', row.article.id])}>
        {label}
      </a>
    );
  const more = (count: number, which: string, wider: [number, number]) =>
    count > 0 && (
      <button type="button" class="quiet" onClick={() => setShown(wider)}>
        Show {number(Math.min(count, MORE))} {which}
      </button>
    );
  const omitted = thread.omitted ? `, and ${number(thread.omitted)} more that are too far from this one` : '';
  return (
    <Card
      title="Thread"
      note={counted(rows.length, 'article') + omitted}
      actions={[step('Previous', rows[own - 1]), step('Next', rows[own + 1])]}
    >
      <div>
        {more(start, 'earlier', [Math.max(start - MORE, 0), end])}
        <ol class="thread" aria-label="Thread">
          {shown.map(({ article, depth, changesTopic }, at) => (
            <li key={article.id} style={{ '--depth': Math.min(depth - shallowest, DEEPEST) }}>
              <a href={href(['articles', 'id', article.id])} aria-current={article.id === id ? 'page' : undefined}>
                <bdi>{nameIn(article.from)}</bdi>
                {(changesTopic || at === 0) && <bdi class="faint">{article.subject}</bdi>}
              </a>
              <small class="unbroken wide-only">{when(article.date)}</small>
            </li>
          ))}
        </ol>
        {more(rows.length - end, 'later', [start, end + MORE])}
      </div>
    </Card>
  );
}

function WithThread({ id }: { id: string }) {
  // An article of a removed group can still be read, but is in no thread.
  const none = (error: Error): Thread => {
    if (error instanceof ApiError && error.status === 404) return { articles: [] };
    throw error;
  };
  const thread = useLoad(() => get<Thread>(path`/articles/${id}/thread`).catch(none), id);
  return (
    <>
      <Reader id={id} ruledCharset={thread.data?.charset} />
      <Loaded of={thread}>{(data) => data.articles.length > 1 && <ThreadTree id={id} thread={data} />}</Loaded>
    </>
  );
}

export function TextAndThread({ id }: { id: string }) {
  return (
    <Loaded of={useIndexState()}>
      {({ search }) =>
        search ? (
          <WithThread id={id} />
        ) : (
          <>
            <Reader id={id} />
            <SearchIsOff />
          </>
        )
      }
    </Loaded>
  );
}
