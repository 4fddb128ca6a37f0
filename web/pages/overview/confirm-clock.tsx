import type { ClockState } from '../../../server/schema/clock';
import type { ExpireReport } from '../../../server/schema/expire';
import { DialogButton } from '../../components/dialog';
import { Loaded } from '../../components/states';
import { send } from '../../shell/api';
import { counted, when } from '../../shell/format';
import { useLoad } from '../../shell/hooks';

function Cost() {
  const preview = useLoad(() => send<ExpireReport>('POST', '/expire', { body: { dryRun: true } }), 'once');
  return (
    <Loaded of={preview}>
      {({ expired }) => (
        <p>Scheduled expire then goes on. By this clock, {counted(expired, 'article')} would expire.</p>
      )}
    </Loaded>
  );
}

export function ConfirmClock({ clock, onDone }: { clock: ClockState; onDone(): void }) {
  return (
    <DialogButton
      label="Confirm the clock"
      title="Is the clock right?"
      verb="It is right"
      onSubmit={() => send('POST', '/clock/confirm', { body: { now: clock.now } }).then(onDone)}
    >
      <p>
        The server's clock says <strong>{when(clock.now)}</strong>, and {when(clock.expected)} was expected.
      </p>
      <Cost />
    </DialogButton>
  );
}
