// Lets a route put a change in the audit trail, in its own words.
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Audit } from '../state/audit.js';

declare module 'fastify' {
  interface FastifyRequest {
    /** Never throws: the change has been made, and the server's log has it either way. */
    audit(what: string, who?: string): void;
  }
}

export function keepAuditTrail(app: FastifyInstance, trail: Audit): void {
  app.decorateRequest('audit', function (this: FastifyRequest, what: string, who: string = this.caller.label) {
    this.log.info({ who, what }, 'audit');
    try {
      trail.add(who, what);
    } catch (error) {
      this.log.warn({ cause: (error as Error).message }, 'the audit trail could not be written');
    }
  });
}
