// Whose NoCeM notices are obeyed.
import { useState } from 'preact/hooks';
import type { NocemEdit, NocemIssuer, NocemSetup, TranslatedIssuers } from '../../../server/schema/nocem';
import { DialogButton, FormDialog } from '../../components/dialog';
import { Field, FilePicker, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { ChangeButton, makeChange, type Proposal } from '../../components/review';
import { Loaded, Notice, Problem } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { mayChange, send } from '../../shell/api';
import { counted, sentence } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';
import { Notices } from './nocem-notices';

type Save = (base: NocemSetup, edit: Partial<NocemEdit>) => Promise<void>;

const wordsIn = (list = ''): string[] => list.split(/[\s,]+/).filter(Boolean);

function proposalOf({ issuers, edition }: NocemSetup, edit: Partial<NocemEdit>): Proposal {
  return {
    title: 'Review the changes to the issuers',
    method: 'PUT',
    route: '/controls/nocem',
    body: { issuers, ...edit },
    basedOn: [`${edition}`],
  };
}

function issuerOf({ issuer = '', types, key }: Values): NocemIssuer {
  return { issuer: issuer.trim(), types: wordsIn(types), key: key?.trim() || undefined };
}

function IssuerFields({ entry }: { entry?: NocemIssuer }) {
  return (
    <>
      <Field label="Issuer" hint="The address in the Issuer line of its notices.">
        <input name="issuer" class="mono" required defaultValue={entry?.issuer} />
      </Field>
      <Field label="Types" hint="The types of notice to obey, with commas between, or * for all.">
        <input name="types" class="mono" required defaultValue={entry?.types.join(', ') ?? 'spam'} />
      </Field>
      <Field label="Key" hint="The user ID or fingerprint that must have signed. Empty for the issuer's address.">
        <input name="key" class="mono" defaultValue={entry?.key} />
      </Field>
    </>
  );
}

function Import({ setup, save }: { setup: NocemSetup; save: Save }) {
  const action = useAction();
  const [found, setFound] = useState<TranslatedIssuers>();
  const read = async (body?: File): Promise<void> =>
    setFound(await send<TranslatedIssuers>('POST', '/controls/nocem/translate', { body }));
  const added = found?.issuers.filter(
    ({ issuer }) => !setup.issuers.some((one) => one.issuer.toLowerCase() === issuer),
  );
  return (
    <>
      <FilePicker label="Import nocem.ctl" onFiles={([file]) => action.run(() => read(file))} />
      <Problem error={action.error} />
      {found && added && (
        <FormDialog
          title="Import these issuers?"
          verb="Import"
          onClose={() => setFound(undefined)}
          onSubmit={() => save(setup, { issuers: [...setup.issuers, ...added] })}
        >
          <p>
            The file has {counted(added.length, 'new issuer')}
            {added.length > 0 && `: ${added.map(({ issuer }) => issuer).join(', ')}`}.
          </p>
          {found.notes.map((note) => (
            <Notice key={note}>{sentence(note)}</Notice>
          ))}
        </FormDialog>
      )}
    </>
  );
}

function IssuerTable({ setup, save, reload }: { setup: NocemSetup; save: Save; reload(): void }) {
  // A row means something only in the list that it was chosen from, so that list is kept with it.
  const [editing, setEditing] = useState<{ base: NocemSetup; entry: NocemIssuer }>();
  const controls: Column<NocemIssuer> = {
    head: 'Change',
    kind: 'controls',
    cell: (entry) => (
      <>
        <button type="button" class="quiet" onClick={() => setEditing({ base: setup, entry })}>
          Edit<span class="unseen"> {entry.issuer}</span>
        </button>
        <ChangeButton
          label="Remove"
          of={entry.issuer}
          look="quiet"
          proposal={{
            ...proposalOf(setup, { issuers: setup.issuers.filter((one) => one !== entry) }),
            title: `Remove ${entry.issuer}?`,
            intro: <p>Its notices will be ignored. What it has removed does not come back.</p>,
            danger: true,
          }}
          onEnd={reload}
        />
      </>
    ),
  };
  return (
    <>
      {setup.problems.map((problem) => (
        <Notice key={problem} tone="warn">
          {sentence(problem)}
        </Notice>
      ))}
      <Table
        label="NoCeM issuers"
        rows={setup.issuers}
        keyOf={(entry) => entry.issuer}
        empty="There are no issuers, so no notice is read."
        columns={[
          { head: 'Issuer', kind: 'code', cell: (entry) => entry.issuer },
          { head: 'Types', cell: (entry) => entry.types.join(', ') },
          { head: 'Key', kind: 'code', wide: true, cell: (entry) => entry.key ?? entry.issuer },
          ...(mayChange() ? [controls] : []),
        ]}
      />
      {editing && (
        <FormDialog
          title="Edit the issuer"
          verb="Save"
          onSubmit={async (values) =>
            save(editing.base, {
              issuers: editing.base.issuers.map((one) => (one === editing.entry ? issuerOf(values) : one)),
            })
          }
          onClose={() => setEditing(undefined)}
        >
          <IssuerFields entry={editing.entry} />
        </FormDialog>
      )}
    </>
  );
}

export function Nocem() {
  const loaded = useGet<NocemSetup>('/controls/nocem');
  const setup = loaded.data;
  const save: Save = (base, edit) => makeChange(proposalOf(base, edit)).finally(loaded.reload);
  const actions = mayChange() && setup && (
    <>
      <Import setup={setup} save={save} />
      <DialogButton
        label="Choose groups"
        title="Where notices are looked for"
        verb="Save"
        onSubmit={({ groups }) => save(setup, { groups: wordsIn(groups) })}
      >
        <Field label="Groups" hint="Names, with commas between.">
          <input name="groups" class="mono" required defaultValue={setup.groups.join(', ')} />
        </Field>
      </DialogButton>
      <DialogButton
        label="Add an issuer"
        title="Trust an issuer to remove articles"
        verb="Add"
        onSubmit={(values) => save(setup, { issuers: [...setup.issuers, issuerOf(values)] })}
      >
        <IssuerFields />
      </DialogButton>
    </>
  );
  const note = setup && `Their signed notices in ${setup.groups.join(' and ')} remove the articles that they name.`;
  return (
    <>
      <Card title="Issuers" note={note} actions={actions}>
        <Loaded of={loaded}>{(data) => <IssuerTable setup={data} save={save} reload={loaded.reload} />}</Loaded>
      </Card>
      <Notices />
    </>
  );
}
