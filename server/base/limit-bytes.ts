/** Passes a stream's pieces on, and throws `tooLong` once they come to more than `most` bytes. */
export async function* limitBytes(pieces: AsyncIterable<Buffer>, most: number, tooLong: Error): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const piece of pieces) {
    bytes += piece.length;
    if (bytes > most) throw tooLong;
    yield piece;
  }
}
