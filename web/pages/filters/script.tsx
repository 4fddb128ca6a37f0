import type { FilterScriptState } from '../../../server/schema/filters';
import { Card, Stats } from '../../components/page';
import { Loaded, Notice, Problem, Tag } from '../../components/states';
import { toast } from '../../components/toast';
import { mayChange, send } from '../../shell/api';
import { number, when } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';

const states = { running: ['good', 'Running'], failing: ['warn', 'Failed lately'], paused: ['bad', 'Paused'] } as const;

function Details({ script }: { script: FilterScriptState }) {
  const { state, path, lastFailure } = script;
  if (state === 'none')
    return (
      <p class="faint">
        There is none. To judge articles by your own code, start the server with TIDINGS_FILTER_SCRIPT.
      </p>
    );
  const [tone, title] = states[state];
  return (
    <div class="stack">
      <p>
        <Tag tone={tone}>{title}</Tag> <code>{path}</code>
      </p>
      <Stats
        items={[
          ['Passed', number(script.passed), 'since the server started'],
          ['Refused', number(script.refused)],
          ['Failed', number(script.failed), 'taken unjudged'],
          ['Skipped', number(script.skipped), 'taken while it was paused'],
        ]}
      />
      {lastFailure && (
        <Notice tone={state === 'running' ? 'plain' : tone}>
          It last failed at {when(lastFailure.time)}
          {lastFailure.id && ` on ${lastFailure.id}`}: {lastFailure.cause}.
          {state === 'paused' && ' It is tried again within a minute.'}
        </Notice>
      )}
    </div>
  );
}

export function ScriptCard() {
  const script = useGet<FilterScriptState>('/filters/script', {}, { every: 3000 });
  const action = useAction();
  const reload = async (): Promise<void> => {
    await send('POST', '/filters/script/reload');
    toast('Reloaded the filter script');
    script.reload();
  };
  const button = mayChange() && script.data?.path && (
    <button type="button" disabled={action.busy} onClick={() => action.run(reload)}>
      Reload the script
    </button>
  );
  return (
    <Card title="Filter script" actions={button}>
      <Problem error={action.error} />
      <Loaded of={script}>{(data) => <Details script={data} />}</Loaded>
    </Card>
  );
}
