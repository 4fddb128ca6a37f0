// The charsets of descriptions whose control message names none.
import { useState } from 'preact/hooks';
import type { EncodingRule, SavedRules } from '../../../server/schema/controls';
import { DialogButton, FormDialog } from '../../components/dialog';
import { Field, Option, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { ChangeButton, makeChange } from '../../components/review';
import { type Column, Table } from '../../components/table';
import { mayChange } from '../../shell/api';
import { proposalOf } from './rules-change';

function encodingOf({ groups = '', sender = '', charset = '', force }: Values): EncodingRule {
  return { groups, sender, charset: charset.trim(), force: force ? true : undefined };
}

function EncodingFields({ rule }: { rule?: EncodingRule }) {
  return (
    <>
      <Field label="Groups" hint="Patterns as in a rule, such as relcom.*.">
        <input name="groups" class="mono" required defaultValue={rule?.groups} />
      </Field>
      <Field label="Sender" hint="Addresses, with * for anything.">
        <input name="sender" class="mono" required defaultValue={rule?.sender ?? '*'} />
      </Field>
      <Field label="Charset" hint="Such as koi8-r, big5 or iso-8859-15.">
        <input name="charset" class="mono" required defaultValue={rule?.charset} />
      </Field>
      <Option type="checkbox" name="force" label="Even if the message names a charset" chosen={rule?.force} />
    </>
  );
}

export function Encodings({ list, reload }: { list: SavedRules; reload(): void }) {
  const { rules, encodings } = list;
  // A row's number means something only in the list that it was chosen from, so that list is kept with it.
  const [editing, setEditing] = useState<{ base: SavedRules; at: number }>();
  const save = async (base: SavedRules, changed: EncodingRule[]): Promise<void> =>
    makeChange(proposalOf(base, base.rules, changed)).finally(reload);
  const controls: Column<[number, EncodingRule]> = {
    head: 'Change',
    kind: 'controls',
    cell: ([at]) => (
      <>
        <button type="button" class="quiet" onClick={() => setEditing({ base: list, at })}>
          Edit<span class="unseen"> charset {at + 1}</span>
        </button>
        <ChangeButton
          label="Remove"
          of={`charset ${at + 1}`}
          look="quiet"
          proposal={{
            ...proposalOf(list, rules, encodings.toSpliced(at, 1)),
            title: 'Remove this charset?',
            danger: true,
          }}
          onEnd={reload}
        />
      </>
    ),
  };
  const add = mayChange() && (
    <DialogButton
      label="Add a charset"
      title="Add a charset, before the others"
      verb="Add"
      onSubmit={(values) => save(list, [encodingOf(values), ...encodings])}
    >
      <EncodingFields />
    </DialogButton>
  );
  return (
    <Card title="Charsets" note="For descriptions whose message names none. The first that fits decides." actions={add}>
      <Table
        label="Charsets"
        rows={[...encodings.entries()]}
        empty="There are none, so such a description is read as UTF-8, or else as windows-1252."
        columns={[
          { head: 'Groups', kind: 'code', cell: ([, rule]) => rule.groups },
          { head: 'Sender', kind: 'code', wide: true, cell: ([, rule]) => rule.sender },
          { head: 'Charset', cell: ([, rule]) => `${rule.charset}${rule.force ? ', always' : ''}` },
          ...(mayChange() ? [controls] : []),
        ]}
      />
      {editing && (
        <FormDialog
          title="Edit the charset"
          verb="Save"
          onSubmit={(values) => save(editing.base, editing.base.encodings.with(editing.at, encodingOf(values)))}
          onClose={() => setEditing(undefined)}
        >
          <EncodingFields rule={editing.base.encodings[editing.at]} />
        </FormDialog>
      )}
    </Card>
  );
}
