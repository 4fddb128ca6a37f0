export const PIECE_BYTES = 1 << 20;

/**
 * Reads one piece while the last is being written, until `read` leaves one short. A piece is reused once `write` has
 * resolved: fresh ones would keep the garbage collector busier than the work itself.
 */
export async function copyPieces(
  read: (into: Buffer) => Promise<number>,
  write: (piece: Buffer) => Promise<void>,
  size = PIECE_BYTES,
): Promise<void> {
  let [filling, spare] = [Buffer.allocUnsafeSlow(size), Buffer.allocUnsafeSlow(size)];
  let writing: Promise<void> = Promise.resolve();
  for (let count = size; count === size; [filling, spare] = [spare, filling]) {
    const [filled, written] = await Promise.allSettled([read(filling), writing]);
    if (filled.status === 'rejected') throw filled.reason;
    if (written.status === 'rejected') throw written.reason;
    count = filled.value;
    if (count > 0) writing = write(filling.subarray(0, count));
  }
  await writing;
}
