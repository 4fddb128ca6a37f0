// Keeps a tab to one user, and all of a browser's tabs to one session, since they share its cookie.
import { effect, signal } from '@preact/signals';
import type { Session } from '../../server/schema/accounts';
import { ApiError, get, send, session } from './api';
import { discardAndReload } from './unsaved';

const otherTabs = new BroadcastChannel(`session ${location.pathname}`);

/** Whose drafts and receipts are in memory. They outlast a session that expires, in case the same user returns. */
let owner: string | undefined;

/** This tab has seen a standby become the site, which ends the standby's sessions. */
export const promoted = signal(false);
let lastRole: Session['objectStoreRole'];

export async function loadSession(): Promise<void> {
  session.value = await get<Session>('/session');
}

export async function noticeNewRole(): Promise<void> {
  const now = await get<Session>('/session');
  if (now.objectStoreRole !== session.value?.objectStoreRole) session.value = now;
}

/** After signing in or changing a password, each of which sets a new cookie. */
export function beginSession(begun: Session): void {
  otherTabs.postMessage('begun');
  session.value = begun;
  promoted.value = false;
}

/** Whether what is in memory may be shown to whoever is signed in. */
export function isOwner(name: string): boolean {
  return owner === undefined || owner === name;
}

/** The key under which the browser remembers something for this user, until they sign out. */
export function userKey(name: string): string {
  return `user ${session.value?.user?.name} ${name}`;
}

function startAfresh(): void {
  history.replaceState(null, '', '#/');
  discardAndReload();
}

export async function signOut(): Promise<void> {
  await loadSession();
  await send('DELETE', '/session').catch((error: Error) => {
    if (!(error instanceof ApiError && error.status === 401)) throw error;
  });
  for (const key of Object.keys(localStorage)) if (key.startsWith('user ')) localStorage.removeItem(key);
  otherTabs.postMessage('ended');
  startAfresh();
}

otherTabs.onmessage = ({ data }) => {
  if (data === 'ended') startAfresh();
  else loadSession().catch(() => {}); // the page's own calls report a server that is away
};

effect(() => {
  const name = session.value?.user?.name;
  if (name === undefined) return;
  if (isOwner(name)) owner = name;
  else startAfresh();
});

effect(() => {
  const role = session.value?.objectStoreRole;
  if (lastRole === 'standby' && role === 'site') promoted.value = true;
  lastRole = role ?? lastRole;
});
