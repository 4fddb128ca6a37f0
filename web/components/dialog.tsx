import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction } from '../shell/hooks';
import { guardUnsaved } from '../shell/unsaved';
import { Form, type Values } from './forms';
import { Problem } from './states';

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

function hasTypedText(dialog: HTMLDialogElement | null): boolean {
  const inputs = dialog?.querySelectorAll<HTMLInputElement | HTMLTextAreaElement>('textarea, input:not([type=file])');
  return [...(inputs ?? [])].some(
    ({ type, value, defaultValue }) => !/checkbox|radio/.test(type) && value !== defaultValue,
  );
}

function DiscardQuestion({ onKeep, onDiscard }: { onKeep(): void; onDiscard(): void }) {
  return (
    <Dialog title="Discard what you typed?" onClose={onKeep}>
      <div class="row right">
        <button type="button" onClick={onKeep}>
          Keep editing
        </button>
        <button type="button" class="primary danger" onClick={onDiscard}>
          Discard
        </button>
      </div>
    </Dialog>
  );
}

/** Open for as long as it is drawn. If text was typed into it, Esc asks before it closes. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  const [asking, setAsking] = useState(false);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    const endGuard = guardUnsaved(() => hasTypedText(dialog.current));
    return () => {
      endGuard();
      queueMicrotask(() => opener?.focus());
    };
  }, [dialog]);
  // The key itself is caught, since a browser lets a page refuse only every other cancel event.
  const dismiss = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
    if (hasTypedText(dialog.current)) setAsking(true);
    else onClose();
  };
  return (
    <dialog
      ref={dialog}
      class={wide ? 'wide' : undefined}
      aria-labelledby={id}
      onKeyDown={(event) => event.key === 'Escape' && !event.isComposing && dismiss(event)}
      onCancel={(event) => event.target === event.currentTarget && dismiss(event)}
      onClose={onClose}
    >
      <div class="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
      {asking && <DiscardQuestion onKeep={() => setAsking(false)} onDiscard={onClose} />}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  /** On the button that does it. */
  verb: string;
  danger?: boolean;
  disabled?: boolean;
  onInput?(values: Values): void;
  onSubmit(values: Values): Promise<unknown>;
}

/** Closes once the work is done, and shows the cause if it fails. */
export function FormDialog({ verb, danger, disabled, onInput, onSubmit, children, ...dialog }: FormDialogProps) {
  const action = useAction();
  return (
    <Dialog {...dialog}>
      <Form
        class="stack"
        onInput={onInput}
        onSubmit={(values) => action.run(() => onSubmit(values).then(dialog.onClose))}
      >
        {children}
        <Problem error={action.error} />
        <div class="row right">
          <button type="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button type="submit" class={danger ? 'primary danger' : 'primary'} disabled={action.busy || disabled}>
            {verb}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}

/** A button that opens a FormDialog. `of` says which row it is for, to those who cannot see that. */
export function DialogButton({
  label,
  of,
  look,
  ...dialog
}: Omit<FormDialogProps, 'onClose'> & { label: string; of?: string; look?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={`${look ?? ''} ${dialog.danger ? 'danger' : ''}`} onClick={() => setOpen(true)}>
        {label}
        {of && <span class="unseen"> {of}</span>}
      </button>
      {open && <FormDialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}
