// Where the log goes. If nobody reads it, lines are dropped and counted, so that they do not pile up in memory.
import type { Writable } from 'node:stream';

const MOST_UNREAD = 2 ** 20;

export function boundedOutput(stream: Writable, onDropped: (lines: number) => void): { write(line: string): void } {
  let dropped = 0;
  const resume = (): void => {
    const lines = dropped;
    dropped = 0;
    onDropped(lines);
  };
  return {
    write(line) {
      if (dropped === 0 && stream.writableLength < MOST_UNREAD) stream.write(line);
      else if (dropped++ === 0) stream.once('drain', resume);
    },
  };
}
