// The uploads of this visit. They go one at a time, and carry on while another page is shown.

import { signal } from '@preact/signals';
import type { Receipt } from '../../../server/schema/batches';
import type { UnderWay } from '../../../server/schema/runs';
import { ApiError, csrfHeader, failureOf, get, send, UNREACHABLE, urlOf } from '../../shell/api';
import { guardUnsaved } from '../../shell/unsaved';

export interface Upload {
  id: number;
  name: string;
  done: number;
  total?: number;
  /** Unless the server fetches it. */
  file?: File;
  receipt?: Receipt;
  error?: Error;
}

/** Newest first. */
export const uploads = signal<Upload[]>([]);
let last: Promise<unknown> = Promise.resolve();

guardUnsaved(() => uploads.value.some((upload) => !upload.receipt && !upload.error));

function enqueue(
  name: string,
  file: File | undefined,
  work: (progress: (done: number) => void) => Promise<Receipt>,
): void {
  const id = uploads.value.length;
  const update = (changes: Partial<Upload>): void => {
    uploads.value = uploads.value.map((one) => (one.id === id ? { ...one, ...changes } : one));
  };
  uploads.value = [{ id, name, file, total: file?.size, done: 0 }, ...uploads.value];
  last = last
    .then(() => work((done) => update({ done })))
    .then(
      (receipt) => update({ receipt }),
      (error: Error) => update({ error }),
    );
}

// fetch cannot say how much has been sent.
export function uploadFile(file: File): void {
  enqueue(file.name, file, async (progress) => {
    const sending = new XMLHttpRequest();
    sending.open('POST', urlOf('/batches', { label: file.name.slice(0, 200) }));
    for (const [name, value] of Object.entries({ ...csrfHeader(), 'content-type': 'application/octet-stream' }))
      sending.setRequestHeader(name, value);
    sending.upload.onprogress = (event) => progress(event.loaded);
    await new Promise((resolve) => {
      sending.onloadend = resolve;
      sending.send(file);
    });
    if (sending.status === 0) throw new ApiError(0, `the file could not be read, or ${UNREACHABLE}`);
    if (sending.status !== 200 && sending.status !== 422) throw failureOf(sending.status, sending.responseText);
    return JSON.parse(sending.responseText);
  });
}

export function uploadUrl(text: string): void {
  const { origin, pathname } = new URL(text);
  const label = `${origin}${pathname}`.slice(0, 200);
  enqueue(label, undefined, (progress) => {
    const look = async (): Promise<void> => {
      const { underWay } = await get<{ underWay: UnderWay[] }>('/runs', { limit: 1 });
      progress(underWay.find((run) => run.label === label)?.bytes ?? 0);
    };
    const timer = setInterval(() => look().catch(() => {}), 500); // the upload itself reports any failure
    return send<Receipt>('POST', '/batches', { query: { url: text, label }, alsoAccept: 422 }).finally(() =>
      clearInterval(timer),
    );
  });
}
