import { headersOf } from '../../../server/base/mime';
import type { Posted } from '../../../server/schema/articles';
import { DialogButton } from '../../components/dialog';
import { Field, type Values } from '../../components/forms';
import { mayChange, path, request, send, session } from '../../shell/api';
import { go, href } from '../../shell/route';
import { userKey } from '../../shell/session';

/** RFC 2047 words of at most 75 characters, each of whole characters. */
function encodedWords(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  const base64 = (part: string): string => btoa(String.fromCharCode(...new TextEncoder().encode(part)));
  return (text.match(/.{1,11}/gsu) ?? []).map((part) => `=?UTF-8?B?${base64(part)}?=`).join('\n ');
}

async function post({ from = '', groups = '', subject = '', body = '' }: Values): Promise<void> {
  const [, name = '', address = ''] = /^(.*?)\s*(<[^<>]*>|\S*)$/.exec(from.trim()) ?? [];
  const lines = [
    `From: ${encodedWords(name)} ${address}`.replace('  ', ' '),
    `Newsgroups: ${groups.match(/[^\s,]+/g)?.join(',')}`,
    `Subject: ${encodedWords(subject.trim())}`,
    'MIME-Version: 1.0',
    'Content-Type: text/plain; charset=UTF-8',
    'Content-Transfer-Encoding: 8bit',
    '',
    body.replace(/\r\n/g, '\n').replace(/\n?$/, '\n'),
  ];
  const { id } = await send<Posted>('POST', '/posts', { body: new Blob([lines.join('\n')]) });
  localStorage.setItem(userKey('from'), from);
  go(href(['articles', 'id', id]));
}

export function mayPost(): boolean {
  return mayChange() || Boolean(session.value?.user?.mayPost);
}

/** The server adds the key, if it is this user's to give. */
export async function cancelPost(id: string): Promise<void> {
  const headers = await headersOf(await (await request('GET', path`/articles/${id}`)).text());
  const kept = ['From', 'Newsgroups', 'Distribution'].flatMap((name) =>
    headers.has(name.toLowerCase()) ? `${name}: ${headers.get(name.toLowerCase())}` : [],
  );
  const lines = [...kept, `Subject: cmsg cancel ${id}`, `Control: cancel ${id}`, '', 'Cancelled by its poster.\n'];
  await send('POST', '/posts', { body: new Blob([lines.join('\n')]) });
}

export function Post({ group }: { group?: string }) {
  if (!mayPost()) return null;
  return (
    <DialogButton label="Post an article" title="Post an article" verb="Post" wide onSubmit={post}>
      <Field label="From" hint="Such as Ada Example <ada@example.org>.">
        <input name="from" required defaultValue={localStorage.getItem(userKey('from')) ?? ''} />
      </Field>
      <Field label="Newsgroups" hint="It goes to every neighbour that takes them.">
        <input name="groups" class="mono" required defaultValue={group} />
      </Field>
      <Field label="Subject">
        <input name="subject" required autocomplete="off" />
      </Field>
      <Field label="Text">
        <textarea name="body" rows={10} required />
      </Field>
    </DialogButton>
  );
}
