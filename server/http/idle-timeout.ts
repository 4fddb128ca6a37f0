// Ends a request whose client has gone silent, but never one that is waiting for the server.
import type { FastifyInstance } from 'fastify';
import { sendProblem } from './problems.js';

export function limitIdleTime(app: FastifyInstance, seconds: number): void {
  app.addHook('onRequest', async (request, reply) => {
    const { socket } = request.raw;
    reply.raw.on('timeout', () => {
      if (reply.raw.headersSent) {
        socket.destroy();
      } else if (request.raw.complete || request.raw.isPaused()) {
        socket.setTimeout(seconds * 1000);
      } else {
        reply.raw.once('finish', () => request.raw.destroy());
        const detail = `nothing came for ${seconds} seconds, which is the limit (http-idle-seconds)`;
        sendProblem(reply.header('connection', 'close'), 408, detail);
      }
    });
  });
}
