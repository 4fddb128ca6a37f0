// A draft in CodeMirror. It lives in a shadow root, where its styles need no exception to the content security policy.
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { EditorState, type Text } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { mayChange } from '../../shell/api';
import { type Checked, type Draft, setDraft } from './draft';
import { highlighting } from './highlighting';

const panel = { background: 'var(--sunken)', color: 'var(--ink)' };
const theme = EditorView.theme({
  '&': { height: '24rem', fontSize: 'var(--text-m)' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6' },
  '.cm-content': { caretColor: 'var(--ink)' },
  '.cm-gutters': { ...panel, color: 'var(--faint)', border: 'none' },
  '.cm-panels, .cm-tooltip, .cm-button, .cm-textfield': panel,
});

// Left to itself, Chromium types over a selection by making an inline style, which the policy forbids.
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || data === null || view.state.selection.main.empty || view.state.readOnly)
      return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type' });
    return true;
  },
});

function marksOf({ errors, warnings }: Checked, doc: Text): Diagnostic[] {
  const mark =
    (severity: Diagnostic['severity']) =>
    (one: Checked['errors'][number]): Diagnostic => {
      const line = doc.line(Math.min(one.line, doc.lines));
      const from = Math.min(line.from + one.column - 1, line.to);
      return { from, to: from + doc.sliceString(from, line.to).search(/[\s,:]|$/), severity, message: one.message };
    };
  return [...errors.map(mark('error')), ...warnings.map(mark('warning'))];
}

export function TextEditor({ draft, outline }: { draft: Draft; outline: Checked | undefined }) {
  const [host, view] = [useRef<HTMLDivElement>(null), useRef<EditorView | null>(null)];
  const latest = useRef({ draft, shown: draft.text });
  latest.current.draft = draft;

  useLayoutEffect(() => {
    const { file, text } = latest.current.draft;
    const onChange = EditorView.updateListener.of((update) => {
      if (!update.docChanged) return;
      latest.current.shown = update.state.doc.toString();
      setDraft(file, { ...latest.current.draft, text: latest.current.shown });
    });
    view.current = new EditorView({
      doc: text,
      parent: host.current?.attachShadow({ mode: 'open' }),
      extensions: [
        [lintGutter(), lineNumbers(), history(), keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap])],
        [
          theme,
          highlighting(file),
          EditorState.tabSize.of(8),
          EditorState.readOnly.of(!mayChange()),
          typeOverSelection,
          onChange,
        ],
        EditorView.contentAttributes.of({ 'aria-label': `The text of ${file}`, tabindex: '0' }),
      ],
    });
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const editor = view.current;
    if (editor && draft.text !== latest.current.shown)
      editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: draft.text } });
  }, [draft.text]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (editor && outline?.text === latest.current.shown)
      editor.dispatch(setDiagnostics(editor.state, marksOf(outline, editor.state.doc)));
  }, [outline]);

  return <div ref={host} class="editor" />;
}
