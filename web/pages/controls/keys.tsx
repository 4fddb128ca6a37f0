import { useState } from 'preact/hooks';
import type { AddedKeys, ControlKey } from '../../../server/schema/controls';
import { DialogButton } from '../../components/dialog';
import { Field, FilePicker, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { ChangeButton } from '../../components/review';
import { Loaded, Notice, Problem, Tag } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { toast } from '../../components/toast';
import { blame, mayChange, path, send } from '../../shell/api';
import { counted, sentence, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';

const TRUSTED =
  'What it signs with a weak key or hash will be obeyed without asking you. Someone with enough computers could forge such a signature.';
const NOT_TRUSTED = 'What it signs with a weak key or hash will wait for you.';

function Name({ userIds, weak, trusted }: ControlKey) {
  return (
    <>
      <bdi>{userIds.join(', ')}</bdi> {weak && <Tag tone="warn">weak</Tag>} {trusted && <Tag tone="plain">trusted</Tag>}
      {weak && <div class="faint">{sentence(weak)}</div>}
    </>
  );
}

export function Keys() {
  const list = useGet<{ keys: ControlKey[] }>('/controls/keys');
  const [refused, setRefused] = useState<string[]>([]);
  const action = useAction();
  const add = async (body?: Blob): Promise<void> => {
    setRefused([]);
    const added = await send<AddedKeys>('POST', '/controls/keys', { body });
    toast(`Added ${counted(added.keys.length, 'key')}.`);
    setRefused(added.refused);
    list.reload();
  };
  const button = mayChange() && (
    <>
      <FilePicker label="Import a keyring" onFiles={([file]) => action.run(() => add(file))} />
      <DialogButton
        label="Add keys"
        title="Add public keys"
        verb="Add"
        wide
        onSubmit={({ text = '' }: Values) => add(new Blob([text])).catch(blame('text'))}
      >
        <Field label="Keys" hint="One or more blocks that start with -----BEGIN PGP PUBLIC KEY BLOCK-----.">
          <textarea name="text" class="mono" rows={10} required spellcheck={false} />
        </Field>
      </DialogButton>
    </>
  );
  const removal: Column<ControlKey> = {
    head: 'Change',
    kind: 'controls',
    cell: ({ fingerprint, userIds, trusted }) => (
      <>
        <ChangeButton
          label={trusted ? 'Stop trusting' : 'Trust'}
          of={userIds[0]}
          look="quiet"
          proposal={{
            title: `${trusted ? 'Stop trusting' : 'Trust'} weak signatures by ${userIds[0]}?`,
            intro: <p>{trusted ? NOT_TRUSTED : TRUSTED}</p>,
            method: 'PUT',
            route: path`/controls/keys/${fingerprint}`,
            body: { trusted: !trusted },
          }}
          onEnd={list.reload}
        />
        <ChangeButton
          label="Remove"
          of={userIds[0]}
          look="quiet"
          proposal={{
            title: `Remove ${userIds[0]}?`,
            intro: <p>Rules and NoCeM issuers that name it will ask instead.</p>,
            danger: true,
            method: 'DELETE',
            route: path`/controls/keys/${fingerprint}`,
            done: 'Removed the key.',
          }}
          onEnd={list.reload}
        />
      </>
    ),
  };
  return (
    <Card title="Keys" note="A key gives no rights until a rule or a NoCeM issuer names it." actions={button}>
      <Problem error={action.error} />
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
              { head: 'User ID', cell: (key) => <Name {...key} /> },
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
