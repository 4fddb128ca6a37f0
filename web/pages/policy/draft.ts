// An edit that has not been saved. It lasts while other pages are visited, and is checked by the server's own parser.

import { signal } from '@preact/signals';
import type { Outline, PolicyFile } from '../../../server/schema/policy';
import { path, request, send } from '../../shell/api';
import { type Load, useLoad } from '../../shell/hooks';
import { guardUnsaved } from '../../shell/unsaved';
import { decodeFile, encodeFile, type FileEncoding } from './file-text';

export interface Draft {
  file: PolicyFile;
  saved: string;
  tag: string;
  encoding: FileEncoding;
  text: string;
}

const drafts = signal<Partial<Record<PolicyFile, Draft>>>({});

export function isChanged(draft: Draft | undefined): draft is Draft {
  return draft !== undefined && draft.text !== draft.saved;
}

guardUnsaved(() => Object.values(drafts.value).some(isChanged));

export function setDraft(file: PolicyFile, draft: Draft | undefined): void {
  drafts.value = { ...drafts.value, [file]: draft };
}

export function useDrafts(): Partial<Record<PolicyFile, Draft>> {
  return drafts.value;
}

export async function reloadDraft(file: PolicyFile): Promise<Draft> {
  const response = await request('GET', path`/policy/${file}`);
  const { text, encoding } = decodeFile(await response.arrayBuffer());
  const draft = { file, saved: text, text, encoding, tag: response.headers.get('etag') ?? '' };
  setDraft(file, draft);
  return draft;
}

export function useDraft(file: PolicyFile): Load<Draft> {
  const draft = useDrafts()[file];
  const load = useLoad(async () => (isChanged(draft) ? draft : reloadDraft(file)), file);
  return { ...load, data: load.data && draft };
}

export type Checked = Outline & { text: string };

export function useOutline({ file, text, encoding }: Draft): Load<Checked> {
  const check = async (): Promise<Checked> => ({
    ...(await send<Outline>('POST', path`/policy/${file}/check`, { body: encodeFile(text, encoding) })),
    text,
  });
  return useLoad(check, text, { debounce: text.length > 100_000 ? 600 : 120 });
}
