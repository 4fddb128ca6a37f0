// Reads a newgroup, rmgroup or checkgroups message (RFC 5537 section 5.2). Text is Latin-1, so a character is a byte.
import { isUtf8 } from 'node:buffer';
import type { ControlRule } from '../schema/controls.js';
import { coverOf } from './patterns.js';

export type Verb = ControlRule['verbs'][number];

export interface ListedGroup {
  name: string;
  moderated: boolean;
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

export class Message {
  readonly body: string;
  private readonly headers = new Map<string, string[]>();

  constructor(article: Buffer) {
    const text = article.toString('latin1').replaceAll('\r\n', '\n');
    const end = text.includes('\n\n') ? text.indexOf('\n\n') : text.length;
    this.body = text.slice(end + 2);
    for (const header of text.slice(0, end).split(/\n(?![ \t])/)) {
      const name = header.slice(0, header.indexOf(':')).toLowerCase();
      const values = this.headers.get(name) ?? [];
      values.push(header.slice(name.length + 1).trim());
      this.headers.set(name, values);
    }
  }

  all(name: string): string[] {
    return this.headers.get(name.toLowerCase()) ?? [];
  }

  header(name: string): string {
    return this.all(name)[0] ?? '';
  }

  /** The bare address of Sender, or else of From, as INN takes it. */
  get sender(): string {
    const text = (this.header('Sender') || this.header('From')).slice(0, 500);
    return (/<([^<>]*)>/.exec(text)?.[1] ?? text.replace(/\([^()]*\)/g, '')).trim().toLowerCase();
  }
}

/** RFC 5536 section 3.1.4, less the names that it reserves. */
export function isOrdinaryName(name: string): boolean {
  return (
    name.length <= 200 &&
    /^[\w+-]+(\.[\w+-]+)*$/.test(name) &&
    !/^(example|to|control)(\.|$)|^(poster|junk)$|(^|\.)(all|ctl)(\.|$)/.test(name)
  );
}

function inUtf8(text: string, message: Message): string {
  const bytes = Buffer.from(text, 'latin1');
  if (isUtf8(bytes)) return text;
  const charset = /charset="?([\w-]+)/i.exec(`${message.header('Content-Type')} ${message.body.slice(0, 4000)}`)?.[1];
  try {
    return Buffer.from(new TextDecoder(charset ?? 'latin1').decode(bytes)).toString('latin1');
  } catch {
    return Buffer.from(text).toString('latin1');
  }
}

/** Its lines have a name, and perhaps a tab and a description. Old lists have blanks for the tab. */
function listedIn(text: string, message: Message): ListedGroup[] {
  return text.split('\n').flatMap((line) => {
    const [, name = '', gap = '', rest = ''] = /^([\w+.-]+)(?:([ \t]+)(.*))?$/s.exec(line.slice(0, 500)) ?? [];
    if (!isOrdinaryName(name) || !(name.includes('.') || gap.includes('\t'))) return [];
    const description = inUtf8(rest.replace(/[^ -~\x80-\xff]/g, ' ').replace(/ +$/, ''), message);
    return [{ name, moderated: description.endsWith('(Moderated)'), description: description || undefined }];
  });
}

function listOfCheckgroups(message: Message): string {
  if (/base64|quoted-printable/i.test(message.header('Content-Transfer-Encoding')))
    throw new Error('its list is encoded for transfer, which is not read');
  const type = message.header('Content-Type');
  const boundary = /^multipart\//i.test(type) && /boundary=(?:"([^"]+)"|([^\s;]+))/i.exec(type);
  if (!boundary) return message.body;
  const parts = message.body.split(`--${boundary[1] ?? boundary[2]}`);
  const part = parts.find((one) => /^Content-Type: *application\/news-checkgroups/im.test(one));
  if (!part) throw new Error('it has no part of the type application/news-checkgroups');
  return part.slice(part.indexOf('\n\n'));
}

function readCheckgroups(words: string[], message: Message): Request {
  const serial = /^#(\d{1,40})$/.exec(words.at(-1) ?? '')?.[1];
  const given = serial === undefined ? words : words.slice(0, -1);
  if (given.some((word) => !isOrdinaryName(word.replace(/^!/, '')))) throw new Error('its scope cannot be read');
  const listed = listedIn(listOfCheckgroups(message), message);
  const hierarchies = given.some((word) => !word.startsWith('!'))
    ? []
    : listed.map(({ name }) => name.replace(/\..*/, ''));
  const scope = [...new Set([...given, ...hierarchies])].sort();
  if (scope.length > MOST_SCOPES) throw new Error(`it spans more than ${MOST_SCOPES} hierarchies`);
  const covers = coverOf(scope.join(','));
  const groups = [...new Map(listed.filter(({ name }) => covers(name)).map((group) => [group.name, group])).values()];
  if (groups.length === 0) throw new Error('it lists no group within its scope');
  return { verb: 'checkgroups', groups, scope, serial };
}

/** Throws an Error that says why it cannot be obeyed. */
export function requestOf(message: Message): Request {
  const [first = '', ...words] = message.header('Control').split(/\s+/);
  const verb = first.toLowerCase() as Verb;
  if (!message.header('Approved')) throw new Error('it has no Approved header');
  if (verb === 'checkgroups') return readCheckgroups(words, message);
  const [name = '', ...flags] = words;
  const flag = flags.join(' ').toLowerCase();
  if (!isOrdinaryName(name)) throw new Error('it names no group that RFC 5536 allows to be made or removed');
  if (flag && !(verb === 'newgroup' && /^(un)?moderated$/.test(flag))) throw new Error('it has an unknown flag');
  const described = verb === 'newgroup' ? listedIn(message.body, message) : [];
  const description = described.find((group) => group.name === name && group.description)?.description;
  return { verb, groups: [{ name, moderated: flag === 'moderated', description }], scope: [] };
}
