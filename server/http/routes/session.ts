import rateLimit from '@fastify/rate-limit';
import type { FastifyRequest } from 'fastify';
import { Failure } from '../../base/failure.js';
import { tagOf } from '../../changes/change.js';
import { Password, Session, UserName } from '../../schema/accounts.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';

const tenAMinute = { max: 10, timeWindow: 60_000 };

// Otherwise another site's form could sign a visitor in as someone else.
async function refuseOtherSites(request: FastifyRequest): Promise<void> {
  if (/^(cross|same)-site$/.test(`${request.headers['sec-fetch-site']}`)) {
    throw new Failure('FORBIDDEN', "sign in from the console's own page");
  }
}

export const sessionRoutes: Routes<'accounts' | 'core' | 'cookie'> = async (api, { accounts, core, cookie }) => {
  await api.register(rateLimit, {
    global: false,
    errorResponseBuilder: (_request, { after }) =>
      Object.assign(new Error(`too many tries; wait ${after}`), { statusCode: 429 }),
  });

  api.get('/session', {
    config: { allow: 'anyone' },
    schema: { summary: 'Who is signed in, if anyone', response: { 200: Session } },
    handler: async (request) => cookie.sessionOf(request),
  });

  api.post('/session', {
    config: { allow: 'anyone', rateLimit: tenAMinute },
    preHandler: refuseOtherSites,
    schema: {
      summary: 'Sign in, and get a cookie. Ten tries a minute from one address',
      body: Type.Object({ name: Type.String({ maxLength: 64 }), password: Password }),
      response: { 200: Session },
    },
    handler: async (request, reply) => {
      const user = await accounts.check(request.body.name.trim(), request.body.password);
      if (!user) {
        request.log.warn({ address: request.ip }, 'a sign-in failed');
        throw new Failure('FORBIDDEN', 'the name or the password is wrong');
      }
      if (user.role === 'news') throw new Failure('FORBIDDEN', 'this user may only read news, with a newsreader');
      await core.ask('tendSpace').catch(() => {}); // a full disk must not lock the operator out
      request.audit(`signed in from ${request.ip}`, `user:${user.name}`);
      return cookie.begin(reply, user);
    },
  });

  api.delete('/session', {
    config: { allow: ['read'], withinRights: true },
    schema: { summary: 'Sign out', response: { 204: Type.Null({ description: 'Done' }) } },
    handler: async (_request, reply) => {
      cookie.end(reply);
      return reply.code(204).send(null);
    },
  });

  api.post('/setup', {
    config: { allow: 'anyone', rateLimit: tenAMinute },
    preHandler: refuseOtherSites,
    schema: {
      summary: 'Make the first user with the key from the link that the server printed, and sign in',
      body: Type.Object({ key: Type.String({ maxLength: 200 }), name: UserName, password: Password }),
      response: { 200: Session },
    },
    handler: async (request, reply) => {
      const user = await accounts.setUp(request.body.key, request.body.name, request.body.password, request.ip);
      return cookie.begin(reply, user);
    },
  });

  api.post('/password', {
    config: { allow: 'anyone', rateLimit: tenAMinute },
    preHandler: refuseOtherSites,
    schema: {
      summary: 'Change your own password without signing in, as a user of the role news must. Ten tries a minute',
      body: Type.Object({ name: Type.String({ maxLength: 64 }), current: Password, password: Password }),
      response: { 204: Type.Null({ description: 'Done' }) },
    },
    handler: async ({ body: { name, current, password }, log, ip }, reply) => {
      const user = await accounts.check(name.trim(), current);
      if (!user) {
        log.warn({ address: ip }, 'a sign-in failed');
        throw new Failure('FORBIDDEN', 'the name or the current password is wrong');
      }
      await accounts.put(
        { author: `user:${user.name}`, basedOn: [tagOf(user)] },
        user.name,
        { password },
        'changed their password',
      );
      return reply.code(204).send(null);
    },
  });

  api.put('/password', {
    config: { allow: ['read'], withinRights: true, rateLimit: tenAMinute },
    schema: {
      summary: 'Change the password of whoever is signed in, and end their other sessions',
      body: Type.Object({ current: Password, password: Password }),
      response: { 200: Session },
    },
    handler: async (request, reply) => {
      const { user } = cookie.sessionOf(request);
      if (!user) throw new Failure('BAD_REQUEST', 'a token has no password');
      if (!(await accounts.check(user.name, request.body.current)))
        throw new Failure('FORBIDDEN', 'the current password is wrong', 'current');
      const { password } = request.body;
      await accounts.put({ author: request.caller.label }, user.name, { password }, 'changed their password');
      return cookie.begin(reply, user);
    },
  });
};
