// What surrounds every page: the sections, the search for a Message-ID, and the way out.
import type { ComponentChildren } from 'preact';
import { useRef } from 'preact/hooks';
import { Form } from '../components/forms';
import { Toast, toast } from '../components/toast';
import { send, session } from './api';
import { sentence } from './format';
import { useWindowEvent } from './hooks';
import mark from './mark.svg';
import { go, href } from './route';
import { dark, toggleTheme } from './theme';

const sections = [
  'Overview',
  'Batches',
  'Policy',
  'Feeds',
  'Articles',
  'Filters',
  'Controls',
  'Expire',
  'Timings',
  'Settings',
];

function trace(id: string): void {
  if (id.trim()) go(href(['articles', 'id', id.trim().replace(/^(Message-ID:\s*|news:)/i, '')]));
}

function tracePasted(event: ClipboardEvent): void {
  const typing = event
    .composedPath()
    .some((target) => target instanceof HTMLElement && target.matches('input, textarea, dialog, [contenteditable]'));
  const id = /^\s*(?:Message-ID:\s*)?(<?[^\s<>]+@[^\s<>]+>?)\s*$/i.exec(
    event.clipboardData?.getData('text') ?? '',
  )?.[1];
  if (id && !typing) trace(id);
}

function signOut(): void {
  send('DELETE', '/session').then(
    () => (session.value = { user: null, hasUsers: true }),
    (error: Error) => toast(sentence(error.message)),
  );
}

export function Frame({ section, children }: { section: string; children: ComponentChildren }) {
  const main = useRef<HTMLElement>(null);
  useWindowEvent('paste', tracePasted);
  return (
    <div class="frame">
      <header class="top">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the page
        </button>
        <a class="brand" href="#/overview" aria-label="Tidings">
          <img src={mark} alt="" width="24" height="24" />
          <span class="wide-only">Tidings</span>
        </a>
        <div class="tools">
          <search>
            <Form onSubmit={({ id = '' }) => trace(id)}>
              <input
                name="id"
                type="search"
                aria-label="Trace a Message-ID"
                placeholder="Trace a Message-ID"
                autocomplete="off"
              />
            </Form>
          </search>
          <span class="faint wide-only">{session.value?.user?.name}</span>
          <button type="button" class="quiet" onClick={toggleTheme}>
            {dark.value ? 'Light' : 'Dark'}
            <span class="unseen"> theme</span>
          </button>
          <button type="button" class="quiet" onClick={signOut}>
            Sign out
          </button>
        </div>
      </header>
      <nav class="sections" aria-label="Sections">
        <div>
          {sections.map((name) => (
            <a
              key={name}
              href={href([name.toLowerCase()])}
              aria-current={name.toLowerCase() === section ? 'page' : undefined}
            >
              {name}
            </a>
          ))}
        </div>
      </nav>
      <main ref={main} tabIndex={-1}>
        {children}
      </main>
      <Toast />
    </div>
  );
}
