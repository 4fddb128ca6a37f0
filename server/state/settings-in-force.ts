// The settings that a site opens with: the defaults, then those chosen through the API, then flags and variables.
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Failure } from '../base/failure.js';
import { defaults, requireUsableCap, type Settings } from '../config/settings.js';
import type { KeyValueStore } from './key-value-store.js';

/** The flags and variables. A command that opens the folder for a moment has the server's too. */
export function lockedSettings(stored: KeyValueStore, given: Partial<Settings>, serving: boolean): Partial<Settings> {
  return { ...(serving ? {} : stored.get('lastServed')), ...given };
}

export function settingsInForce(
  stored: KeyValueStore,
  given: Partial<Settings>,
  serving: boolean,
  data: string,
): Settings {
  const site = given.site ?? stored.get('siteName') ?? `tidings-${randomBytes(4).toString('hex')}`;
  const settings = { ...defaults, ...stored.get('chosen'), ...lockedSettings(stored, given, serving), site, data };
  // While senders only wait, the smallest cap is a harmless way to stop intake.
  if (settings.whenFull === 'evict' && (given.maxSpoolBytes || given.whenFull))
    requireUsableCap(settings.maxSpoolBytes);
  settings.archive ||= join(data, 'archive');
  if (settings.spoolTree && `${settings.archive}/`.startsWith(`${settings.spoolTree}/`)) {
    throw new Failure('BAD_REQUEST', 'the archive is inside the spool tree; give each a folder of its own');
  }
  return settings;
}
