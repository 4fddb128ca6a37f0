// What a change alters, and what it costs.
import type { ChangePart, ChangeReport } from '../../server/schema/changes';
import { counted, number, sentence } from '../shell/format';
import { Diagnostics, type Remark } from './diagnostics';
import { DiffView } from './diff-view';
import { PolicyEffect } from './policy-effect';
import { Notice } from './states';

const headings: Partial<Record<ChangePart['subject'], string>> = {
  setting: 'Settings',
  neighbour: 'Neighbour',
  user: 'User',
  filters: 'Filters',
  access: 'Access',
  rules: 'Control rules',
  key: 'Key',
  nocem: 'NoCeM',
};

export function losesAnything({ loses }: ChangeReport): boolean {
  return loses.articles + loses.queueEntries > 0;
}

function Losses({ loses: { articles, queueEntries } }: ChangeReport) {
  const lost = [
    articles > 0 && counted(articles, 'stored article'),
    queueEntries > 0 && `${number(queueEntries)} queue ${queueEntries === 1 ? 'entry' : 'entries'}`,
  ];
  return (
    <Notice tone="bad">
      <strong>This deletes {lost.filter(Boolean).join(' and ')}.</strong>{' '}
      {articles > 0 && 'Once an article is expired or evicted, reverting the change does not bring it back.'}
    </Notice>
  );
}

/** The server puts a warning about what has left sys or active at the file's first byte, for want of a place. */
function warningsOf({ subject, warnings = [] }: ChangePart): Remark[] {
  if (subject !== 'sys' && subject !== 'active') return warnings;
  return warnings.map((one) => (one.line === 1 && one.column === 1 ? { message: one.message } : one));
}

function Part({ part }: { part: ChangePart }) {
  const { subject, name, diff, effect } = part;
  return (
    <div class="stack tight">
      <h3>
        {headings[subject] ?? subject} {subject !== 'setting' && name}
      </h3>
      {diff ? <DiffView diff={diff} /> : <small>Its revisions have been pruned.</small>}
      {effect && <h3>{subject === 'explist' ? 'If expire ran now' : 'The effect'}</h3>}
      {effect && <PolicyEffect effect={effect} />}
      <Diagnostics errors={[]} warnings={warningsOf(part)} />
    </div>
  );
}

/** The settings of one change are shown as one list. What a migration notes for its next run is not shown. */
export function Parts({ parts }: { parts: ChangePart[] }) {
  const settings = parts.filter(({ subject }) => subject === 'setting');
  const others = parts.filter(({ subject }) => subject !== 'setting' && subject !== 'migration');
  const lines = settings.flatMap(({ diff }) => diff?.lines ?? []);
  return (
    <>
      {settings.length > 0 && (
        <Part part={{ subject: 'setting', diff: { added: settings.length, removed: settings.length, lines } }} />
      )}
      {others.map((part) => (
        <Part key={`${part.subject} ${part.name}`} part={part} />
      ))}
    </>
  );
}

export function ChangeView({ change }: { change: ChangeReport }) {
  const costly = losesAnything(change);
  return (
    <>
      {costly && <Losses {...change} />}
      {change.notes.map((note) => (
        <Notice key={note} tone="warn">
          {sentence(note)}
        </Notice>
      ))}
      <Parts parts={change.parts} />
      {!costly && change.parts.length === 0 && <p class="faint">Nothing would change.</p>}
    </>
  );
}
