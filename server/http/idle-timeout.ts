// Ends a request whose client has gone silent, but never one that is waiting for the server.
import type { IncomingMessage } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { sendProblem } from './problems.js';

// A stream that is read by iteration counts as paused all the time, so what tells is whether it has been read dry.
function awaitsMoreBody(request: IncomingMessage): boolean {
  if (request.complete) return false;
  return request.listenerCount('readable') > 0 ? request.readableLength === 0 : !request.isPaused();
}

export function limitIdleTime(app: FastifyInstance, seconds: number): void {
  app.addHook('onRequest', async (request, reply) => {
    const { socket } = request.raw;
    reply.raw.on('timeout', () => {
      if (socket.writableLength > 0) {
        socket.destroy();
      } else if (reply.raw.headersSent || !awaitsMoreBody(request.raw)) {
        socket.setTimeout(seconds * 1000);
      } else {
        reply.raw.once('finish', () => request.raw.destroy());
        const detail = `nothing came for ${seconds} seconds, which is the limit (http-idle-seconds)`;
        sendProblem(reply.header('connection', 'close'), 408, detail);
      }
    });
  });
}
