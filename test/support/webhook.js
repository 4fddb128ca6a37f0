// Receives alerts on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { atEnd, eventually } from './site.js';

export const SECRET = 'sesame';

/** It answers with `status`, and takes an alert only if that is 204. */
export async function startWebhook(t) {
  const hook = { status: 204, tries: [], alerts: [] };
  const server = createServer(async (request, response) => {
    const alert = await json(request).catch(() => undefined);
    if (!alert) return;
    hook.tries.push({ alert, url: request.url, headers: request.headers });
    if (hook.status === 204) hook.alerts.push(alert);
    response.writeHead(hook.status, request.url).end(request.url);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(t, () => server.close().closeAllConnections());
  const url = `http://ann:${SECRET}%21@127.0.0.1:${server.address().port}/hook/${SECRET}?key=${SECRET}`;
  const eventsOf = (key) => hook.alerts.filter((alert) => alert.key === key).map(({ event }) => event);
  const gets = (event, key) =>
    eventually(() => hook.alerts.find((alert) => alert.event === event && alert.key === key), `${event} of ${key}`);
  return Object.assign(hook, { flags: ['--alert-url', url, '--alert-delay-seconds', '0.1'], eventsOf, gets });
}
