import { useState } from 'preact/hooks';
import type { AccessPolicy } from '../../../server/schema/access';
import { FormDialog } from '../../components/dialog';
import { Field, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { ChangeButton, makeChange } from '../../components/review';
import { Loaded } from '../../components/states';
import { Table } from '../../components/table';
import { FieldError } from '../../shell/api';
import { useGet } from '../../shell/hooks';
import { itemsOf, proposalOf } from './saving';

/** With no `team`, one is being added. */
interface Editing {
  base: AccessPolicy;
  team?: string;
}

export function Teams() {
  const loaded = useGet<AccessPolicy>('/access');
  const [editing, setEditing] = useState<Editing>();
  const save = async ({ base, team }: Editing, values: Values): Promise<void> => {
    const name = team ?? values.name ?? '';
    if (!team && Object.hasOwn(base.teams, name)) throw new FieldError(`there is already a team named ${name}`, 'name');
    await makeChange(proposalOf(base, { teams: { ...base.teams, [name]: itemsOf(values.teams) } })).finally(
      loaded.reload,
    );
  };
  const controls = (base: AccessPolicy, team: string) => (
    <>
      <button type="button" class="quiet" onClick={() => setEditing({ base, team })}>
        Edit<span class="unseen"> {team}</span>
      </button>
      <ChangeButton
        label="Remove"
        of={team}
        look="quiet"
        proposal={{
          ...proposalOf(base, {
            teams: Object.fromEntries(Object.entries(base.teams).filter(([name]) => name !== team)),
          }),
          title: `Remove the team ${team}?`,
          danger: true,
        }}
        onEnd={loaded.reload}
      />
    </>
  );
  const add = (
    <button type="button" class="primary" onClick={() => loaded.data && setEditing({ base: loaded.data })}>
      Add a team
    </button>
  );
  return (
    <Card title="Teams" note="A rule names a team as @name." actions={add}>
      <Loaded of={loaded}>
        {(base) => (
          <Table
            label="Teams"
            rows={Object.entries(base.teams)}
            empty="There are no teams."
            columns={[
              { head: 'Team', kind: 'fit', cell: ([name]) => <code>@{name}</code> },
              { head: 'Members', cell: ([, members]) => members.join(', ') },
              { head: 'Change', kind: 'controls', cell: ([name]) => controls(base, name) },
            ]}
          />
        )}
      </Loaded>
      {editing && (
        <FormDialog
          title={editing.team ? `Edit the team ${editing.team}` : 'Add a team'}
          verb="Save"
          onSubmit={(values) => save(editing, values)}
          onClose={() => setEditing(undefined)}
        >
          {!editing.team && (
            <Field label="Name">
              <input
                name="name"
                required
                pattern={'[\\w.+\\-]{1,64}'}
                title="Use up to 64 letters, digits and . _ + -"
                autocomplete="off"
              />
            </Field>
          )}
          <Field label="Members" hint="The names of users, with commas or on lines of their own.">
            <textarea name="teams" rows={5} defaultValue={editing.base.teams[editing.team ?? '']?.join('\n') ?? ''} />
          </Field>
        </FormDialog>
      )}
    </Card>
  );
}
