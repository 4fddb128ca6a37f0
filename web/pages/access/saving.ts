import type { AccessPolicy } from '../../../server/schema/access';
import type { Proposal } from '../../components/review';

export const itemsOf = (text = ''): string[] => text.split(/[\s,]+/).filter(Boolean);

/** Everything is saved together, so a change by someone else meanwhile shows as a conflict. */
export function proposalOf({ edition, ...base }: AccessPolicy, edit: Partial<AccessPolicy>): Proposal {
  return {
    title: 'Review the change to access',
    method: 'PUT',
    route: '/access',
    body: { ...base, ...edit },
    basedOn: [`${edition}`],
  };
}
