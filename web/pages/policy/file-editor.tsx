// One policy file, as a form or as text. Both edit the same draft.

import type { PolicyFile } from '../../../server/schema/policy';
import { Diagnostics } from '../../components/diagnostics';
import { DialogButton } from '../../components/dialog';
import { FilePicker } from '../../components/forms';
import { reviewChange } from '../../components/review';
import { Loaded, Problem } from '../../components/states';
import { mayChange } from '../../shell/api';
import { useAction, useLoad } from '../../shell/hooks';
import { type Checked, type Draft, isChanged, reloadDraft, setDraft, useDraft, useOutline } from './draft';
import { EntryForm } from './entry-form';
import { decodeFile, encodeFile } from './file-text';
import { policyChange } from './policy-change';

function LazyText({ draft, outline }: { draft: Draft; outline: Checked | undefined }) {
  const code = useLoad(() => import('./text-editor'), '');
  return <Loaded of={code}>{({ TextEditor }) => <TextEditor draft={draft} outline={outline} />}</Loaded>;
}

function DraftEditor({ draft, asText }: { draft: Draft; asText: boolean }) {
  const { file, text, encoding, tag } = draft;
  const outline = useOutline(draft);
  const action = useAction();
  const review = async (): Promise<unknown> =>
    (await reviewChange({ ...policyChange(file, encodeFile(text, encoding)), basedOn: [tag] })) && reloadDraft(file);
  const unsound = outline.data?.text === text && outline.data.errors.length > 0;
  const open = async ([chosen]: File[]): Promise<void> =>
    chosen && setDraft(file, { ...draft, ...decodeFile(await chosen.arrayBuffer()) });
  return (
    <div class="card stack">
      {asText || (file !== 'sys' && file !== 'explist') ? (
        <>
          <LazyText draft={draft} outline={outline.data} />
          <Problem error={outline.error} retry={outline.reload} />
        </>
      ) : (
        <Loaded of={outline}>{(checked) => <EntryForm file={file} draft={draft} outline={checked} />}</Loaded>
      )}
      {outline.data && <Diagnostics {...outline.data} />}
      {mayChange() && (
        <div class="row">
          <button
            type="button"
            class="primary"
            disabled={!isChanged(draft) || unsound}
            onClick={() => action.run(review)}
          >
            Review and save
          </button>
          {isChanged(draft) && (
            <DialogButton
              label="Discard changes"
              title={`Discard your changes to ${file}?`}
              verb="Discard"
              danger
              onSubmit={() => reloadDraft(file)}
            >
              <p>The saved file is shown again.</p>
            </DialogButton>
          )}
          {asText && <FilePicker label="Open a file" onFiles={open} />}
        </div>
      )}
      <Problem error={action.error} />
    </div>
  );
}

export function FileEditor({ file, asText }: { file: PolicyFile; asText: boolean }) {
  return <Loaded of={useDraft(file)}>{(draft) => <DraftEditor draft={draft} asText={asText} />}</Loaded>;
}
