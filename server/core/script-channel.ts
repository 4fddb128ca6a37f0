// How the core asks for the filter script's verdicts. native/addon/script_channel.h is the other side.
import { addon, type ScriptChannelHandle } from './addon.js';
import type { ScriptBatch, ScriptFinding } from './values.js';

/** A thread of the core waits for `judge`, which must not reject. Once the channel is closed, it is told to try later. */
export function openScriptChannel(judge: (batch: ScriptBatch) => Promise<ScriptFinding[]>): ScriptChannelHandle {
  const channel = addon.openScriptChannel(async (batch, count, heads, bodies) =>
    channel.answer(batch, await judge({ count, heads, bodies })),
  );
  return channel;
}
