import type { ControlRule, EncodingRule, SavedRules } from '../../../server/schema/controls';
import type { Proposal } from '../../components/review';

/** Without `encodings`, those stay as they are. */
export function proposalOf({ edition }: SavedRules, rules: ControlRule[], encodings?: EncodingRule[]): Proposal {
  return {
    title: 'Review the changes to the rules',
    method: 'PUT',
    route: '/controls/rules',
    body: { rules, encodings },
    basedOn: [`${edition}`],
  };
}
