import { type ComponentChildren, cloneElement, type VNode } from 'preact';
import { useCallback, useContext, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type Control, complaintAbout, type FormErrors, FormErrorsContext, labelledControls } from './field-errors';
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
  const form = useRef<HTMLFormElement>(null);
  const [messages, setMessages] = useState<FormErrors['messages']>({});
  const setMessage = useCallback<FormErrors['setMessage']>(
    (name, message) => setMessages((all) => (all[name] === message ? all : { ...all, [name]: message })),
    [],
  );
  const isSound = (): boolean => {
    const faulty = labelledControls(form.current).filter((control) => !control.checkValidity());
    setMessages(Object.fromEntries(faulty.map((control) => [control.name, complaintAbout(control)])));
    faulty[0]?.focus();
    return faulty.length === 0 && Boolean(form.current?.reportValidity());
  };
  return (
    <form
      ref={form}
      class={layout}
      noValidate
      onInput={(event) => {
        setMessage((event.target as Control).name, undefined);
        onInput?.(valuesOf(event.currentTarget));
      }}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (isSound()) onSubmit(valuesOf(event.currentTarget, event.submitter), event.currentTarget);
      }}
    >
      <FormErrorsContext.Provider value={{ messages, setMessage, form }}>{children}</FormErrorsContext.Provider>
    </form>
  );
}

interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  grow?: boolean;
  /** For a form that checks its text as it is typed. */
  problem?: string;
  children: VNode<{ name?: string }>;
}

/** Labels its one child, which is an input. Give that the name which the API has for it, so that errors find it. */
export function Field({ label, hint, grow, problem, children }: FieldProps) {
  const id = useId();
  const error = useContext(FormErrorsContext)?.messages[children.props.name ?? ''] ?? problem;
  const notes = [error && `${id}-error`, hint && `${id}-hint`].filter(Boolean).join(' ');
  return (
    <div class={grow ? 'field grow' : 'field'}>
      <label for={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': notes || undefined, 'aria-invalid': error ? true : undefined })}
      {error && (
        <p id={`${id}-error`} class="field-error" role="alert">
          {error}
        </p>
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** The file counts as chosen only while this field shows it. */
export function FileField({
  initial,
  onFile,
  ...field
}: Omit<FieldProps, 'children'> & { initial?: File; onFile(file?: File): void }) {
  const input = useRef<HTMLInputElement>(null);
  const [file, setFile] = useState(initial);
  useLayoutEffect(() => {
    const chosen = new DataTransfer();
    if (file) chosen.items.add(file);
    if (input.current) input.current.files = chosen.files;
  }, [file]);
  useLayoutEffect(() => {
    onFile(file);
    return () => onFile(undefined);
  }, [file, onFile]);
  return (
    <div class="stack tight">
      <Field {...field}>
        <input ref={input} type="file" onChange={(event) => setFile(event.currentTarget.files?.[0])} />
      </Field>
      {file && (
        <div class="row">
          <button type="button" onClick={() => setFile(undefined)}>
            Clear the file
          </button>
        </div>
      )}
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
