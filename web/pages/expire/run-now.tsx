// Asks before a run, with the counts of a dry one.
import { useState } from 'preact/hooks';
import type { ExpireReport } from '../../../server/schema/expire';
import { FormDialog } from '../../components/dialog';
import { articlesLeaving, EndOfGrace } from '../../components/expiry-report';
import { Loaded } from '../../components/states';
import { send } from '../../shell/api';
import { counted, number } from '../../shell/format';
import { useLoad } from '../../shell/hooks';

function Cost({ report }: { report: ExpireReport }) {
  const { expiredLinks, evicted, dropped, archived, kept } = report;
  const leaving = articlesLeaving(report);
  const notes = [
    leaving > 0 && `This deletes ${counted(leaving, 'article')}, and keeps ${number(kept)}.`,
    leaving === 0 &&
      (expiredLinks > 0
        ? `This takes ${counted(expiredLinks, 'link')} of cross-posts, and no whole article.`
        : 'No article is due.'),
    evicted > 0 && `To make room, it evicts ${counted(evicted, 'article')} early.`,
    dropped > 0 && `It drops ${counted(dropped, 'article')} from feeds unsent.`,
    archived > 0 && `It first copies ${counted(archived, 'link')} to the archive.`,
  ];
  return (
    <>
      <p>{notes.filter(Boolean).join(' ')}</p>
      <EndOfGrace report={report} />
    </>
  );
}

function Question({ onRun, onClose }: { onRun(): void; onClose(): void }) {
  const dry = useLoad(() => send<ExpireReport>('POST', '/expire', { body: { dryRun: true } }), 'once');
  const danger = dry.data !== undefined && dry.data.expiredLinks + dry.data.dropped > 0;
  return (
    <FormDialog
      title="Run expire now?"
      verb="Run"
      danger={danger}
      disabled={!dry.data}
      onSubmit={async () => onRun()}
      onClose={onClose}
    >
      <Loaded of={dry}>{(report) => <Cost report={report} />}</Loaded>
    </FormDialog>
  );
}

export function RunNow({ disabled, onRun }: { disabled: boolean; onRun(): void }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="primary" disabled={disabled} onClick={() => setOpen(true)}>
        Run now
      </button>
      {open && <Question onRun={onRun} onClose={() => setOpen(false)} />}
    </>
  );
}
