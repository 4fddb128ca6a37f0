// Lets the core read the rest of a long body from the socket itself, which saves a third of an upload's CPU time.
// Node's parser misses those bytes, so the connection is closed after the answer.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { descriptorOf } from '../core/descriptor.js';
import type { Shortcut } from '../core/upload.js';

const WORTHWHILE_BYTES = 8 * 2 ** 20;

export function shortcutFor(
  request: IncomingMessage,
  response: ServerResponse,
  idleSeconds: number,
): Shortcut | undefined {
  const { socket, headers } = request;
  const length = Number(headers['content-length']);
  if (!(length > WORTHWHILE_BYTES) || descriptorOf(socket) < 0) return undefined;
  // The server stops reading at each "pause" event, and starts at each "resume", even one that a pause has overtaken.
  const keepPaused = (): void => void socket.pause().emit('pause');
  return {
    idleSeconds,
    open(received) {
      const bytes = length - received - request.readableLength;
      if (bytes < WORTHWHILE_BYTES / 2 || socket.destroyed || socket.readableLength > 0 || response.headersSent)
        return undefined;
      socket.on('resume', keepPaused);
      keepPaused();
      response.setHeader('connection', 'close');
      return { descriptor: descriptorOf(socket), bytes };
    },
    close(unread) {
      if (unread === 0) request.complete = true;
      else if (!socket.destroyed) socket.off('resume', keepPaused).resume();
    },
  };
}
