// How names compare, and which may be given to a new neighbour, token or user. Stored ones are not checked again.
import { Failure } from './failure.js';

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Every client takes these for steps in a path, so no route could name the thing again. */
export function refuseDots(name: string, field: string): void {
  if (/^\.\.?$/.test(name)) throw new Failure('BAD_REQUEST', `"${name}" cannot be a name; use some letters`, field);
}

export function requireSiteName(site: string): void {
  refuseDots(site, 'site');
  if (/^[!-~]{1,200}$/.test(site) && !/[:/!,\\]|^#|^me$/i.test(site)) return;
  const advice = 'use the one that it puts in Path, such as news.example.org, with no port';
  throw new Failure('BAD_REQUEST', `"${site}" cannot be a neighbour's name; ${advice}`, 'site');
}
