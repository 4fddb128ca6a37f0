// Puts each complaint about a form beside the field that it is about, whether the browser or the server made it.
import { createContext } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import type { FieldError } from '../shell/api';
import { sentence } from '../shell/format';

export type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

export interface FormErrors {
  /** By the name of the input. */
  messages: Record<string, string | undefined>;
  setMessage(name: string, message: string | undefined): void;
  form: { current: HTMLFormElement | null };
}

export const FormErrorsContext = createContext<FormErrors | undefined>(undefined);

/** The inputs that have a Field, which has room for a message. */
export function labelledControls(form: HTMLFormElement | null): Control[] {
  return [...(form?.querySelectorAll<Control>('.field [name]') ?? [])].filter((control) => control.form === form);
}

/** An input whose pattern is for more than digits says in its title what the pattern means. */
export function complaintAbout({ type, validity, title, validationMessage }: Control): string {
  if (validity.badInput) return type === 'date' ? 'There is no such date.' : 'This is not a number.';
  if (validity.valueMissing) return 'This must be filled in.';
  return validity.patternMismatch ? title || 'Use a whole number.' : validationMessage;
}

/** `rules.2.groups` is the input named `rules.groups`, or else the one named `groups`. */
function controlFor(form: HTMLFormElement | null, field: string): Control | undefined {
  const parts = field.split('.').filter((part) => !/^\d+$/.test(part));
  const controls = labelledControls(form);
  return parts.flatMap((_, i) => controls.filter(({ name }) => name === parts.slice(i).join('.')))[0];
}

/** The API's name for a field, such as maxBytes, is not the one on the form. */
function withoutName(message: string, field: string): string {
  const name = field.split('.').at(-1) ?? '';
  const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const named = [name, flag].some((word) => message.startsWith(`${word} `));
  return named ? message.replace(/^\S+/, 'this').replace(/^this is ".*?": /, '') : message;
}

/** Shows the error beside its field, if the surrounding form has that field. Returns whether it does. */
export function useErrorBesideField(
  error: Error | undefined,
  field = (error as FieldError | undefined)?.field,
): boolean {
  const { form, setMessage } = useContext(FormErrorsContext) ?? {};
  const [placed, setPlaced] = useState<Error>();
  useLayoutEffect(() => {
    if (!(error && field && form && setMessage)) return undefined;
    const control = controlFor(form.current, field);
    if (!control) return undefined;
    setMessage(control.name, sentence(withoutName(error.message, field)));
    setPlaced(error);
    if (document.activeElement?.matches('input, textarea')) control.scrollIntoView({ block: 'nearest' });
    else control.focus();
    return () => setMessage(control.name, undefined);
  }, [error, field, form, setMessage]);
  return error !== undefined && placed === error;
}
