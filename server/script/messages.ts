// What passes between the server and the worker that runs the filter script.
import type { ScriptBatch } from '../core/values.js';

/** Sent to the worker, which judges the batch's articles from `from` on. */
export interface Work extends ScriptBatch {
  from: number;
}

/**
 * The worker writes one when it has loaded the script, and then one for each article, as a line of JSON. It writes each
 * before it goes on, so the server knows which article a hang or a crash belongs to. `fatal` is the last.
 * An article that passes gets an empty line.
 */
export interface Report {
  reason?: string;
  fault?: string;
  fatal?: string;
}

export const REPORT_DESCRIPTOR = 3;
export const MOST_MEBIBYTES = 512;
