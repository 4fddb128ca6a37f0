import { useState } from 'preact/hooks';
import type { NewToken, Token } from '../../../server/schema/site';
import { DialogButton } from '../../components/dialog';
import { Copyable, Field, Option, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { Loaded, Tag } from '../../components/states';
import { Table } from '../../components/table';
import { toast } from '../../components/toast';
import { send } from '../../shell/api';
import { when } from '../../shell/format';
import { useGet } from '../../shell/hooks';

export function Tokens() {
  const list = useGet<{ tokens: Token[] }>('/tokens', {}, { every: 3000 });
  const [made, setMade] = useState<NewToken>();
  const make = async ({ name, role }: Values): Promise<void> => {
    setMade(await send<NewToken>('POST', '/tokens', { body: { name: name || undefined, role } }));
    list.reload();
  };
  const add = (
    <DialogButton label="Make a token" title="Make a token" verb="Make" onSubmit={make}>
      <Field label="Name" hint="So that you know it again. No blanks.">
        <input
          name="name"
          pattern="[!-~]{1,200}"
          title="Use up to 200 ASCII characters, with no blanks."
          autocomplete="off"
        />
      </Field>
      <fieldset class="stack tight">
        <legend>Role</legend>
        <Option type="radio" name="role" value="read" chosen label="Read-only" hint="For dashboards." />
        <Option type="radio" name="role" value="admin" label="Admin" hint="May do everything." />
      </fieldset>
    </DialogButton>
  );
  const forget = (name: string): void => {
    if (made?.name === name) setMade(undefined);
    toast(`Revoked ${name}.`);
    list.reload();
  };
  const revoke = ({ name }: Token) => (
    <DialogButton
      label="Revoke"
      of={name}
      look="quiet"
      title={`Revoke ${name}?`}
      verb="Revoke"
      danger
      onSubmit={() => send('DELETE', '/tokens', { query: { name } }).then(() => forget(name))}
    >
      <p>Whatever uses it is refused from now on. This cannot be reverted.</p>
    </DialogButton>
  );
  return (
    <Card
      title="Tokens"
      note={
        <>
          For scripts. A neighbour's token is made on the page of its <a href="#/feeds">feed</a>.
        </>
      }
      actions={add}
    >
      {made && list.data?.tokens.some(({ name }) => name === made.name) && (
        <Copyable label={`The token ${made.name}, shown only now`} text={made.token} />
      )}
      <Loaded of={list}>
        {({ tokens }) => (
          <Table
            label="Tokens"
            rows={tokens}
            keyOf={(token) => token.name}
            empty="There are no tokens."
            columns={[
              { head: 'Name', cell: (token) => token.name },
              {
                head: 'Role',
                cell: (token) => (
                  <>
                    <Tag>{token.role}</Tag> {token.site}
                  </>
                ),
              },
              { head: 'Made', kind: 'fit', wide: true, cell: (token) => when(token.created) },
              { head: 'Revoke', kind: 'controls', cell: revoke },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
