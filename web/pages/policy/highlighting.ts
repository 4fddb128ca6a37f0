// Colours for the policy files. It only tints words: what a file means is the server's parser's business.
import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { tags } from '@lezer/highlight';
import type { PolicyFile } from '../../../server/schema/policy';

interface Place {
  field: number;
  continued: boolean;
}

const PATTERNS = 'patterns';

const fieldsOf: Record<PolicyFile, (string | null)[]> = {
  sys: ['typeName', PATTERNS, 'keyword', 'comment'],
  explist: [PATTERNS, 'keyword', 'number', 'typeName'],
  active: [null, 'number', 'number', 'keyword'],
  newsgroups: ['typeName'],
  moderators: [PATTERNS, 'typeName'],
};

function tokenOf(file: PolicyFile, stream: StringStream, place: Place): string | null {
  const hasColons = file === 'sys' || file === 'moderators';
  if (stream.sol()) {
    if (stream.match(/^\s*#.*/)) return 'comment';
    if (!place.continued) place.field = 0;
    place.continued = file === 'sys' && /\\\s*$/.test(stream.string);
    if (stream.eatSpace()) return null;
  }
  if (file === 'explist' && stream.match(/^#.*/)) return 'comment';
  if (stream.match(/^,\s*/)) return null;
  if (fieldsOf[file][place.field] === PATTERNS && stream.match(/^wildmat\s+/)) return 'keyword';
  if (stream.match(hasColons ? /^:/ : /^\s+/)) {
    place.field++;
    return null;
  }
  if (file === 'explist' && place.field === 0 && stream.match(/^\/\w+\//)) return 'keyword';
  if (!stream.match(hasColons ? /^[^\s,:/\\]+/ : /^[^\s,]+/)) {
    stream.next();
    return null;
  }
  const kind = fieldsOf[file][place.field] ?? null;
  return kind === PATTERNS ? (/^[!@]/.test(stream.current()) ? 'deleted' : 'inserted') : kind;
}

const style = HighlightStyle.define([
  { tag: tags.comment, color: 'var(--faint)' },
  { tag: tags.typeName, color: 'var(--accent)', fontWeight: '600' },
  { tag: tags.keyword, color: 'var(--series-3)' },
  { tag: tags.number, color: 'var(--warn)' },
  { tag: tags.inserted, color: 'var(--good)' },
  { tag: tags.deleted, color: 'var(--bad)' },
]);

export function highlighting(file: PolicyFile): Extension {
  const language = StreamLanguage.define<Place>({
    startState: () => ({ field: 0, continued: false }),
    token: (stream, place) => tokenOf(file, stream, place),
  });
  return [language, syntaxHighlighting(style)];
}
