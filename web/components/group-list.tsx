// Takes someone's list of groups from a file or a URL, filtered by pattern.
import { request } from '../shell/api';
import { Field, type Values } from './forms';

export function GroupListFields({ onFile }: { onFile(file: File | undefined): void }) {
  return (
    <>
      <Field label="An active file" hint="Plain or gzipped. A saved LIST reply will do.">
        <input type="file" onChange={(event) => onFile(event.currentTarget.files?.[0])} />
      </Field>
      <Field label="Or its URL">
        <input name="url" type="url" placeholder="https://" />
      </Field>
      <Field label="Groups to take" hint="Patterns as in sys, such as comp,sci,!comp.sys">
        <input name="patterns" class="mono" defaultValue="all" required />
      </Field>
    </>
  );
}

export async function fetchGroupList(file: File | undefined, { url, patterns }: Values): Promise<Blob> {
  if (!file && !url) throw new Error('choose a file, or give a URL');
  const list = await (
    await request('POST', '/groups/filter', { query: { patterns, url: file ? undefined : url }, body: file })
  ).blob();
  if (list.size === 0) throw new Error(`no group in that list matches "${patterns}"`);
  return list;
}
