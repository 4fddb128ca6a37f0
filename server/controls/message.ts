// Reads a newgroup, rmgroup or checkgroups message (RFC 5537 section 5.2).
import { isUtf8 } from 'node:buffer';
import { firstCovering, formats } from '../core/formats.js';
import type { ControlRule, EncodingRule } from '../schema/controls.js';
import { charsetsFor } from './encodings.js';

export type Verb = ControlRule['verbs'][number];

export interface ListedGroup {
  name: string;
  moderated: boolean;
  /** UTF-8, with a character for each byte. Requests are stored in this form. */
  description?: string;
}

export interface Request {
  verb: Verb;
  groups: ListedGroup[];
  /** Of a checkgroups: the hierarchies for which its list is whole. */
  scope: string[];
  serial?: string;
}

const MOST_SCOPES = 100;
const LONGEST_DESCRIPTION = 500;
const MODERATED = '(Moderated)';

/** Its headers are Latin-1, so a character is a byte. */
export class Message {
  readonly body: Buffer;
  private readonly headers = new Map<string, string[]>();
  private readonly leads = new Map<string, string>();

  constructor(readonly article: Buffer) {
    const { headers, body } = formats.splitArticle(article);
    this.body = body;
    for (const { name, value, lead } of headers) {
      this.leads.set(name.toString('latin1').toLowerCase(), lead.toString('latin1'));
      const values = this.all(name.toString('latin1'));
      values.push(value.toString('latin1'));
      this.headers.set(name.toString('latin1').toLowerCase(), values);
    }
  }

  all(name: string): string[] {
    return this.headers.get(name.toLowerCase()) ?? [];
  }

  header(name: string): string {
    return this.all(name)[0] ?? '';
  }

  /** As pgpverify takes it, which drops only the first blank after the colon. */
  signedValue(name: string): string {
    return (this.leads.get(name.toLowerCase())?.replace(/^[ \t]/, '') ?? '') + this.header(name);
  }

  /** The bare address of Sender, or else of From, as INN takes it. */
  get sender(): string {
    const text = (this.header('Sender') || this.header('From')).slice(0, 500);
    return (/<([^<>]*)>/.exec(text)?.[1] ?? text.replace(/\([^()]*\)/g, '')).trim().toLowerCase();
  }
}

/** Picks the lines that have a name, and perhaps a tab and a description, from among prose. Old lists have blanks for the tab. */
function listedIn(list: Buffer): ListedGroup[] {
  return list
    .toString('latin1')
    .split('\n')
    .flatMap((line) => {
      const [, name = '', gap = '', rest = ''] = /^([\w+.-]{1,500})(?:([ \t]+)(.*))?$/s.exec(line) ?? [];
      if (!(name.includes('.') || gap.includes('\t')) || !formats.isControllableName(name)) return [];
      const whole = rest.replace(/[^ -~\x80-\xff]/g, ' ').replace(/(?<! ) +$/, '');
      const moderated = whole.endsWith(MODERATED);
      const shortened = `${whole.slice(0, LONGEST_DESCRIPTION).replace(/ [^ ]*$/, '')}${moderated ? ` ${MODERATED}` : ''}`;
      return [{ name, moderated, description: (whole.length > LONGEST_DESCRIPTION ? shortened : whole) || undefined }];
    });
}

/** A list is put together from many people's lines, so unless a rule applies, UTF-8 is kept whatever the label says. */
async function groupsListedBy(message: Message, verb: Verb, encodings: EncodingRule[]): Promise<ListedGroup[]> {
  const { partOf, decodeText } = await import('../base/mime.js'); // loaded late, for a quicker start
  const contentType = message.header('Content-Type');
  const multipart = /^multipart\/.*boundary=/is.test(contentType);
  const type = verb === 'checkgroups' ? 'application/news-checkgroups' : 'application/news-groupinfo';
  const part = multipart ? await partOf(message.article, type) : undefined;
  if (multipart && !part && verb === 'checkgroups') throw new Error(`it has no part of the type ${type}`);
  const text = part ? Buffer.from(part) : message.body;
  const heading = verb === 'newgroup' ? text.toString('latin1').search(/^For your newsgroups file:/im) : 0;
  const groups = listedIn(text.subarray(Math.max(heading, 0)));

  const start = part ? Math.max(0, message.body.indexOf(type)) : 0; // the library does not give a part's charset
  const labelled = `${part ? '' : contentType} ${message.body.toString('latin1', start, start + 4000)}`;
  const label = /charset="?[\w-]+"?/i.exec(labelled)?.[0] ?? '';
  const charsets = await charsetsFor(
    encodings,
    { sender: message.sender, labelled: label !== '' },
    groups.map(({ name }) => name),
  );
  const others: ListedGroup[] = [];
  for (const [index, group] of groups.entries()) {
    const [own, charset] = [Buffer.from(group.description ?? '', 'latin1'), charsets[index]];
    if (charset)
      group.description =
        Buffer.from(new TextDecoder(charset).decode(own).replace(/\p{Cc}/gu, ' ')).toString('latin1') || undefined;
    else if (!isUtf8(own)) others.push(group);
  }
  const bytes = Buffer.from(others.map(({ description }) => description).join('\n'), 'latin1');
  const decoded = Buffer.from(await decodeText(bytes, label))
    .toString('latin1')
    .split('\n');
  for (const [index, group] of others.entries()) group.description = decoded[index] || undefined;
  return groups;
}

async function readCheckgroups(words: string[], message: Message, encodings: EncodingRule[]): Promise<Request> {
  const serial = /^#(\d+)$/.exec(words.at(-1) ?? '')?.[1];
  const given = serial === undefined ? words : words.slice(0, -1);
  if (given.some((word) => !formats.isControllableName(word.replace(/^!/, ''))))
    throw new Error('its scope cannot be read');
  if (/base64|quoted-printable/i.test(message.header('Content-Transfer-Encoding')))
    throw new Error('its list is encoded for transfer, which is not read');
  const listed = await groupsListedBy(message, 'checkgroups', encodings);
  const hierarchies = given.some((word) => !word.startsWith('!'))
    ? []
    : listed.map(({ name }) => name.replace(/\..*/, ''));
  const named = [...new Set([...given, ...hierarchies])].sort();
  if (named.length > MOST_SCOPES) throw new Error(`it spans more than ${MOST_SCOPES} hierarchies`);
  // An exclusion wins even over a longer name, as it would not among patterns.
  const scope = named.filter((name) => !named.some((other) => `!${name}.`.startsWith(`${other}.`)));
  const places = await firstCovering(
    [scope.join(',')],
    listed.map(({ name }) => name),
  );
  const groups = [...new Map(listed.filter((_, i) => places[i] === 0).map((group) => [group.name, group])).values()];
  if (groups.length === 0) throw new Error('it lists no group within its scope');
  return { verb: 'checkgroups', groups, scope, serial };
}

/** Throws an Error that says why it cannot be obeyed. */
export async function requestOf(message: Message, encodings: EncodingRule[]): Promise<Request> {
  const [first = '', ...words] = message.header('Control').split(/\s+/);
  const verb = first.toLowerCase() as Verb;
  if (!message.header('Approved')) throw new Error('it has no Approved header');
  if (verb === 'checkgroups') return readCheckgroups(words, message, encodings);
  const [name = '', ...flags] = words;
  const flag = flags.join(' ').toLowerCase();
  if (!formats.isControllableName(name))
    throw new Error('it names no group that RFC 5536 allows to be made or removed');
  if (flag && !(verb === 'newgroup' && /^(un)?moderated$/.test(flag))) throw new Error('it has an unknown flag');
  const described = verb === 'newgroup' ? await groupsListedBy(message, verb, encodings) : [];
  const description = described.find((group) => group.name === name && group.description)?.description;
  return { verb, groups: [{ name, moderated: flag === 'moderated', description }], scope: [] };
}
