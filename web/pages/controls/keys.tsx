import { useState } from 'preact/hooks';
import type { AddedKeys, ControlKey } from '../../../server/schema/controls';
import { DialogButton } from '../../components/dialog';
import { Field, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { ChangeButton } from '../../components/review';
import { Loaded, Notice } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { blame, mayChange, path, send } from '../../shell/api';
import { sentence, when } from '../../shell/format';
import { useGet } from '../../shell/hooks';

export function Keys() {
  const list = useGet<{ keys: ControlKey[] }>('/controls/keys');
  const [refused, setRefused] = useState<string[]>([]);
  const add = async ({ text = '' }: Values): Promise<void> => {
    const added = await send<AddedKeys>('POST', '/controls/keys', { body: new Blob([text]) }).catch(blame('text'));
    setRefused(added.refused);
    list.reload();
  };
  const button = mayChange() && (
    <DialogButton label="Add keys" title="Add public keys" verb="Add" wide onSubmit={add}>
      <Field label="Keys" hint="One or more blocks that start with -----BEGIN PGP PUBLIC KEY BLOCK-----.">
        <textarea name="text" class="mono" rows={10} required spellcheck={false} />
      </Field>
    </DialogButton>
  );
  const removal: Column<ControlKey> = {
    head: 'Change',
    kind: 'controls',
    cell: ({ fingerprint, userIds }) => (
      <ChangeButton
        label="Remove"
        of={userIds[0]}
        look="quiet"
        proposal={{
          title: `Remove ${userIds[0]}?`,
          intro: <p>Rules that name it will ask instead.</p>,
          danger: true,
          method: 'DELETE',
          route: path`/controls/keys/${fingerprint}`,
          done: 'Removed the key.',
        }}
        onEnd={list.reload}
      />
    ),
  };
  return (
    <Card title="Keys" note="A key gives no rights until a rule names it." actions={button}>
      {refused.map((cause) => (
        <Notice key={cause} tone="warn">
          {sentence(cause)}
        </Notice>
      ))}
      <Loaded of={list}>
        {({ keys }) => (
          <Table
            label="Keys"
            rows={keys}
            keyOf={(key) => key.fingerprint}
            empty="There are no keys. A hierarchy's maintainers publish theirs."
            columns={[
              { head: 'User ID', cell: (key) => <bdi>{key.userIds.join(', ')}</bdi> },
              { head: 'Fingerprint', kind: 'code', wide: true, cell: (key) => key.fingerprint },
              { head: 'Added', kind: 'fit', wide: true, cell: (key) => <small>{when(key.added)}</small> },
              ...(mayChange() ? [removal] : []),
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
