import { type ComponentChildren, cloneElement, type VNode } from 'preact';
import { useId } from 'preact/hooks';
import { toast } from './toast';

export type Values = Record<string, string | undefined>;

/** Undefined for a field that was left empty. */
export function optionalNumber(text: string | undefined): number | undefined {
  return text ? Number(text) : undefined;
}

interface FormProps {
  onSubmit(values: Values, form: HTMLFormElement): void;
  onInput?(values: Values): void;
  class?: string;
  children: ComponentChildren;
}

function valuesOf(form: HTMLFormElement, pressed?: HTMLElement | null): Values {
  return Object.fromEntries([...new FormData(form, pressed)].map(([name, value]) => [name, `${value}`]));
}

export function Form({ onSubmit, onInput, class: layout, children }: FormProps) {
  return (
    <form
      class={layout}
      onInput={(event) => onInput?.(valuesOf(event.currentTarget))}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit(valuesOf(event.currentTarget, event.submitter), event.currentTarget);
      }}
    >
      {children}
    </form>
  );
}

/** Labels its one child, which is an input. */
export function Field({
  label,
  hint,
  grow,
  children,
}: {
  label: string;
  hint?: ComponentChildren;
  grow?: boolean;
  children: VNode;
}) {
  const id = useId();
  return (
    <div class={grow ? 'field grow' : 'field'}>
      <label for={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface OptionProps {
  type: 'radio' | 'checkbox';
  name: string;
  value?: string;
  label: string;
  hint?: string;
  chosen?: boolean;
}

export function Option({ label, hint, chosen, ...input }: OptionProps) {
  return (
    <label class="choice">
      <input {...input} defaultChecked={chosen} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export function FilePicker({
  label,
  multiple,
  onFiles,
}: {
  label: string;
  multiple?: boolean;
  onFiles(files: File[]): void;
}) {
  return (
    <label class="button picker">
      {label}
      <input
        type="file"
        class="unseen"
        multiple={multiple}
        onChange={({ currentTarget: input }) => {
          onFiles([...(input.files ?? [])]);
          input.value = '';
        }}
      />
    </label>
  );
}

/** Browsers allow the clipboard only over TLS or on localhost. */
export function Copyable({ label, text }: { label: string; text: string }) {
  const copy = async (): Promise<void> => navigator.clipboard.writeText(text);
  return (
    <div class="stack tight">
      <div class="row apart">
        <h3>{label}</h3>
        <button
          type="button"
          class="quiet"
          onClick={() =>
            copy().then(
              () => toast('Copied.'),
              () => toast('The browser does not allow copying here; select the text instead.'),
            )
          }
        >
          Copy<span class="unseen"> {label}</span>
        </button>
      </div>
      <pre>{text}</pre>
    </div>
  );
}
