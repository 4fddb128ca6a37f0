// The latest import of this visit. It carries on, and its report stays, while another page is shown.
import { signal } from '@preact/signals';
import type { ImportReport } from '../../../server/schema/transfer';
import { type Call, send } from '../../shell/api';
import { go } from '../../shell/route';
import { guardUnsaved } from '../../shell/unsaved';

export const latestImport = signal<{ busy?: boolean; report?: ImportReport; error?: Error }>({});

guardUnsaved(() => Boolean(latestImport.value.busy));

export function startImport(call: Call): void {
  latestImport.value = { busy: true };
  send<ImportReport>('POST', '/imports', call).then(
    (report) => (latestImport.value = { report }),
    (error: Error) => (latestImport.value = { error }),
  );
}

let offered: File | undefined;

/** Opens the import form with this file chosen. */
export function offerToImport(file: File | undefined): void {
  offered = file;
  go('#/batches/import');
}

export function takeOfferedFile(): File | undefined {
  const file = offered;
  offered = undefined;
  return file;
}
