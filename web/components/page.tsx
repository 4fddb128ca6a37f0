// The building blocks of a page.

import { type ComponentChildren, Fragment } from 'preact';
import { useEffect } from 'preact/hooks';
import { breakable } from './breakable';

interface Titled {
  title: string;
  note?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Page({ title, note, actions, children }: Titled) {
  useEffect(() => {
    document.title = `${title} · Tidings`;
  }, [title]);
  return (
    <div class="stack">
      <div class="row apart">
        <div class="grow">
          <h1>{title}</h1>
          {note && <p class="faint">{note}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, note, actions, children }: Titled) {
  return (
    <section class="card stack">
      <div class="row apart">
        <div class="grow">
          <h2>{title}</h2>
          {note && <p class="faint">{note}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export interface Choice {
  label: string;
  href: string;
  current: boolean;
}

/** Tabs divide a page; a switch changes one view. */
export function Links({ kind, label, choices }: { kind: 'tabs' | 'switch'; label: string; choices: Choice[] }) {
  return (
    <nav class={kind} aria-label={label}>
      {choices.map((choice) => (
        <a key={choice.label} href={choice.href} aria-current={choice.current ? 'page' : undefined}>
          {choice.label}
        </a>
      ))}
    </nav>
  );
}

export function Stats({ items }: { items: [label: string, value: string, note?: string][] }) {
  return (
    <dl class="stats">
      {items.map(([label, value, note]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            <strong>{value}</strong>
            {note && <small>{note}</small>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Items without a value are left out. */
export function DetailList({ items }: { items: [label: string, value: ComponentChildren][] }) {
  return (
    <dl class="facts">
      {items.map(
        ([label, value]) =>
          value && (
            <Fragment key={label}>
              <dt>{label}</dt>
              <dd>{typeof value === 'string' ? breakable(value) : value}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}
