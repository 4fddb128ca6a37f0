// For long answers that a route writes itself, past Fastify.
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { Writable } from 'node:stream';
import type { FastifyReply } from 'fastify';

export function beginBytes(reply: FastifyReply, headers: OutgoingHttpHeaders): void {
  reply.hijack();
  reply.raw.writeHead(200, {
    ...(reply.getHeaders() as OutgoingHttpHeaders),
    'Content-Type': 'application/octet-stream',
    ...headers,
  });
}

/** `stream` is the response or its socket. Once this resolves, the piece may be reused. */
export function writeTo(response: ServerResponse, stream: Writable, piece: Buffer): Promise<void> {
  return new Promise((resolve, reject) => {
    const closed = (): void => reject(new Error('the connection closed before the batch was sent'));
    if (response.destroyed || response.socket?.destroyed) return closed();
    response.once('close', closed);
    stream.write(piece, (error) => {
      response.off('close', closed);
      return error ? closed() : resolve();
    });
  });
}

/** A reset, since an HTTP/1.0 proxy would take a plain close for the end of the answer. */
export function breakOff(response: ServerResponse): void {
  if (response.socket?.remoteFamily && !response.socket.destroyed && !('encrypted' in response.socket))
    response.socket.resetAndDestroy();
  else response.destroy();
}
