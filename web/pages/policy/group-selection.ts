// The groups that are ticked in the list of active, across its pages.
import { useState } from 'preact/hooks';
import type { ActiveEdit, Group, GroupChoice } from '../../../server/schema/groups';

export interface GroupSelection {
  count: number;
  /** As an edit of active names them. */
  groups: Pick<ActiveEdit, 'names' | 'chosen' | 'except' | 'expected'>;
  has(name: string): boolean;
  toggle(group: Group): void;
  selectAll(): void;
  clear(): void;
}

/** "All" means the `total` groups of one search, so it ends when the search changes. Single ticks stay. */
export function useGroupSelection(choice: GroupChoice, total: number): GroupSelection {
  const search = JSON.stringify(choice);
  const [state, setState] = useState<{ allOf?: string; toggled: Group[] }>({ toggled: [] });
  const all = state.allOf === search;
  const outdated = state.allOf !== undefined && !all;
  const toggled = outdated ? [] : state.toggled;
  const names = toggled.map(({ name }) => name);
  const expected = Object.fromEntries(toggled.map(({ name, flag }) => [name, flag]));
  const clear = (): void => setState({ toggled: [] });
  if (outdated) clear();
  return {
    count: all ? total - toggled.length : toggled.length,
    groups: all ? { chosen: choice, except: names } : { names, expected },
    has: (name) => names.includes(name) !== all,
    toggle: (group) =>
      setState({
        allOf: all ? search : undefined,
        toggled: names.includes(group.name) ? toggled.filter(({ name }) => name !== group.name) : [...toggled, group],
      }),
    selectAll: () => setState({ allOf: search, toggled: [] }),
    clear,
  };
}
