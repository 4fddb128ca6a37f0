import { requireInstant } from '../base/calendar.js';
import type { Selection } from '../core/values.js';
import type { ExportRequest } from '../schema/transfer.js';

/** The articles that an export asks for. */
export function selectionOf({ groups, since, until }: ExportRequest): Selection {
  return {
    groups: groups?.trim() || 'all',
    since: since ? requireInstant(since, 'since') : 0,
    until: until ? requireInstant(until, 'until') : Number.MAX_SAFE_INTEGER,
  };
}
