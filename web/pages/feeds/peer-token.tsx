import { useState } from 'preact/hooks';
import type { NewToken, Token } from '../../../server/schema/site';
import { Copyable } from '../../components/forms';
import { Card } from '../../components/page';
import { Notice, Problem } from '../../components/states';
import { path, send, urlOf } from '../../shell/api';
import { useAction, useGet } from '../../shell/hooks';

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

export function PeerToken({ site }: { site: string }) {
  const action = useAction();
  const [latest, setLatest] = useState<NewToken>();
  const list = useGet<{ tokens: Token[] }>('/tokens', {}, { every: 3000 });
  const made = list.data?.tokens.some(({ name }) => name === latest?.name) ? latest : undefined;
  const make = async (): Promise<void> => {
    setLatest(await send<NewToken>('POST', '/tokens', { body: { role: 'peer', site } }));
    list.reload();
  };
  const auth = `auth="Authorization: Bearer ${made?.token ?? '$TIDINGS_TOKEN'}"`;
  const pull = [
    auth,
    `feed=${quoted(urlOf(path`/feeds/${site}`))}`,
    `cursor=$(curl -fsS -H "$auth" -o news.batch -w '%header{tidings-cursor}' "$feed/batch") &&`,
    '  [ -n "$cursor" ] && rnews <news.batch && curl -fsS -H "$auth" -d "cursor=$cursor" "$feed/ack"',
  ];
  const button = (
    <button type="button" disabled={action.busy} onClick={() => action.run(make)}>
      Make a token
    </button>
  );
  return (
    <Card title="For the neighbour" note="Its token can upload and work this feed, and nothing else." actions={button}>
      <Problem error={action.error} />
      {made && (
        <Notice tone="good">
          The token <strong>{made.name}</strong> is in the lines below. It is shown only now, and can be revoked under{' '}
          <a href="#/settings/tokens">Settings</a>.
        </Notice>
      )}
      <Copyable label="To pull a batch" text={pull.join('\n')} />
      <Copyable
        label="To send one"
        text={`${auth}\ncurl -fsS -H "$auth" -X POST -T news.batch ${quoted(urlOf('/batches'))}`}
      />
    </Card>
  );
}
