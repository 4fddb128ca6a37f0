// Says on every page that this server takes no changes, if it does not.
import { readOnlyRole, readsAll } from '../shell/api';
import { useLoad } from '../shell/hooks';
import { noticeNewRole } from '../shell/session';
import { Notice } from './states';

const banners = {
  standby: ['warn', 'This is a standby.', 'It only serves readers. Make changes on the site, and they follow here.'],
  replaced: ['bad', 'This site has been replaced.', 'It only serves readers. Make changes on the new site.'],
} as const;

/** Only for a server with a bucket, whose role may change while a page is open. */
export function RoleBanner() {
  useLoad(noticeNewRole, '', { every: 5000 });
  const role = readOnlyRole();
  if (!role) return null;
  const [tone, headline, rest] = banners[role];
  return (
    <div class="banner" role="status">
      <Notice tone={tone}>
        <strong>{headline}</strong> {rest} {readsAll() && <a href="#/settings/object-store">Open Object store</a>}
      </Notice>
    </div>
  );
}
