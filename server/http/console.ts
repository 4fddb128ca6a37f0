// Serves the console's files. They are open to all, since they hold nothing of the site.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import files from '@fastify/static';
import type { Routes } from './api.js';

const ROOT = fileURLToPath(new URL('../../web', import.meta.url));

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

export const consoleRoutes: Routes<'settings'> = async (api, { settings }) => {
  if (!existsSync(ROOT)) return;
  await api.register(files, { root: ROOT, serve: false, preCompressed: true, cacheControl: false });
  const open = { config: { allow: 'anyone' as const }, schema: { hide: true } };

  api.get('/', open, (request, reply) => {
    // The page's addresses are relative, so a sub-path needs its final slash.
    if (!request.originalUrl.split('?')[0]?.endsWith('/'))
      return reply.redirect(`${settings.basePath.replace(/\/$/, '')}/`);
    return reply
      .header('content-security-policy', POLICY)
      .header('referrer-policy', 'same-origin')
      .sendFile('index.html');
  });

  // A file's name has a hash of its contents.
  api.get<{ Params: { name: string } }>('/assets/:name(^\\w[\\w.-]*$)', open, (request, reply) =>
    reply.header('cache-control', 'public, max-age=31536000, immutable').sendFile(`assets/${request.params.name}`),
  );
};
