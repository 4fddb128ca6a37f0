// A thread of the worker. It still runs while the script hangs, and so can end a worker that outlives the server, or
// that takes too much memory, on the heap or in Buffers.
import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import { MOST_MEBIBYTES, REPORT_DESCRIPTOR, type Report } from './messages.js';

setInterval(() => {
  const tooBig = process.memoryUsage.rss() > MOST_MEBIBYTES * 2 ** 20;
  if (!tooBig && process.ppid === workerData.server) return;
  const report: Report = { fatal: `it took more than ${MOST_MEBIBYTES} MiB of memory` };
  try {
    if (tooBig) writeSync(REPORT_DESCRIPTOR, `${JSON.stringify(report)}\n`);
  } finally {
    process.kill(process.pid, 'SIGKILL');
  }
}, 100);
