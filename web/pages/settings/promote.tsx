import { useState } from 'preact/hooks';
import type { Promotion } from '../../../server/schema/object-store';
import { FormDialog } from '../../components/dialog';
import { Loaded, Notice, Progress } from '../../components/states';
import { toast } from '../../components/toast';
import { send } from '../../shell/api';
import { fromNow, number, when } from '../../shell/format';
import { useLoad } from '../../shell/hooks';
import { loadSession } from '../../shell/session';

function Consequences({ plan: { site, lastWritten, copiedAt, skippedNumbers } }: { plan: Promotion }) {
  return (
    <>
      <Notice tone="warn">
        <strong>{site}</strong> last wrote to the bucket {fromNow(lastWritten)}. If it is still running, it stops taking
        articles. This cannot be undone.
      </Notice>
      <p>What it took after {when(copiedAt)} is only there. You can download those articles from its console.</p>
      <p>Every group skips {number(skippedNumbers)} numbers, so that none is given twice.</p>
      <p>Newsreaders have to connect again, and you may have to sign in again.</p>
    </>
  );
}

function PromoteDialog({ onClose }: { onClose(): void }) {
  const plan = useLoad(() => send<Promotion>('POST', '/promote', { query: { dryRun: true } }), 'once');
  const [running, setRunning] = useState(false);
  const promote = async (): Promise<void> => {
    setRunning(true);
    const { site } = await send<Promotion>('POST', '/promote').finally(() => setRunning(false));
    toast(`This is ${site} now. Point its neighbours and posters here.`);
    // The site's sessions have taken the place of the standby's, and this browser may or may not have one of those.
    await loadSession();
  };
  return (
    <FormDialog
      title="Make this standby the site?"
      verb="Promote"
      danger
      disabled={!plan.data}
      onSubmit={promote}
      onClose={onClose}
    >
      <Loaded of={plan}>{(data) => <Consequences plan={data} />}</Loaded>
      {running && <Progress label="Taking over" />}
    </FormDialog>
  );
}

export function Promote() {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" class="danger" onClick={() => setAsking(true)}>
        Promote
      </button>
      {asking && <PromoteDialog onClose={() => setAsking(false)} />}
    </>
  );
}
