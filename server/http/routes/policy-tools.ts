// Questions about the policy that change nothing.

import { PolicyTest, RoutingMap } from '../../schema/policy.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { limitBodiesTogether } from '../bodies.js';

export const policyToolRoutes: Routes<'settings' | 'policy' | 'core'> = async (api, { settings, policy, core }) => {
  limitBodiesTogether(api, settings.maxPolicyBytes);

  api.post('/policy/test', {
    config: { allow: ['read'] },
    bodyLimit: settings.maxPolicyBytes,
    schema: {
      summary: 'The verdict on an article from a neighbour, and which pattern decides for each site',
      body: Type.Object({
        input: Type.String({ description: 'Names of groups, or an article' }),
        sys: Type.Optional(Type.String({ description: 'In place of the saved sys' })),
      }),
      response: { 200: PolicyTest },
    },
    handler: ({ body }) => policy.test(body.input, body.sys),
  });

  api.get('/policy/map', {
    config: { allow: ['read'] },
    schema: {
      summary: 'The group-by-site bitmap, summed by hierarchy',
      querystring: Type.Object({
        under: Type.String({ default: '', description: 'A hierarchy to look inside' }),
        limit: Type.Integer({ minimum: 1, maximum: 1000, default: 40 }),
      }),
      response: { 200: RoutingMap },
    },
    handler: ({ query }) => core.ask('routingMap', query.under, query.limit),
  });
};
