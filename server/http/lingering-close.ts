// Closing a socket with bytes unread resets it, and the sender might never see the answer (RFC 9112, section 9.6).
import type { IncomingMessage } from 'node:http';
import type { FastifyInstance } from 'fastify';

const LONGEST_WAIT_MS = 30_000;

/** Node calls `destroySoon` after the last answer on a connection. */
function discardRestBeforeClosing(request: IncomingMessage): void {
  const { socket } = request;
  const close = socket.destroySoon.bind(socket);
  const discardRest = (): void => {
    const timer = setTimeout(close, LONGEST_WAIT_MS).unref();
    socket.end().once('close', () => clearTimeout(timer));
    request.removeAllListeners('readable').removeAllListeners('data');
    request.on('data', () => {}).once('end', close);
    request.resume();
  };
  socket.destroySoon = (): void => (request.complete ? close() : discardRest());
  request.once('end', () => Reflect.deleteProperty(socket, 'destroySoon'));
}

export function lingerAfterEarlyAnswers(app: FastifyInstance): void {
  app.addHook('onSend', (request, _reply, payload, done) => {
    if (request.raw.complete === false) discardRestBeforeClosing(request.raw);
    done(null, payload);
  });
}
