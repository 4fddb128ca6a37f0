// What surrounds every page: the sections, the search for a Message-ID, and the way out.
import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { FormDialog } from '../components/dialog';
import { Form } from '../components/forms';
import { RoleBanner } from '../components/role-banner';
import { Toast, toast } from '../components/toast';
import { mayChange, readOnlyRole, readsAll, session } from './api';
import { sentence } from './format';
import { useWindowEvent } from './hooks';
import mark from './mark.svg';
import { go, href } from './route';
import { signOut } from './session';
import { dark, toggleTheme } from './theme';
import { hasUnsaved } from './unsaved';

const sections = [
  'Overview',
  'Batches',
  'Policy',
  'Feeds',
  'Articles',
  'Access',
  'Filters',
  'Controls',
  'Moderation',
  'Expire',
  'Timings',
  'Settings',
];

export function isOpen(section: string): boolean {
  if (section === 'access') return mayChange();
  if (section === 'welcome' && readOnlyRole()) return false;
  return readsAll() || ['articles', 'moderation', 'settings'].includes(section);
}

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

function SignOut() {
  const [asking, setAsking] = useState(false);
  const leave = (): void => {
    if (hasUnsaved()) setAsking(true);
    else signOut().catch((error: Error) => toast(sentence(error.message)));
  };
  return (
    <>
      <button type="button" class="quiet" onClick={leave}>
        Sign out
      </button>
      {asking && (
        <FormDialog title="Sign out?" verb="Sign out" danger onSubmit={signOut} onClose={() => setAsking(false)}>
          <p>Edits that you have not saved are discarded, and uploads that are under way are stopped.</p>
        </FormDialog>
      )}
    </>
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
          <SignOut />
        </div>
      </header>
      <nav class="sections" aria-label="Sections">
        <div>
          {sections
            .filter((name) => isOpen(name.toLowerCase()))
            .map((name) => (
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
        {session.value?.objectStoreRole && <RoleBanner />}
        {children}
      </main>
      <Toast />
    </div>
  );
}
