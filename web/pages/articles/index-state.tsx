// Whether search is on, and how far its index has come.
import { useEffect, useState } from 'preact/hooks';
import type { SearchState } from '../../../server/schema/search';
import type { Status } from '../../../server/schema/site';
import { Notice, Progress } from '../../components/states';
import { mayChange } from '../../shell/api';
import { counted, number } from '../../shell/format';
import { type Load, useGet } from '../../shell/hooks';

/** A live site is always a few articles behind. */
export const isFarBehind = (search?: SearchState): boolean => (search?.behind ?? 0) >= 1000;

/** The status, whose `search` is left out while search is off. It is followed while the index is behind. */
export function useIndexState(): Load<Status> {
  const [every, setEvery] = useState<number>();
  const status = useGet<Status>('/status', {}, { every });
  const isBehind = isFarBehind(status.data?.search);
  useEffect(() => setEvery(isBehind ? 2000 : undefined), [isBehind]);
  return status;
}

export function SearchIsOff() {
  return (
    <p class="faint">
      Search and threads are off.{' '}
      {mayChange() ? (
        <a href="#/settings">Turn them on under Settings.</a>
      ) : (
        'An admin can turn them on under Settings.'
      )}
    </p>
  );
}

export function IndexProgress({ search }: { search: SearchState | undefined }) {
  if (search?.state === 'paused')
    return <Notice tone="warn">The index lacks the newest articles, since {search.cause}.</Notice>;

  if (!search || !isFarBehind(search)) return null;
  const { indexed, behind } = search;
  const label = `Indexing for search and threads: ${counted(indexed, 'article')} so far, and ${number(behind)} to go.`;
  return <Progress label={label} done={indexed} total={indexed + behind} />;
}
