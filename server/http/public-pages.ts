// Serves /read/ and /robots.txt. Everyone is a stranger here: no cookie or token is looked at.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { stranger } from '../access/identities.js';
import { type Grant, NO_GROUP } from '../core/grant.js';
import type { Answer, PublicPages, PublicParts } from '../publish/public-pages.js';
import type { Routes } from './api.js';

const CLOSED = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>Nothing is published here</title>
<main><h1>Nothing is published here</h1>
<p>If this is your site, open some groups to the web under Access in the console.</p></main></html>`;

function robotsText(base: string): string {
  const rules = [`Disallow: ${base}/api/`, `Disallow: ${base}/read/-/search`, `Disallow: ${base}/read/?find=`];
  return ['User-agent: *', ...rules, `Disallow: ${base}/read/id/*/raw$`, 'Crawl-delay: 2', ''].join('\n');
}

// A browser may keep a page, but must ask each time whether it still holds. So a removed article goes at once.
function send(request: FastifyRequest, reply: FastifyReply, { status, headers, body }: Answer): FastifyReply {
  reply.code(status).headers(headers).header('referrer-policy', 'same-origin');
  if (status !== 200) return reply.send(body);
  const tag = `"${createHash('sha256').update(body).digest('base64url').slice(0, 22)}"`;
  reply.header('cache-control', 'private, no-cache').header('etag', tag);
  return request.headers['if-none-match']?.includes(tag) ? reply.code(304).send() : reply.send(body);
}

/** A pipelined answer that has not begun hears nothing of its connection's end, so that is watched too. */
function endOf({ raw: { socket } }: FastifyRequest, reply: FastifyReply): Promise<void> {
  if (socket.destroyed) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      socket.off('close', end);
      resolve();
    };
    reply.raw.once('close', end);
    socket.setMaxListeners(0).once('close', end);
  });
}

/** People paste Message-IDs as they are. So in a path of these pages, a % that encodes no character stands for itself. */
export function withLiteralPercents(url: string): string {
  if (!url.startsWith('/read/')) return url;
  const literal = (run: string): string =>
    run.length > 1 && isUtf8(Buffer.from(run.replaceAll('%', ''), 'hex')) ? run : run.replaceAll('%', '%25');
  return url.replace(/^[^?]*/, (path) => path.replace(/(?:%[\da-f]{2})+|%/gi, literal));
}

export const publicRoutes: Routes<keyof PublicParts | 'access'> = async (api, parts) => {
  const { access, settings } = parts;
  const open = { method: ['GET', 'HEAD'], config: { allow: 'anyone' as const }, schema: { hide: true } };
  let pages: Promise<PublicPages> | undefined;

  const grantFor = (address = ''): Grant => {
    const { web, read } = access.rightsOf(stranger(address));
    return web ? read : NO_GROUP;
  };
  const closed = (reply: FastifyReply): FastifyReply =>
    reply
      .code(404)
      .type('text/html; charset=utf-8')
      .header('content-security-policy', "default-src 'none'")
      .send(CLOSED);

  api.route({
    ...open,
    url: '/robots.txt',
    handler: async (request) =>
      grantFor(request.ip) === NO_GROUP
        ? 'User-agent: *\nDisallow: /\n'
        : robotsText(settings.basePath.replace(/\/$/, '')),
  });

  api.route({
    ...open,
    url: '/read',
    handler: (request, reply) => (grantFor(request.ip) === NO_GROUP ? closed(reply) : reply.redirect('read/')),
  });

  api.route({
    ...open,
    url: '/read/*',
    handler: async (request, reply) => {
      const address = request.ip ?? '';
      if (grantFor(address) === NO_GROUP) return closed(reply);
      const ended = endOf(request, reply);
      pages ??= import('../publish/public-pages.js').then(({ PublicPages }) => new PublicPages(parts));
      const answer = await (await pages).answer({
        url: request.url.replace(/^(https?:\/\/[^/]*)?\/[^/]*\//i, '').replace(/#.*/s, ''),
        address,
        grant: () => grantFor(address),
        closed: ended,
        report: (err) => request.log.error({ err, url: request.url }, 'a public page failed'),
      });
      return send(request, reply, answer);
    },
  });
};
