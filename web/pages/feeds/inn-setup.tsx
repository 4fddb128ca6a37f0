import type { Setting } from '../../../server/schema/accounts';
import type { Peer } from '../../../server/schema/peers';
import { Copyable } from '../../components/forms';
import { Card } from '../../components/page';
import { useGet } from '../../shell/hooks';
import { innLines } from './inn-config';

export function InnSetup({ peer }: { peer: Peer }) {
  const settings = useGet<{ settings: Setting[] }>('/settings').data?.settings;
  const value = (name: string): string => settings?.find((setting) => setting.name === name)?.value ?? '';
  const [site, port] = [value('site'), /^[1-9]/.test(value('nntpPort')) ? value('nntpPort') : '119'];
  const host = /^(localhost|127\.|\[::1\])/.test(location.hostname) ? site : location.hostname;
  const files = Object.entries(innLines(peer, { site, host, port }));
  if (!settings || files.length === 0) return null;
  return (
    <Card title="If it runs INN" note="It adds these lines. Check that the host and port are those that it can reach.">
      {files.map(([name, text]) => (
        <Copyable key={name} label={name} text={text} />
      ))}
    </Card>
  );
}
