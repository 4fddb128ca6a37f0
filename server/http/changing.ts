// What every route that makes a change takes: dryRun, If-Match and If-None-Match.

import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Intent } from '../changes/change.js';
import { type ChangeReport, Reported } from '../schema/changes.js';
import Type, { type TProperties } from '../schema/typebox.js';

const header = (description: string) => Type.Optional(Type.String({ description }));

/** For the route's schema. `more` is the rest of its query. */
export function changing<More extends TProperties>(more: More = {} as More) {
  return {
    headers: Type.Object({
      'if-match': header('412 unless these tags include that of what is changed'),
      'if-none-match': header('With *, 412 if the user or neighbour exists'),
    }),
    querystring: Type.Object({
      dryRun: Type.Boolean({ default: false, description: 'Report the diff and the effect, and change nothing' }),
      ...more,
    }),
  };
}

// Proxies that compress a reply weaken its tag, so W/ is ignored.
function tagsIn(ifMatch: string | undefined): string[] | undefined {
  if (ifMatch === undefined || ifMatch.trim() === '*') return undefined;
  return ifMatch.split(',').map((tag) => tag.trim().replace(/^(W\/)?"|"$/g, ''));
}

export function intentOf({ caller, headers, query }: FastifyRequest): Intent {
  return {
    author: caller.label,
    dryRun: (query as { dryRun?: boolean }).dryRun,
    basedOn: tagsIn(headers['if-match']),
    onlyNew: headers['if-none-match']?.trim() === '*',
  };
}

/** The replies of a route that removes something. */
export const removal = { 200: Reported, 204: Type.Null({ description: 'Done. Only a dry run has a body' }) };

export function sendRemoval(reply: FastifyReply, { change }: { change: ChangeReport }): never {
  return (change.dryRun ? reply.send({ change }) : reply.code(204).send(null)) as never;
}
