import { Card, Facts, Links } from '../../parts/page';
import { Loaded } from '../../parts/states';
import { path, request, urlOf } from '../../shell/api';
import { useLoad } from '../../shell/hooks';
import { hrefWith, replaceRoute, useRoute } from '../../shell/route';
import { charsets, type Decoded, decodeArticle } from './decoding';

function Readable({ article: { headers, body, attachments } }: { article: Decoded }) {
  const shown = ['Subject', 'From', 'Date', 'Newsgroups'].map((name): [string, string | undefined] => [
    name,
    headers.get(name.toLowerCase()),
  ]);
  return (
    <>
      <Facts items={[...shown, ['Attachments', attachments.join(', ')]]} />
      <pre dir="auto">{body}</pre>
    </>
  );
}

export function Reader({ id }: { id: string }) {
  const { view = 'decoded', charset } = useRoute().query;
  const route = path`/articles/${id}`;
  const article = useLoad(
    async () => decodeArticle(new Uint8Array(await (await request('GET', route)).arrayBuffer()), charset),
    charset,
  );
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
      <Loaded of={article}>{(data) => (view === 'raw' ? <pre>{data.raw}</pre> : <Readable article={data} />)}</Loaded>
    </Card>
  );
}
