// Starting a trial, and watching it.
import type { TrialProgress, TrialResults } from '../../../server/schema/trials';
import { Problem, Progress } from '../../components/states';
import { mayChange, send } from '../../shell/api';
import { useAction, useGet } from '../../shell/hooks';

export function useTrial(trial: TrialProgress['trial']) {
  const action = useAction();
  const results = useGet<TrialResults>('/trials', {}, { every: action.busy ? 500 : 3000 });
  const running = results.data?.running;
  const button = mayChange() && (
    <button
      type="button"
      class="primary"
      disabled={action.busy || Boolean(running)}
      onClick={() => action.run(() => send('POST', `/trials/${trial}`))}
    >
      Run the {trial}
    </button>
  );
  const status = (
    <>
      {(action.busy || running) && (
        <Progress label={`Running the ${running?.trial ?? trial}`} done={running?.done} total={running?.total} />
      )}
      <Problem error={action.error} />
    </>
  );
  return { results, button, status };
}
