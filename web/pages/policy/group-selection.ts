// The groups that are ticked in the list of active, across its pages.
import { useState } from 'preact/hooks';
import type { ActiveEdit, GroupChoice } from '../../../server/schema/groups';

export interface GroupSelection {
  count: number;
  /** As an edit of active names them. */
  groups: Pick<ActiveEdit, 'names' | 'chosen' | 'except'>;
  has(name: string): boolean;
  toggle(name: string): void;
  selectAll(): void;
  clear(): void;
}

/** "All" means the `total` groups of one search, so it ends when the search changes. Single ticks stay. */
export function useGroupSelection(choice: GroupChoice, total: number): GroupSelection {
  const search = JSON.stringify(choice);
  const [state, setState] = useState<{ allOf?: string; toggled: string[] }>({ toggled: [] });
  const all = state.allOf === search;
  const outdated = state.allOf !== undefined && !all;
  const toggled = outdated ? [] : state.toggled;
  const clear = (): void => setState({ toggled: [] });
  if (outdated) clear();
  return {
    count: all ? total - toggled.length : toggled.length,
    groups: all ? { chosen: choice, except: toggled } : { names: toggled },
    has: (name) => toggled.includes(name) !== all,
    toggle: (name) =>
      setState({
        allOf: all ? search : undefined,
        toggled: toggled.includes(name) ? toggled.filter((other) => other !== name) : [...toggled, name],
      }),
    selectAll: () => setState({ allOf: search, toggled: [] }),
    clear,
  };
}
