import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction } from '../shell/hooks';
import { Form, type Values } from './forms';
import { Problem } from './states';

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

/** Open for as long as it is drawn. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => queueMicrotask(() => opener?.focus());
  }, [dialog]);
  return (
    <dialog ref={dialog} class={wide ? 'wide' : undefined} aria-labelledby={id} onClose={onClose}>
      <div class="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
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

/** A button that opens a FormDialog. */
export function DialogButton({
  label,
  look,
  ...dialog
}: Omit<FormDialogProps, 'onClose'> & { label: string; look?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={`${look ?? ''} ${dialog.danger ? 'danger' : ''}`} onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && <FormDialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}
