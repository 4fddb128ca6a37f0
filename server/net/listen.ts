// Puts a server on a TCP port, or says why it cannot.
import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { Failure } from '../base/failure.js';

/** Returns the port, which is chosen here if 0 is asked for. */
export async function listenOn(server: Server, host: string, port: number, flag: string): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const causes: Record<string, string> = {
      EADDRINUSE: `something else is using it; choose another with ${flag}`,
      EACCES: `a port below 1024 needs the capability CAP_NET_BIND_SERVICE; grant that, or choose another with ${flag}`,
    };
    const cause = causes[`${code}`] ?? message;
    throw new Failure(
      code === 'EADDRINUSE' ? 'TRY_LATER' : 'BAD_REQUEST',
      `cannot listen on ${host}:${port}: ${cause}`,
    );
  }
  return (server.address() as AddressInfo).port;
}
