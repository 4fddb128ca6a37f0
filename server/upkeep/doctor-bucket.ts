// The doctor's checks of the object store. What is amiss with the copy is among the warnings in force.
import type { Settings } from '../config/settings.js';
import type { Finding } from '../schema/doctor.js';
import { isLoopback } from './doctor-machine.js';
import { ok, warning } from './findings.js';
import type { StatusParts } from './status.js';

type Parts = Pick<StatusParts, 'bucket'> & { settings: Pick<Settings, 'objectStoreEndpoint'>; serving: boolean };

function checkEndpoint(endpoint: string): Finding[] {
  if (!endpoint) return [];
  const { protocol, hostname } = new URL(endpoint);
  if (protocol === 'https:' || isLoopback(hostname.replace(/^\[|]$/g, ''))) return [];
  const message = `The object store at ${hostname} is reached without TLS, so the site's secrets may cross a network in the clear.`;
  return [
    warning('bucket', message, 'Give TIDINGS_OBJECT_STORE_ENDPOINT an https URL, unless that network is private.'),
  ];
}

export async function checkBucket({ bucket, settings, serving }: Parts): Promise<Finding[]> {
  if (!bucket) return [];
  const state = await bucket.state();
  const found = checkEndpoint(settings.objectStoreEndpoint);
  if (!serving || bucket.warnings(state).length > 0) return found;
  const who = state.role === 'standby' ? 'This standby follows' : 'The site is being copied to';
  return [...found, ok('bucket', `${who} ${state.url}.`)];
}
