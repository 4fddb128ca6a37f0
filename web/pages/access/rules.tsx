import { useState } from 'preact/hooks';
import type { AccessPolicy, AccessRule } from '../../../server/schema/access';
import { breakable } from '../../components/breakable';
import { FormDialog } from '../../components/dialog';
import { Field } from '../../components/forms';
import { Card } from '../../components/page';
import { ChangeButton, makeChange } from '../../components/review';
import { Empty, Loaded } from '../../components/states';
import { Table } from '../../components/table';
import { useGet } from '../../shell/hooks';
import { RuleDialog } from './rule-dialog';
import { itemsOf, proposalOf } from './saving';

interface Props {
  policy: AccessPolicy;
  reload(): void;
}

function Allowed({ rule }: { rule: AccessRule }) {
  const rights = Object.entries({ Read: rule.read, Post: rule.post, Moderate: rule.approve }).filter(
    ([, groups]) => groups,
  );
  if (rights.length === 0) return <span class="faint">Nothing</span>;
  return (
    <>
      {rights.map(([right, groups = '']) => (
        <div key={right}>
          {right} <code>{breakable(groups)}</code>
        </div>
      ))}
      {rule.web && <div>Read them on the web</div>}
    </>
  );
}

function RuleList({ policy, reload }: Props) {
  const [editing, setEditing] = useState<{ base: AccessPolicy; at: number }>();
  const { rules } = policy;
  const controls = ({ rule, at }: { rule: AccessRule; at: number }) => (
    <>
      {at > 0 && (
        <ChangeButton
          label="Up"
          of={`rule ${at + 1}`}
          look="quiet"
          proposal={{
            ...proposalOf(policy, { rules: rules.toSpliced(at, 1).toSpliced(at - 1, 0, rule) }),
            verb: 'Move up',
          }}
          onEnd={reload}
        />
      )}
      <button type="button" class="quiet" onClick={() => setEditing({ base: policy, at })}>
        Edit<span class="unseen"> rule {at + 1}</span>
      </button>
      <ChangeButton
        label="Remove"
        of={`rule ${at + 1}`}
        look="quiet"
        proposal={{
          ...proposalOf(policy, { rules: rules.toSpliced(at, 1) }),
          title: `Remove rule ${at + 1}?`,
          intro: <p>Its callers fall to the next rule that fits them, or to the rights of their accounts.</p>,
          danger: true,
        }}
        onEnd={reload}
      />
    </>
  );
  const add = (
    <>
      {rules.some(({ web }) => web) && (
        <a class="button" href="read/" target="_blank" rel="noopener">
          Open the public pages
        </a>
      )}
      <button type="button" class="primary" onClick={() => setEditing({ base: policy, at: rules.length })}>
        Add a rule
      </button>
    </>
  );
  return (
    <Card
      title="Rules"
      note="The first rule that fits a caller decides. If none fits, a user may read all that is not private, and a stranger nothing."
      actions={add}
    >
      <Table
        label="Access rules"
        rows={rules.map((rule, at) => ({ rule, at }))}
        empty="There are no rules. For a public server, add one for the users * that may read and post, and then one with no users that may read. That one can also publish its groups on the web."
        columns={[
          { head: 'Rule', kind: 'fit', cell: ({ at }) => `${at + 1}` },
          {
            head: 'Fits',
            cell: ({ rule: { users, addresses, comment } }) => (
              <>
                {users?.map((name) => (name === '*' ? 'Anyone signed in' : name)).join(', ') ?? 'Anyone'}
                {addresses && <div>from {addresses.join(', ')}</div>}
                <div class="faint">{comment}</div>
              </>
            ),
          },
          { head: 'May', cell: ({ rule }) => <Allowed rule={rule} /> },
          { head: 'Change', kind: 'controls', cell: controls },
        ]}
      />
      {editing && (
        <RuleDialog
          rule={editing.base.rules[editing.at]}
          onClose={() => setEditing(undefined)}
          onSave={(rule) =>
            makeChange(proposalOf(editing.base, { rules: editing.base.rules.toSpliced(editing.at, 1, rule) })).finally(
              reload,
            )
          }
        />
      )}
    </Card>
  );
}

function PrivateHierarchies({ policy, reload }: Props) {
  const [base, setBase] = useState<AccessPolicy>();
  const edit = (
    <button type="button" onClick={() => setBase(policy)}>
      Edit<span class="unseen"> the private hierarchies</span>
    </button>
  );
  return (
    <Card
      title="Private hierarchies"
      note='Only a rule or an entry of sys that names one gives it. "all" does not.'
      actions={edit}
    >
      {policy.private.length > 0 ? (
        <p>
          <code>{policy.private.join(', ')}</code>
        </p>
      ) : (
        <Empty>None is private.</Empty>
      )}
      {base && (
        <FormDialog
          title="Private hierarchies"
          verb="Save"
          onSubmit={(values) => makeChange(proposalOf(base, { private: itemsOf(values.private) })).finally(reload)}
          onClose={() => setBase(undefined)}
        >
          <Field label="Hierarchies" hint="Such as corp, club.board">
            <input
              name="private"
              class="mono"
              autocomplete="off"
              autocapitalize="none"
              defaultValue={base.private.join(', ')}
            />
          </Field>
        </FormDialog>
      )}
    </Card>
  );
}

export function Rules() {
  const loaded = useGet<AccessPolicy>('/access');
  return (
    <Loaded of={loaded}>
      {(policy) => (
        <>
          <RuleList policy={policy} reload={loaded.reload} />
          <PrivateHierarchies policy={policy} reload={loaded.reload} />
        </>
      )}
    </Loaded>
  );
}
