// The thread in which two long texts are compared.
import { parentPort, workerData } from 'node:worker_threads';
import type { PolicyFile } from '../schema/policy.js';
import { compareTexts } from './policy-diff.js';

const { file, before, after }: { file: PolicyFile; before: ArrayBuffer; after: ArrayBuffer } = workerData;
parentPort?.postMessage(compareTexts(file, Buffer.from(before), Buffer.from(after)));
