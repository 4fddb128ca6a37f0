import type { Setting } from '../../../server/schema/accounts';
import type { Peer } from '../../../server/schema/peers';
import { Copyable } from '../../components/forms';
import { Card } from '../../components/page';
import { Notice } from '../../components/states';
import { useGet } from '../../shell/hooks';
import { innfeedObstacle, innLines } from './inn-config';

export function InnSetup({ peer }: { peer: Peer }) {
  const settings = useGet<{ settings: Setting[] }>('/settings').data?.settings;
  const value = (name: string): string => settings?.find((setting) => setting.name === name)?.value ?? '';
  const site = value('site');
  const host = /^(localhost|127\.|\[::1\])/.test(location.hostname) ? site : location.hostname.replace(/[[\]]/g, '');
  const own = { site, host, port: value('nntpPort'), requiresTls: value('nntpRequireTls') === 'on' };
  const [files, obstacle] = [Object.entries(innLines(peer, own)), innfeedObstacle(peer, own)];
  if (!settings || (files.length === 0 && !obstacle)) return null;
  return (
    <Card title="If it runs INN" note="It adds these lines. Check that the host and port are those that it can reach.">
      {obstacle && <Notice tone="warn">{obstacle}</Notice>}
      {files.some(([, text]) => text.includes('"PASSWORD"')) && (
        <Notice>Put the real password in place of PASSWORD.</Notice>
      )}
      {files.map(([name, text]) => (
        <Copyable key={name} label={name} text={text} />
      ))}
    </Card>
  );
}
