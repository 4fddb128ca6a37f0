import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { ControlRule, EncodingRule, SavedRules, TranslatedRules } from '../../../server/schema/controls';
import { controlActions, controlVerbs } from '../../../server/schema/names';
import { DialogButton, FormDialog } from '../../components/dialog';
import { Field, FilePicker, Option, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { ChangeButton, makeChange } from '../../components/review';
import { Loaded, Notice, Problem, Tag } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { mayChange, send } from '../../shell/api';
import { counted, sentence } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { Encodings } from './encodings';
import { proposalOf } from './rules-change';

const tones = { apply: 'good', ask: 'warn', ignore: 'plain' } as const;
const NEW_RULE: ControlRule = { verbs: [...controlVerbs], groups: '', sender: '*', action: 'ask' };

function ruleOf({ groups = '', sender = '', key, action, ...verbs }: Values): ControlRule {
  const chosen = controlVerbs.filter((verb) => verbs[verb]);
  if (chosen.length === 0) throw new Error('choose at least one kind of message');
  return { verbs: chosen, groups, sender, key: key?.trim() || undefined, action: action as ControlRule['action'] };
}

function RuleFields({ rule }: { rule: ControlRule }) {
  return (
    <>
      <Field label="Groups" hint="Patterns as in sys, such as de,!de.alt.">
        <input name="groups" class="mono" required defaultValue={rule.groups} />
      </Field>
      <Field label="Sender" hint="Addresses, with * for anything. Anyone can forge one.">
        <input name="sender" class="mono" required defaultValue={rule.sender} />
      </Field>
      <Field label="Key" hint="The user ID or fingerprint that must have signed. Empty for none.">
        <input name="key" class="mono" defaultValue={rule.key} />
      </Field>
      <fieldset class="row">
        <legend>Messages</legend>
        {controlVerbs.map((verb) => (
          <Option key={verb} type="checkbox" name={verb} label={verb} chosen={rule.verbs.includes(verb)} />
        ))}
      </fieldset>
      <fieldset class="row">
        <legend>Action</legend>
        {controlActions.map((action) => (
          <Option
            key={action}
            type="radio"
            name="action"
            value={action}
            label={action}
            chosen={rule.action === action}
          />
        ))}
      </fieldset>
    </>
  );
}

type Save = (rules: ControlRule[], encodings?: EncodingRule[]) => Promise<void>;

function Import({ list: { rules, encodings }, save }: { list: SavedRules; save: Save }) {
  const action = useAction();
  const [found, setFound] = useState<TranslatedRules>();
  const read = async (body?: File): Promise<void> =>
    setFound(await send<TranslatedRules>('POST', '/controls/rules/translate', { body }));
  return (
    <>
      <FilePicker label="Import control.ctl or controlperm" onFiles={([file]) => action.run(() => read(file))} />
      <Problem error={action.error} />
      {found && (
        <FormDialog
          title="Import these rules?"
          verb="Import"
          onClose={() => setFound(undefined)}
          onSubmit={({ replace }) =>
            save([...(replace ? [] : rules), ...found.rules], [...(replace ? [] : encodings), ...found.encodings])
          }
        >
          <p>
            The file comes to {counted(found.rules.length, 'rule')}
            {found.encodings.length > 0 && ` and ${counted(found.encodings.length, 'charset')}`}, which go after your
            own.
          </p>
          {found.notes.map((note) => (
            <Notice key={note}>{sentence(note)}</Notice>
          ))}
          {rules.length + encodings.length > 0 && (
            <Option type="checkbox" name="replace" label="Remove the present rules" />
          )}
        </FormDialog>
      )}
    </>
  );
}

function RuleTable({ list, save, reload }: { list: SavedRules; save: Save; reload(): void }) {
  const { rules } = list;
  const action = useAction();
  // A row's number means something only in the list that it was chosen from, so that list is kept with it.
  const [editing, setEditing] = useState<{ base: SavedRules; at: number }>();
  const controls: Column<number> = {
    head: 'Change',
    kind: 'controls',
    cell: (at) => (
      <>
        <button
          type="button"
          class="quiet"
          disabled={at === 0 || action.busy}
          onClick={() => action.run(() => save(rules.toSpliced(at - 1, 2, ...rules.slice(at - 1, at + 1).reverse())))}
        >
          Up<span class="unseen"> rule {at + 1}</span>
        </button>
        <button type="button" class="quiet" onClick={() => setEditing({ base: list, at })}>
          Edit<span class="unseen"> rule {at + 1}</span>
        </button>
        <ChangeButton
          label="Remove"
          of={`rule ${at + 1}`}
          look="quiet"
          proposal={{
            ...proposalOf(list, rules.toSpliced(at, 1)),
            title: `Remove rule ${at + 1}?`,
            intro: <p>What it covers goes to the next rule that fits, or to the inbox.</p>,
            danger: true,
          }}
          onEnd={reload}
        />
      </>
    ),
  };
  const of = (show: (rule: ControlRule) => ComponentChildren) => (at: number) => show(rules[at] ?? NEW_RULE);
  return (
    <>
      <Problem error={action.error} />
      <Table
        label="Rules"
        rows={[...rules.keys()]}
        empty="There are no rules, so every request waits in the inbox."
        columns={[
          { head: 'Rule', kind: 'fit', wide: true, cell: (at) => <span class="faint">{at + 1}</span> },
          { head: 'Groups', kind: 'code', cell: of((rule) => rule.groups) },
          {
            head: 'Messages',
            wide: true,
            cell: of((rule) => (rule.verbs.length === 3 ? 'all' : rule.verbs.join(', '))),
          },
          { head: 'Sender', kind: 'code', wide: true, cell: of((rule) => rule.sender) },
          { head: 'Key', kind: 'code', wide: true, cell: of((rule) => rule.key) },
          { head: 'Action', kind: 'fit', cell: of((rule) => <Tag tone={tones[rule.action]}>{rule.action}</Tag>) },
          ...(mayChange() ? [controls] : []),
        ]}
      />
      {editing && (
        <FormDialog
          title={`Edit rule ${editing.at + 1}`}
          verb="Save"
          onSubmit={async (values) =>
            makeChange(proposalOf(editing.base, editing.base.rules.with(editing.at, ruleOf(values)))).finally(reload)
          }
          onClose={() => setEditing(undefined)}
        >
          <RuleFields rule={editing.base.rules[editing.at] ?? NEW_RULE} />
        </FormDialog>
      )}
    </>
  );
}

export function Rules() {
  const list = useGet<SavedRules>('/controls/rules');
  const rules = list.data?.rules ?? [];
  const save: Save = async (changed, encodings) =>
    list.data && makeChange(proposalOf(list.data, changed, encodings)).finally(list.reload);
  const actions = mayChange() && list.data && (
    <>
      <Import list={list.data} save={save} />
      <DialogButton
        label="Add a rule"
        title="Add a rule, before the others"
        verb="Add"
        onSubmit={async (values) => save([ruleOf(values), ...rules])}
      >
        <RuleFields rule={NEW_RULE} />
      </DialogButton>
    </>
  );
  return (
    <>
      <Card title="Rules" note="For each group, the first that fits decides. With none, it asks." actions={actions}>
        <Loaded of={list}>{(data) => <RuleTable list={data} save={save} reload={list.reload} />}</Loaded>
      </Card>
      {list.data && <Encodings list={list.data} reload={list.reload} />}
    </>
  );
}
