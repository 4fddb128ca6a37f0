// The groups that one right covers. The addon asks it wherever it lists a group or shows an article.
import { addon, type GrantHandle } from './addon.js';

export type Grant = GrantHandle;

/** The private ones too. */
export const EVERY_GROUP: Grant = addon.openGrant(undefined, []);
export const NO_GROUP: Grant = addon.openGrant('', []);

/** Throws BAD_REQUEST if the patterns have an error. */
export function grantOf(patterns: string | undefined, closed: string[]): Grant {
  const items = (patterns ?? '')
    .replace(/^\s*wildmat\s+/, '')
    .split(',')
    .map((item) => item.trim());
  const wildmat = /^\s*wildmat\s/.test(patterns ?? '');
  const grant = addon.openGrant(patterns ?? '', closed);
  if (items.every((item) => /^([!@]|$)/.test(item))) return NO_GROUP;
  const givesAll =
    items.some((item) => item === '*' || (item === 'all' && !wildmat)) && !items.some((item) => /^[!@]/.test(item));
  return givesAll && closed.every((hierarchy) => !wildmat && items.includes(hierarchy)) ? EVERY_GROUP : grant;
}
