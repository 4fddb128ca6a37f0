import { headersOf } from '../../../server/base/mime';
import type { Setting } from '../../../server/schema/accounts';
import type { Posted, Trace } from '../../../server/schema/articles';
import { DialogButton } from '../../components/dialog';
import { Field, type Values } from '../../components/forms';
import { toast } from '../../components/toast';
import { FieldError, get, path, readsAll, request, send, session } from '../../shell/api';
import { useLoad } from '../../shell/hooks';
import { go, href } from '../../shell/route';
import { userKey } from '../../shell/session';

/** RFC 2047 words of at most 75 characters, each of whole characters. */
function encodedWords(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  const base64 = (part: string): string => btoa(String.fromCharCode(...new TextEncoder().encode(part)));
  return (text.match(/.{1,11}/gsu) ?? []).map((part) => `=?UTF-8?B?${base64(part)}?=`).join('\n ');
}

const fieldsAtFault: Partial<Record<Posted['verdict'], string>> = { unwanted: 'groups', unapproved: 'groups' };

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
  const article = new Blob([lines.join('\n')]);
  const {
    id,
    verdict,
    detail = '',
    moderation,
  } = await send<Posted>('POST', '/posts', { body: article, alsoAccept: 422 });
  if (verdict !== 'accepted' && !moderation) throw new FieldError(detail, fieldsAtFault[verdict]);
  localStorage.setItem(userKey('from'), from);
  if (moderation) toast(`It has gone to the moderator of ${moderation.group}.`);
  go(href(['articles', 'id', id]));
}

export function mayPost(): boolean {
  return Boolean(session.value?.may?.post);
}

export function CancelNote() {
  const settings = useLoad(async () => (readsAll() ? get<{ settings: Setting[] }>('/settings') : undefined), '').data
    ?.settings;
  const obeyed = settings && settings.find(({ name }) => name === 'cancels')?.value !== 'none';
  return (
    <p>
      It goes from every site that obeys the cancel. {obeyed && 'This site does.'}
      {obeyed === false && 'This site obeys none, so the post stays here unless an admin removes it.'}
    </p>
  );
}

/** The server adds the key, if it is this user's to give, and the approval of a post in a moderated group. */
export async function cancelPost(id: string): Promise<void> {
  const headers = await headersOf(await (await request('GET', path`/articles/${id}`)).text());
  const kept = ['From', 'Newsgroups', 'Distribution'].flatMap((name) =>
    headers.has(name.toLowerCase()) ? `${name}: ${headers.get(name.toLowerCase())}` : [],
  );
  const lines = [...kept, `Subject: cmsg cancel ${id}`, `Control: cancel ${id}`, '', 'Cancelled by its poster.\n'];
  const { moderation } = await send<Posted>('POST', '/posts', { body: new Blob([lines.join('\n')]) });
  if (moderation) return toast(`The cancel has gone to the moderator of ${moderation.group}.`);
  const { state } = await get<Trace>(path`/articles/${id}/trace`);
  toast(
    state === 'live'
      ? 'The cancel was posted, but this site did not obey it. The post is still here.'
      : 'The cancel was posted.',
  );
}

export function Post({ group }: { group?: string }) {
  if (!mayPost()) return null;
  return (
    <DialogButton label="Post an article" title="Post an article" verb="Post" wide onSubmit={post}>
      <Field label="From" hint="Such as Ada Example <ada@example.org>.">
        <input
          name="from"
          required
          pattern=".*\S@\S.*"
          title="Give a mail address."
          defaultValue={localStorage.getItem(userKey('from')) ?? ''}
        />
      </Field>
      <Field label="Newsgroups" hint="It goes to every neighbour that takes them.">
        <input name="groups" class="mono" required pattern=".*[^\s,].*" title="Name a group." defaultValue={group} />
      </Field>
      <Field label="Subject">
        <input name="subject" required pattern=".*\S.*" title="Give a subject." autocomplete="off" />
      </Field>
      <Field label="Text">
        <textarea name="body" rows={10} required />
      </Field>
    </DialogButton>
  );
}
