// Lets the core read the rest of a long body from the socket itself, which saves a third of an upload's CPU time.
// Node's parser misses those bytes, so the connection is closed after the answer. This leans on parts of Node.js that
// are not public; where they are not as expected, the body goes the usual way.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { descriptorOf } from '../core/descriptor.js';
import type { Shortcut } from '../core/upload.js';

const WORTHWHILE_BYTES = 8 * 2 ** 20;

interface Internals {
  _paused?: boolean;
  _handle?: { _consumed?: boolean; readStart(): number; readStop(): number };
}

export function shortcutFor(
  request: IncomingMessage,
  response: ServerResponse,
  idleSeconds: number,
): Shortcut | undefined {
  const { socket, headers } = request;
  const [length, handle] = [Number(headers['content-length']), (socket as Internals)._handle];
  if (!(length > WORTHWHILE_BYTES) || descriptorOf(socket) < 0 || !handle?._consumed) return undefined;
  const { readStart } = handle;
  return {
    idleSeconds,
    open(received) {
      const bytes = length - received - request.readableLength;
      if (bytes < WORTHWHILE_BYTES / 2 || socket.destroyed || (socket as Internals)._paused || response.headersSent)
        return undefined;
      handle.readStop();
      handle.readStart = () => 0;
      response.setHeader('connection', 'close');
      return { descriptor: descriptorOf(socket), bytes };
    },
    // Closing a socket with bytes unread would reset it, and the sender might never see the answer.
    close(unread) {
      if (unread === 0 || socket.destroyed) return;
      socket.destroySoon = () => socket.end();
      handle.readStart = readStart;
      handle.readStart();
    },
  };
}
