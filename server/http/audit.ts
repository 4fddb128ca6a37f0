// Puts a change in the audit trail, in the words that its route gives.
import type { FastifyRequest } from 'fastify';
import type { Site } from '../site/site.js';

/** Never throws: the change has been made, and the server's log has it either way. */
export function audit(site: Site, request: FastifyRequest, what: string, who = request.caller.label): void {
  request.log.info({ who, what }, 'audit');
  try {
    site.audit.add(who, what);
  } catch (error) {
    request.log.warn({ cause: (error as Error).message }, 'the audit trail could not be written');
  }
}
