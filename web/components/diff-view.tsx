import type { Diff } from '../../server/schema/policy';
import { counted } from '../shell/format';

export function DiffView({ diff: { added, removed, lines } }: { diff: Diff }) {
  if (added + removed === 0) return <p class="faint">No line differs.</p>;
  const drawn = lines.map(({ kind, text }) => {
    if (kind === 'added') return <ins>+&nbsp;{text}</ins>;
    if (kind === 'removed') return <del>−&nbsp;{text}</del>;
    return kind === 'gap' ? <small>… {text}</small> : <span>&nbsp;&nbsp;{text}</span>;
  });
  return (
    <div class="stack tight">
      <small>
        {counted(added, 'line')} added, {removed.toLocaleString('en-US')} removed
      </small>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus */}
      <section class="diff" aria-label="Changes" tabIndex={0}>
        {drawn}
      </section>
    </div>
  );
}
