import { useState } from 'preact/hooks';
import type { Session, TaggedUser, User } from '../../../server/schema/accounts';
import { DialogButton, FormDialog } from '../../components/dialog';
import { Field, Option, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { ChangeButton, makeChange } from '../../components/review';
import { Loaded, Tag } from '../../components/states';
import { Table } from '../../components/table';
import { toast } from '../../components/toast';
import { mayChange, path, send, session } from '../../shell/api';
import { when } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { beginSession } from '../../shell/session';

function NewPassword({ label, required }: { label: string; required?: boolean }) {
  return (
    <Field label={label} hint={`At least ten characters.${required ? '' : ' Leave it empty to keep the old one.'}`}>
      <input name="password" type="password" minLength={10} required={required} autocomplete="new-password" />
    </Field>
  );
}

function RoleFields({ chosen, mayPost }: { chosen: User['role']; mayPost?: boolean }) {
  return (
    <fieldset class="stack tight">
      <legend>Role</legend>
      <Option
        type="radio"
        name="role"
        value="news"
        chosen={chosen === 'news'}
        label="Newsreader"
        hint="Reads by NNTP, and cannot sign in here."
      />
      <Option
        type="radio"
        name="role"
        value="read"
        chosen={chosen === 'read'}
        label="Read-only"
        hint="Sees every article and figure, and changes nothing."
      />
      <Option
        type="radio"
        name="role"
        value="admin"
        chosen={chosen === 'admin'}
        label="Admin"
        hint="May do everything."
      />
      <Option type="checkbox" name="mayPost" chosen={mayPost} label="May post" hint="An admin always may." />
    </fieldset>
  );
}

function OwnAccount() {
  const change = async (body: Values): Promise<void> => {
    beginSession(await send<Session>('PUT', '/password', { body }));
    toast('Your password is changed, and your other sessions have ended.');
  };
  const button = (
    <DialogButton label="Change your password" title="Change your password" verb="Change" onSubmit={change}>
      <input hidden readOnly autocomplete="username" value={session.value?.user?.name} />
      <Field label="Current password">
        <input name="current" type="password" required autocomplete="current-password" />
      </Field>
      <NewPassword label="New password" required />
    </DialogButton>
  );
  return (
    <Card
      title="You"
      note={`Signed in as ${session.value?.user?.name}, who ${mayChange() ? 'may change everything' : 'is not an admin'}.`}
      actions={button}
    />
  );
}

function UserList() {
  const list = useGet<{ users: TaggedUser[] }>('/users');
  const [editing, setEditing] = useState<TaggedUser>();
  const create = ({ name = '', role, password, mayPost }: Values): Promise<void> =>
    makeChange({
      title: `Add ${name}?`,
      method: 'PUT',
      route: path`/users/${name}`,
      body: { role, password, mayPost: Boolean(mayPost) },
      onlyNew: true,
      done: `Added ${name}.`,
    }).finally(list.reload);
  const save = (user: TaggedUser, { role, password, mayPost }: Values): Promise<void> =>
    makeChange({
      title: `Review the changes to ${user.name}`,
      method: 'PUT',
      route: path`/users/${user.name}`,
      body: {
        role: role === user.role ? undefined : role,
        mayPost: Boolean(mayPost) === user.mayPost && user.role !== 'admin' ? undefined : Boolean(mayPost),
        password: password || undefined,
      },
      basedOn: [user.tag],
    }).finally(list.reload);
  const add = (
    <DialogButton label="Add a user" title="Add a user" verb="Add" onSubmit={create}>
      <Field label="Name" hint="Letters, digits and . _ @ + -">
        <input
          name="name"
          required
          pattern={'(?!\\.\\.?$)[\\w.@+\\-]{1,64}'}
          title="Use up to 64 letters, digits and . _ @ + -, and not dots alone."
          autocomplete="off"
        />
      </Field>
      <NewPassword label="Password" required />
      <RoleFields chosen="read" />
    </DialogButton>
  );
  const controls = (user: TaggedUser) =>
    user.name !== session.value?.user?.name && (
      <>
        <button type="button" class="quiet" onClick={() => setEditing(user)}>
          Edit<span class="unseen"> {user.name}</span>
        </button>
        <ChangeButton
          label="Remove"
          of={user.name}
          look="quiet"
          proposal={{
            title: `Remove ${user.name}?`,
            intro: <p>They are signed out at once.</p>,
            danger: true,
            method: 'DELETE',
            route: path`/users/${user.name}`,
            basedOn: [user.tag],
            done: `Removed ${user.name}.`,
          }}
          onEnd={list.reload}
        />
      </>
    );
  return (
    <Card title="Users" actions={add}>
      <Loaded of={list}>
        {({ users }) => (
          <Table
            label="Users"
            rows={users}
            keyOf={(user) => user.name}
            columns={[
              { head: 'Name', cell: (user) => user.name },
              {
                head: 'Role',
                kind: 'fit',
                cell: (user) => (
                  <Tag>
                    {user.role}
                    {user.mayPost && user.role !== 'admin' && ', may post'}
                  </Tag>
                ),
              },
              { head: 'Since', kind: 'fit', wide: true, cell: (user) => when(user.created) },
              { head: 'Change', kind: 'controls', cell: controls },
            ]}
          />
        )}
      </Loaded>
      {editing && (
        <FormDialog
          title={`Edit ${editing.name}`}
          verb="Save"
          onSubmit={(values) => save(editing, values)}
          onClose={() => setEditing(undefined)}
        >
          <NewPassword label="New password" />
          <RoleFields chosen={editing.role} mayPost={editing.mayPost} />
        </FormDialog>
      )}
    </Card>
  );
}

export function Users() {
  return (
    <>
      <OwnAccount />
      {mayChange() && <UserList />}
    </>
  );
}
