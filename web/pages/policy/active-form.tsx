// active as a list. The server searches, pages and edits it, so its length does not matter here.

import { useState } from 'preact/hooks';
import type { ActiveEdit, Group, GroupChoice } from '../../../server/schema/groups';
import { breakable } from '../../components/breakable';
import { DialogButton } from '../../components/dialog';
import { Field, Form, Option, type Values } from '../../components/forms';
import { fetchGroupList, GroupListFields } from '../../components/group-list';
import { GroupPager, narrowSearch, SearchBox, useGroups } from '../../components/group-search';
import { makeChange, reviewChange } from '../../components/review';
import { Loaded } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { mayChange } from '../../shell/api';
import { counted, number } from '../../shell/format';
import { href, useRoute } from '../../shell/route';
import { useGroupSelection } from './group-selection';
import { policyChange } from './policy-change';

const flags: Record<string, string> = {
  y: 'open',
  n: 'no local posts',
  m: 'moderated',
  x: 'not filed',
  j: 'filed in junk',
  '=': 'alias',
};

function flagOf({ flag = 'y', target }: Values): string {
  return flag === '=' ? `=${target?.trim()}` : flag;
}

function FlagChoice({ removable }: { removable?: boolean }) {
  const [flag, setFlag] = useState('y');
  return (
    <>
      <select name="flag" aria-label="New flag" onChange={(event) => setFlag(event.currentTarget.value)}>
        {Object.entries(flags).map(([letter, words]) => (
          <option key={letter} value={letter}>
            {letter}: {words}
          </option>
        ))}
        {removable && <option value="remove">remove from active</option>}
      </select>
      {flag === '=' && (
        <input name="target" required aria-label="The group that it stands for" placeholder="other.group" />
      )}
    </>
  );
}

function Additions({ onSaved }: { onSaved(): void }) {
  const [file, setFile] = useState<File>();
  const add = (values: Values): Promise<void> => {
    const edit = { names: values.names?.split(/[\s,]+/).filter(Boolean), flag: flagOf(values), onlyNew: true };
    return makeChange(policyChange('active', edit), () => true).then(onSaved);
  };
  const load = async (values: Values): Promise<void> => {
    const list = await fetchGroupList(file, values);
    await makeChange({ ...policyChange('active', list), query: { add: !values.replace } }, () => true);
    onSaved();
  };
  return (
    <>
      <DialogButton label="Add groups" title="Add groups" verb="Review" onSubmit={add}>
        <Field label="Names" hint="With blanks, commas or line ends between.">
          <textarea name="names" rows={4} required />
        </Field>
        <FlagChoice />
      </DialogButton>
      <DialogButton label="Load a list" title="Add the groups of a list" verb="Review" onSubmit={load}>
        <GroupListFields onFile={setFile} />
        <Option
          type="checkbox"
          name="replace"
          label="Replace active with it"
          hint="Groups that it lacks are removed, and the others take its flags."
        />
      </DialogButton>
    </>
  );
}

const facts: Column<Group>[] = [
  { head: 'Group', cell: ({ name }) => <a href={href(['articles', 'group', name])}>{breakable(name)}</a> },
  { head: 'Description', wide: true, cell: (group) => <span class="faint">{group.description}</span> },
  {
    head: 'Flag',
    kind: 'fit',
    cell: ({ flag }) => (
      <>
        {flag} <small class="wide-only">{flags[flag]}</small>
      </>
    ),
  },
  { head: 'Articles', kind: 'number', cell: (group) => number(group.count) },
  { head: 'High', kind: 'number', wide: true, cell: (group) => number(group.high) },
];

export function ActiveForm() {
  const { search, patterns, flag } = useRoute().query;
  const choice = { search, patterns, flag } as GroupChoice;
  const page = useGroups(choice);
  const total = page.data?.total ?? 0;
  const selection = useGroupSelection(choice, total);
  const tick: Column<Group> = {
    head: 'Select',
    kind: 'controls',
    cell: (group) => (
      <input
        type="checkbox"
        aria-label={`Select ${group.name}`}
        checked={selection.has(group.name)}
        onChange={() => selection.toggle(group)}
      />
    ),
  };
  const propose = async (edit: ActiveEdit): Promise<void> => {
    if (await reviewChange(policyChange('active', edit))) selection.clear();
    page.reload();
  };
  return (
    <div class="card stack">
      <div class="row">
        <SearchBox name="search" label="Search names" />
        <SearchBox name="patterns" label="Patterns, such as comp,!comp.sys" />
        <select
          aria-label="Flag"
          value={flag ?? ''}
          onChange={(event) => narrowSearch({ flag: event.currentTarget.value })}
        >
          <option value="">any flag</option>
          {Object.entries(flags).map(([letter, words]) => (
            <option key={letter} value={letter}>
              {words}
            </option>
          ))}
        </select>
        {mayChange() && <Additions onSaved={page.reload} />}
      </div>
      {mayChange() && total > 0 && (
        <Form class="row" onSubmit={(values) => propose({ ...selection.groups, flag: flagOf(values) })}>
          <button type="button" class="quiet" onClick={selection.count > 0 ? selection.clear : selection.selectAll}>
            {selection.count > 0 ? 'Select none' : `Select all ${number(total)}`}
          </button>
          {selection.count > 0 && (
            <>
              <span>Change {counted(selection.count, 'group')} to</span>
              <FlagChoice removable />
              <button type="submit" class="primary">
                Review and save
              </button>
            </>
          )}
        </Form>
      )}
      <Loaded of={page}>
        {({ groups }) => (
          <>
            <Table
              label="Groups"
              rows={groups}
              columns={mayChange() ? [tick, ...facts] : facts}
              keyOf={(group) => group.name}
              empty="No group matches."
            />
            <GroupPager total={total} />
          </>
        )}
      </Loaded>
    </div>
  );
}
