// A streaming NNTP client that sends bytes encoded beforehand, so that it costs either server the same.
import { connect } from 'node:net';
import { Readable } from 'node:stream';
import { connect as connectTls } from 'node:tls';

export interface Streamer {
  /** Pipelines `count` commands, and returns how many replies had that code. */
  send(commands: Buffer, count: number, code?: string): Promise<number>;
  close(): void;
}

const TLS_WRITE_BYTES = 256 * 1024;

function* piecesOf(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += TLS_WRITE_BYTES) yield bytes.subarray(at, at + TLS_WRITE_BYTES);
}

/** With the server's certificate, it speaks within TLS. */
export async function openStreamer(port: number, ca?: Buffer): Promise<Streamer> {
  const address = { port, host: '127.0.0.1' };
  const socket = (ca ? connectTls({ ...address, ca }) : connect(address)).setNoDelay().setEncoding('latin1');
  const replies: AsyncIterator<string> = socket[Symbol.asyncIterator]();
  let rest = '';
  const send = async (commands: Buffer, count: number, code = '239'): Promise<number> => {
    // In pieces, or TLS would encrypt everything before it sent anything.
    if (ca) Readable.from(piecesOf(commands)).pipe(socket, { end: false });
    else socket.write(commands);
    let found = 0;
    for (let answered = 0; answered < count; ) {
      const { value, done } = await replies.next();
      if (done) throw new Error('the server closed the connection');
      const text = rest + value;
      let at = 0;
      for (let end = text.indexOf('\n'); end >= 0; at = end + 1, end = text.indexOf('\n', at)) {
        answered++;
        if (text.startsWith(code, at)) found++;
      }
      rest = text.slice(at);
      // innd holds its last replies until the earlier ones are acknowledged, which an idle client puts off
      // for 40 ms. A blank line, which both servers ignore, carries the acknowledgement at once.
      if (!ca && socket.writableLength === 0) socket.write('\r\n');
    }
    return found;
  };
  await send(Buffer.from('MODE STREAM\r\n'), 2);
  return { send, close: () => socket.destroy() };
}
