// The ways in: signing in, and making the first user from the one-time link.
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Session } from '../../../server/schema/accounts';
import { Field, Form, type Values } from '../../components/forms';
import { Page } from '../../components/page';
import { Notice, Problem } from '../../components/states';
import { FieldError, readOnlyRole, send } from '../../shell/api';
import { useAction } from '../../shell/hooks';
import mark from '../../shell/mark.svg';
import { replaceRoute } from '../../shell/route';
import { beginSession, promoted } from '../../shell/session';

function SignInCard({ title, note, children }: { title: string; note?: string; children: ComponentChildren }) {
  return (
    <main class="alone">
      <div class="card stack">
        <img src={mark} alt="" width="40" height="40" />
        <Page title={title} note={note}>
          {children}
        </Page>
      </div>
    </main>
  );
}

function Credentials({ verb, fresh, enter }: { verb: string; fresh?: boolean; enter(values: Values): Promise<void> }) {
  const action = useAction();
  return (
    <Form class="stack" onSubmit={(values) => action.run(() => enter(values))}>
      <Field label="Name">
        <input
          name="name"
          required
          autocomplete="username"
          autocapitalize="none"
          defaultValue={fresh ? 'admin' : ''}
          pattern={fresh ? '[\\w.@+\\-]{1,64}' : undefined}
          title={fresh ? 'Use up to 64 letters, digits and . _ @ + -' : undefined}
        />
      </Field>
      <Field label="Password" hint={fresh && 'At least ten characters.'}>
        <input
          name="password"
          type="password"
          required
          minLength={fresh ? 10 : undefined}
          autocomplete={fresh ? 'new-password' : 'current-password'}
        />
      </Field>
      <Problem error={action.error} />
      <button type="submit" class="primary" disabled={action.busy}>
        {verb}
      </button>
    </Form>
  );
}

export function SignIn({ hasUsers }: { hasUsers: boolean }) {
  const role = readOnlyRole();
  return (
    <SignInCard title="Sign in to Tidings">
      {promoted.value && (
        <Notice tone="good">
          This server is the site now. Sign in again, and point its neighbours and posters here.
        </Notice>
      )}
      {role && (
        <Notice tone="warn">
          {role === 'standby' ? "This is a standby, which has the site's users." : 'This site has been replaced.'}
          {!hasUsers && role === 'standby' && ' There are none yet; make the first on the site.'}
        </Notice>
      )}
      {!hasUsers && !role && (
        <Notice>
          This site has no users yet. Open the link that the server printed when it started, or run{' '}
          <code>tidings passwd</code>.
        </Notice>
      )}
      <Credentials verb="Sign in" enter={(body) => send<Session>('POST', '/session', { body }).then(beginSession)} />
      {hasUsers && !role && (
        <small>
          Forgotten it? On the server, <code>tidings passwd NAME</code> sets a new one. Readers can{' '}
          <a href="#/password">change their password</a>.
        </small>
      )}
    </SignInCard>
  );
}

/** It needs no session, since a user of the role news can have none. */
export function ChangePassword() {
  const action = useAction();
  const [done, setDone] = useState(false);
  const change = async ({ again, ...body }: Values): Promise<void> => {
    if (again !== body.password) throw new FieldError('the two new passwords differ', 'again');
    await send('POST', '/password', { body });
    setDone(true);
  };
  return (
    <SignInCard title="Change your password">
      {done ? (
        <Notice>Your password has been changed. Give your newsreader the new one.</Notice>
      ) : (
        <Form class="stack" onSubmit={(values) => action.run(() => change(values))}>
          <Field label="Name">
            <input name="name" required autocomplete="username" autocapitalize="none" />
          </Field>
          <Field label="Current password">
            <input name="current" type="password" required autocomplete="current-password" />
          </Field>
          <Field label="New password" hint="At least ten characters.">
            <input name="password" type="password" required minLength={10} autocomplete="new-password" />
          </Field>
          <Field label="New password again">
            <input name="again" type="password" required autocomplete="new-password" />
          </Field>
          <Problem error={action.error} />
          <button type="submit" class="primary" disabled={action.busy}>
            Change it
          </button>
        </Form>
      )}
      <small>
        <a href="#/">Go to the console</a>
      </small>
    </SignInCard>
  );
}

export function SetUp({ setupKey }: { setupKey: string }) {
  const enter = async (values: Values): Promise<void> => {
    const begun = await send<Session>('POST', '/setup', { body: { ...values, key: setupKey } });
    replaceRoute('#/welcome');
    beginSession(begun);
  };
  return (
    <SignInCard title="Welcome to Tidings" note="Choose the name and password that you will sign in with.">
      <Credentials verb="Continue" fresh enter={enter} />
    </SignInCard>
  );
}
