// sys or explist as a list of entries. An edit replaces only the lines of its own entry.
import { useState } from 'preact/hooks';
import type { Diagnostic } from '../../../server/schema/policy';
import { Diagnostics } from '../../components/diagnostics';
import { FormDialog } from '../../components/dialog';
import { Field, type Values } from '../../components/forms';
import { type Column, Table } from '../../components/table';
import { FieldError, mayChange } from '../../shell/api';
import { sentence } from '../../shell/format';
import { type Checked, type Draft, setDraft, useOutline } from './draft';
import { type EntryKind, entryKinds, faultsOf } from './entry-kinds';
import { linesAt, replaceLines } from './file-text';

type Entry = Checked['entries'][number];

function EntryDialog({
  kind,
  draft,
  entry,
  others,
  onClose,
}: {
  kind: EntryKind;
  draft: Draft;
  entry: Entry;
  others: Entry[];
  onClose(): void;
}) {
  const fresh = entry.lastLine < entry.line;
  const [fields, setFields] = useState<string[]>();
  const fieldsOf = (values: Values): string[] =>
    kind.fields.map(({ label, cleared = '' }, i) => values[label]?.trim() || (entry.fields[i] ? cleared : ''));
  const textOf = (given: string[]): string =>
    replaceLines(draft.text, entry.line, entry.lastLine, [kind.lineOf(given)]);
  const typed = fields && textOf(fields);
  const { data } = useOutline({ ...draft, text: typed ?? draft.text });
  const own = (list: Diagnostic[] = []): Diagnostic[] =>
    data?.text === typed ? list.filter((one) => one.line === entry.line) : [];
  const faults = faultsOf(kind, fields ?? [], own(data?.errors)).map((fault) => fault && sentence(fault));
  const submit = async (values: Values): Promise<void> => {
    const name = values.Name?.trim().toLowerCase();
    const twin = others.find(({ fields }) => fields[0]?.toLowerCase() === name);
    if (twin && name !== entry.fields[0]?.toLowerCase())
      throw new FieldError(`line ${twin.line} is already the entry of that site; edit it there`, 'Name');
    if (fresh || typed !== undefined) setDraft(draft.file, { ...draft, text: textOf(fieldsOf(values)) });
  };
  return (
    <FormDialog
      title={fresh ? `Add a ${kind.noun}` : `Edit line ${entry.line}`}
      verb={fresh ? 'Add' : 'Change'}
      disabled={faults.some(Boolean)}
      onInput={(values) => setFields(fieldsOf(values))}
      onSubmit={submit}
      onClose={onClose}
    >
      {kind.fields.map(
        ({ label, hint, required, listed }, i) =>
          (listed !== 'never' || entry.fields[i]) && (
            <Field key={label} label={label} hint={hint} problem={faults[i]}>
              <input
                name={label}
                class="mono"
                required={required}
                defaultValue={entry.fields[i]}
                autocomplete="off"
                autocapitalize="none"
                spellcheck={false}
              />
            </Field>
          ),
      )}
      <Diagnostics errors={[]} warnings={own(data?.warnings)} />
    </FormDialog>
  );
}

export function EntryForm({ file, draft, outline }: { file: 'sys' | 'explist'; draft: Draft; outline: Checked }) {
  const kind = entryKinds[file];
  const { entries, text } = outline;
  const [editing, setEditing] = useState<Entry>();
  const stale = text !== draft.text;
  const change = (edited: string): void => setDraft(file, { ...draft, text: edited });
  const without = (entry: Entry): string => replaceLines(text, entry.line, entry.lastLine, []);
  const moveUp = (entry: Entry): void => {
    const to = entries[entries.indexOf(entry) - 1]?.line ?? entry.line;
    change(replaceLines(without(entry), to, to - 1, linesAt(text, entry.line, entry.lastLine)));
  };
  const add = (): void => {
    const catchAll = kind.ordered ? entries.find((entry) => entry.fields[0] === 'all') : undefined;
    const line = catchAll?.line ?? (text === '' ? 1 : text.replace(/\n$/, '').split('\n').length + 1);
    setEditing({ line, lastLine: line - 1, fields: kind.fields.map((field) => field.fresh) });
  };
  const control = (label: string, entry: Entry, act: () => void, off = false) => (
    <button type="button" class={label === 'Remove' ? 'quiet danger' : 'quiet'} disabled={stale || off} onClick={act}>
      {label}
      <span class="unseen"> {entry.fields[0]}</span>
    </button>
  );
  const controls: Column<Entry> = {
    head: 'Change',
    kind: 'controls',
    cell: (entry) => (
      <>
        {kind.ordered && control('Up', entry, () => moveUp(entry), entry === entries[0])}
        {control('Edit', entry, () => setEditing(entry))}
        {control('Remove', entry, () => change(without(entry)))}
      </>
    ),
  };
  const fields = kind.fields.flatMap(({ label, listed }, i): Column<Entry>[] =>
    listed === 'never'
      ? []
      : [{ head: label, kind: 'code', wide: listed === 'wide', cell: (entry) => entry.fields[i] }],
  );
  return (
    <>
      <Table
        label={`The entries of ${file}`}
        rows={entries}
        empty={kind.empty}
        columns={[
          { head: 'Line', kind: 'fit', wide: true, cell: (entry) => <span class="faint">{entry.line}</span> },
          ...fields,
          ...(mayChange() ? [controls] : []),
        ]}
      />
      {mayChange() && (
        <div class="row">
          <button type="button" disabled={stale} onClick={add}>
            Add a {kind.noun}
          </button>
        </div>
      )}
      {editing && (
        <EntryDialog kind={kind} draft={draft} entry={editing} others={entries} onClose={() => setEditing(undefined)} />
      )}
    </>
  );
}
