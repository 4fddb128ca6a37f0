// The object store in Prometheus's terms.
import { ObjectStoreState } from '../schema/object-store.js';
import type { NewMetric } from './new-metric.js';

export function addBucket(state: ObjectStoreState, metric: NewMetric): void {
  const add = (name: string, help: string, value: number | undefined): void => {
    if (value !== undefined) metric(`object_store_${name}`, help).inc(value);
  };
  const roles = metric('object_store_role', '1 for the role that this server has', 'role');
  for (const role of ObjectStoreState.properties.role.enum) roles.inc({ role }, Number(role === state.role));
  add('lag_seconds', 'How far the bucket is behind the site, or a standby behind the bucket', state.lagSeconds);
  add('failing', '1 if the latest attempt failed', Number(state.error !== null));
  add('local_bytes', 'What segments take of the disk', state.localBytes);
  add('local_limit_bytes', 'The most that they may take; 0 for no limit', state.localLimit);
  add('remote_bytes', 'The size of the segments that are only in the bucket', state.remoteBytes);
  add('numbers_left', 'Reserved numbers of the group that has the fewest', state.numbersLeft);
  add('only_here_articles', 'Articles of a replaced site that did not reach the bucket', state.onlyHere);
  const requests = metric('object_store_requests_total', 'Requests made of the store', 'kind');
  for (const kind of ['get', 'put', 'list', 'delete'] as const) requests.inc({ kind }, state.requests[kind]);
  add('failed_requests_total', 'Those that failed', state.requests.failed);
  add('sent_bytes_total', 'The size of what was stored', state.requests.sentBytes);
  add('fetched_bytes_total', 'The size of what was fetched', state.requests.fetchedBytes);
}
