// Loading, failed and empty; and short notices.
import type { ComponentChildren } from 'preact';
import { sentence } from '../shell/format';
import type { Load } from '../shell/hooks';
import { useErrorBesideField } from './field-errors';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

export function Tag({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`tag ${tone}`}>{children}</span>;
}

export function Notice({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }) {
  return <div class={`notice ${tone}`}>{children}</div>;
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

/** Within a Form, an error about one of its fields is shown there instead. `field` overrules the error's. */
export function Problem({ error, field, retry }: { error: Error | undefined; field?: string; retry?: () => void }) {
  if (useErrorBesideField(error, field) || !error) return null;
  return (
    <div class="notice bad row apart" role="alert">
      <span class="grow">{sentence(error.message)}</span>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** What was last loaded stays in view beneath a later failure. */
export function Loaded<T>({ of, children }: { of: Load<T>; children: (data: T) => ComponentChildren }) {
  return (
    <>
      <Problem error={of.error} retry={of.reload} />
      {of.data !== undefined && children(of.data)}
      {of.data === undefined && !of.error && (
        <p class="empty loading" role="status">
          Loading…
        </p>
      )}
    </>
  );
}

/** Without a total, it only shows that something is happening. */
export function Progress({ label, done, total }: { label: string; done?: number; total?: number }) {
  return (
    <div class="stack tight">
      <span class="faint">{label}</span>
      {total ? (
        <progress aria-label={label} key="known" value={done} max={total} />
      ) : (
        <progress aria-label={label} key="unknown" />
      )}
    </div>
  );
}
