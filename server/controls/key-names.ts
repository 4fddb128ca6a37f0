import type { ControlKey } from '../schema/controls.js';

/** By its fingerprint, or by a user ID: the whole of it, its first word, or its address. */
export function isNamed({ fingerprint, userIds }: ControlKey, name: string): boolean {
  const wanted = name.trim().toLowerCase();
  const fits = (id: string): boolean => id === wanted || id.split(' ')[0] === wanted || id.endsWith(`<${wanted}>`);
  return fingerprint.toLowerCase() === wanted.replaceAll(' ', '') || userIds.some((id) => fits(id.toLowerCase()));
}
