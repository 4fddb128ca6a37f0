import { type ArticleText, decodeArticle, rawText } from '../../../server/base/mime';
import { Card, DetailList, Links } from '../../components/page';
import { Loaded } from '../../components/states';
import { path, request, urlOf } from '../../shell/api';
import { useLoad } from '../../shell/hooks';
import { hrefWith, replaceRoute, useRoute } from '../../shell/route';

// Old news seldom says what character set it is in, so one can be chosen.
const charsets =
  'utf-8 windows-1252 iso-8859-2 iso-8859-7 koi8-r windows-1251 iso-2022-jp shift_jis euc-jp euc-kr gbk big5'.split(
    ' ',
  );

function DecodedArticle({ article: { headers, body, attachments } }: { article: ArticleText }) {
  const shown = ['Subject', 'From', 'Date', 'Newsgroups'].map((name): [string, string | undefined] => [
    name,
    headers.get(name.toLowerCase()),
  ]);
  return (
    <>
      <DetailList items={[...shown, ['Attachments', attachments.join(', ')]]} />
      <pre dir="auto">{body}</pre>
    </>
  );
}

/** `ruledCharset` is what the operator's rules give this article. */
export function Reader({ id, ruledCharset }: { id: string; ruledCharset?: string }) {
  const { view = 'decoded', charset } = useRoute().query;
  const route = path`/articles/${id}`;
  const article = useLoad(async () => {
    const bytes = new Uint8Array(await (await request('GET', route)).arrayBuffer());
    return (view === 'raw' ? rawText : decodeArticle)(
      bytes,
      charsets.find((known) => known === charset) ?? ruledCharset,
    );
  }, `${view} ${charset} ${ruledCharset}`);
  const actions = (
    <>
      <Links
        kind="switch"
        label="View"
        choices={['decoded', 'raw'].map((name) => ({
          label: name,
          href: hrefWith({ view: name }),
          current: name === view,
        }))}
      />
      <select
        aria-label="Character set"
        value={charset ?? ''}
        onChange={(event) => replaceRoute(hrefWith({ charset: event.currentTarget.value }))}
      >
        <option value="">automatic</option>
        {charsets.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <a class="button quiet" href={urlOf(route)} download="article.txt">
        Download
      </a>
    </>
  );
  return (
    <Card title="Text" actions={actions}>
      <Loaded of={article}>
        {(data) => (typeof data === 'string' ? <pre>{data}</pre> : <DecodedArticle article={data} />)}
      </Loaded>
    </Card>
  );
}
