import type { ActiveEdit } from '../../../server/schema/groups';
import type { PolicyFile, Review } from '../../../server/schema/policy';
import type { Proposal } from '../../components/review';
import { path } from '../../shell/api';

/** A whole file, or an edit of some groups of active. */
export function policyChange(file: PolicyFile, body: Blob | ActiveEdit): Proposal<Review> {
  return {
    title: `Review the changes to ${file}`,
    method: body instanceof Blob ? 'PUT' : 'PATCH',
    route: path`/policy/${file}`,
    body,
    regardless: body instanceof Blob ? undefined : { ...body, expected: undefined },
    done: ({ revision }) =>
      revision === undefined
        ? `${file} is as you asked already.`
        : `Saved ${file} as revision ${revision}. It is in force.`,
  };
}
