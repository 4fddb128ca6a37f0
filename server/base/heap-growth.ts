// Every request of an object store leaves garbage, for which V8 would grow its young generation to 32 MB, and keep
// the buffers that it refers to for longer. Restraining the old generation too would double the CPU time of an export.
import { setFlagsFromString } from 'node:v8';

/** It shrinks nothing, so it comes before the S3 client is loaded. */
export function restrainHeapGrowth(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}
