// Searching and paging the group list, with the choice kept in the address.
import type { GroupChoice, GroupPage } from '../../server/schema/groups';
import { counted, number } from '../shell/format';
import { type Load, useGet } from '../shell/hooks';
import { hrefWith, type Query, replaceRoute, useRoute } from '../shell/route';
import { Pager } from './table';

export const GROUPS_ON_A_PAGE = 50;

export function useGroups(choice: GroupChoice): Load<GroupPage> {
  return useGet<GroupPage>(
    '/groups',
    { ...choice, offset: useRoute().query.offset, limit: GROUPS_ON_A_PAGE },
    { debounce: 120 },
  );
}

export function narrowSearch(changes: Query): void {
  replaceRoute(hrefWith({ ...changes, offset: undefined }));
}

export function SearchBox({ name, label }: { name: string; label: string }) {
  return (
    <input
      type="search"
      class="grow"
      aria-label={label}
      placeholder={label}
      value={useRoute().query[name] ?? ''}
      onInput={(event) => narrowSearch({ [name]: event.currentTarget.value })}
    />
  );
}

export function GroupPager({ total }: { total: number }) {
  const offset = Number(useRoute().query.offset ?? 0);
  const note =
    total > GROUPS_ON_A_PAGE
      ? `${number(offset + 1)} to ${number(Math.min(offset + GROUPS_ON_A_PAGE, total))} of ${counted(total, 'group')}`
      : counted(total, 'group');
  return (
    <Pager
      note={note}
      steps={{
        Previous: offset > 0 && { offset: Math.max(offset - GROUPS_ON_A_PAGE, 0) || undefined },
        Next: offset + GROUPS_ON_A_PAGE < total && { offset: offset + GROUPS_ON_A_PAGE },
      }}
    />
  );
}
