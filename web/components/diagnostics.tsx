import type { Diagnostic } from '../../server/schema/policy';
import { counted, sentence } from '../shell/format';
import { Notice } from './states';

const SHOWN = 8;

/** One with no line is about the whole file. */
export type Remark = Pick<Diagnostic, 'message'> & Partial<Diagnostic>;

export function Diagnostics({ errors, warnings }: { errors: Remark[]; warnings: Remark[] }) {
  const all = [...errors.map((one) => ({ ...one, grave: true })), ...warnings.map((one) => ({ ...one, grave: false }))];
  if (all.length === 0) return null;
  return (
    <div class="stack tight" aria-live="polite">
      {all.slice(0, SHOWN).map(({ line, column, message, grave }) => (
        <Notice key={`${line} ${column} ${message}`} tone={grave ? 'bad' : 'warn'}>
          <strong>
            {grave ? 'Error' : 'Warning'}
            {line && `, line ${line}`}.
          </strong>{' '}
          {sentence(message)}
        </Notice>
      ))}
      {all.length > SHOWN && <small>And {counted(all.length - SHOWN, 'more message')}.</small>}
    </div>
  );
}
