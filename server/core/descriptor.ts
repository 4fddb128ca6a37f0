import type { Socket } from 'node:net';

/** -1 within TLS, or if Node.js no longer has it in this place; it offers no public way. */
export function descriptorOf(socket: Socket): number {
  return 'encrypted' in socket ? -1 : ((socket as { _handle?: { fd?: number } })._handle?.fd ?? -1);
}
