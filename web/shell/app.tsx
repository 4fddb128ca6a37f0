// Chooses between the way in and the console itself, and loads each page's code when it is first shown.
import type { ComponentType } from 'preact';
import { useEffect } from 'preact/hooks';
import { Page } from '../components/page';
import { Empty, Loaded } from '../components/states';
import { Overview } from '../pages/overview/overview';
import { ChangePassword, SetUp, SignIn } from '../pages/sign-in/sign-in';
import { readOnlyRole, session } from './api';
import { Frame, isOpen } from './frame';
import { useLoad } from './hooks';
import { useRoute } from './route';
import { isOwner, loadSession } from './session';

const pages = new Map<string, () => Promise<ComponentType>>([
  ['overview', async () => Overview],
  ['welcome', async () => (await import('../pages/welcome/welcome')).Welcome],
  ['batches', async () => (await import('../pages/batches/batches')).Batches],
  ['policy', async () => (await import('../pages/policy/policy')).Policy],
  ['feeds', async () => (await import('../pages/feeds/feeds')).Feeds],
  ['articles', async () => (await import('../pages/articles/articles')).Articles],
  ['access', async () => (await import('../pages/access/access')).Access],
  ['filters', async () => (await import('../pages/filters/filters')).Filters],
  ['controls', async () => (await import('../pages/controls/controls')).Controls],
  ['moderation', async () => (await import('../pages/moderation/moderation')).Moderation],
  ['expire', async () => (await import('../pages/expire/expire')).Expire],
  ['timings', async () => (await import('../pages/timings/timings')).Timings],
  ['settings', async () => (await import('../pages/settings/settings')).Settings],
]);

function NotFound() {
  return (
    <Page title="Not found">
      <Empty>
        The console has no page at this address. <a href="#/overview">Go to the overview</a>.
      </Empty>
    </Page>
  );
}

function Section({ name }: { name: string }) {
  const stale = (): never => {
    throw new Error('this page could not be fetched; if the server has been upgraded, reload the console');
  };
  const code = useLoad(async () => ({ View: (await pages.get(name)?.().catch(stale)) ?? NotFound }), name);
  useEffect(() => scrollTo(0, 0), []);
  return <Loaded of={code}>{({ View }) => <View />}</Loaded>;
}

export function App() {
  const [section = 'overview', key = ''] = useRoute().parts;
  const current = session.value;
  const first = useLoad(loadSession, '');
  if (!current)
    return (
      <main class="alone">
        <Loaded of={first}>{() => null}</Loaded>
      </main>
    );
  if (section === 'password') return <ChangePassword />;
  if (!current.user)
    return section === 'setup' && !current.hasUsers && !readOnlyRole() ? (
      <SetUp setupKey={key} />
    ) : (
      <SignIn hasUsers={current.hasUsers} />
    );
  if (!isOwner(current.user.name)) return null;
  const name = section !== 'setup' && isOpen(section) ? section : isOpen('overview') ? 'overview' : 'articles';
  return (
    <Frame section={name}>
      <Section key={name} name={name} />
    </Frame>
  );
}
