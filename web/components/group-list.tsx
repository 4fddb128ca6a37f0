// Takes someone's list of groups from a file or a URL, filtered by pattern.
import { FieldError, request } from '../shell/api';
import { Field, FileField, type Values } from './forms';

export function GroupListFields({ onFile }: { onFile(file: File | undefined): void }) {
  return (
    <>
      <FileField label="An active file" hint="Plain or gzipped. A saved LIST reply will do." onFile={onFile} />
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
  if (!file && !url) throw new FieldError('choose a file, or give a URL', 'url');
  if (file && url) throw new FieldError(`${file.name} is chosen too; clear the file or the URL`, 'url');
  const list = await (await request('POST', '/groups/filter', { query: { patterns, url }, body: file })).blob();
  if (list.size === 0) throw new FieldError(`no group in that list matches "${patterns}"`, 'patterns');
  return list;
}
