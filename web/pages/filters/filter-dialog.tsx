import { useState } from 'preact/hooks';
import { decodeWords } from '../../../server/base/mime';
import type { Filter, FilterTrial } from '../../../server/schema/filters';
import { filterKinds, filterModes } from '../../../server/schema/names';
import { Dialog } from '../../components/dialog';
import { Field, Form, optionalNumber, type Values } from '../../components/forms';
import { Notice, Problem } from '../../components/states';
import { Table } from '../../components/table';
import { send } from '../../shell/api';
import { counted, number } from '../../shell/format';
import { useAction } from '../../shell/hooks';
import { kinds, modeNames, type Value } from './kinds';

function filterOf({ test: _, limit, minutes, except, ...words }: Values): Filter {
  return {
    ...words,
    limit: optionalNumber(limit),
    minutes: optionalNumber(minutes),
    except: except || undefined,
  } as Filter;
}

function Trial({ trial: { tried, hits, first } }: { trial: FilterTrial }) {
  return (
    <div class="stack tight" role="status">
      <Notice>
        It hits {number(hits)} of the latest {counted(tried, 'article')}.
      </Notice>
      <Table
        label="The first hits"
        rows={first}
        first={8}
        total={hits}
        columns={[
          { head: 'Subject', cell: ({ id, subject }) => <bdi title={id}>{decodeWords(subject)}</bdi> },
          { head: 'Why', cell: ({ detail }) => <small>{detail}</small> },
        ]}
      />
    </div>
  );
}

interface Props {
  filter?: Filter;
  onSave(filter: Filter): Promise<void>;
  onClose(): void;
}

export function FilterDialog({ filter, onSave, onClose }: Props) {
  const action = useAction();
  const [kind, setKind] = useState(filter?.kind ?? 'size');
  const [mode, setMode] = useState(filter?.mode ?? 'log');
  const [per, setPer] = useState<string>(filter?.per ?? 'from');
  const [trial, setTrial] = useState<FilterTrial>();
  const saved = filter?.kind === kind ? filter : undefined;
  const submit = async (values: Values): Promise<void> =>
    values.test
      ? setTrial(await send<FilterTrial>('POST', '/filters/try', { body: filterOf(values) }))
      : onSave(filterOf(values)).then(onClose);
  const changed = (values: Values): void => {
    setKind(values.kind as Filter['kind']);
    setMode(values.mode as Filter['mode']);
    setTrial(undefined);
  };
  return (
    <Dialog title={filter ? `Edit ${filter.name}` : 'Add a filter'} wide onClose={onClose}>
      <Form class="stack" onInput={changed} onSubmit={(values) => action.run(() => submit(values))}>
        <div class="columns">
          <Field label="Name" hint="It appears in traces and refusals.">
            <input
              name="name"
              required
              pattern="[ -~]{1,60}"
              title="Use up to 60 ASCII characters."
              defaultValue={filter?.name}
              autocomplete="off"
            />
          </Field>
          <Field label="Kind">
            <select name="kind" value={kind}>
              {filterKinds.map((name) => (
                <option key={name} value={name}>
                  {kinds[name].title}
                </option>
              ))}
            </select>
          </Field>
          {Object.entries(kinds[kind].fields).map(([name, { label, hint, fresh, optional, choices }]) => {
            const value = `${saved?.[name as Value] ?? fresh}`;
            return (
              <Field key={kind + name} label={label} hint={hint}>
                {choices ? (
                  <select name={name} value={per} onInput={(event) => setPer(event.currentTarget.value)}>
                    {Object.entries(choices).map(([choice, title]) => (
                      <option key={choice} value={choice}>
                        {title}
                      </option>
                    ))}
                  </select>
                ) : (
                  <input
                    name={name}
                    required={!optional}
                    pattern={typeof fresh === 'number' ? '\\d+' : undefined}
                    defaultValue={value}
                    autocomplete="off"
                  />
                )}
              </Field>
            );
          })}
          <Field key={kind} label="Groups" hint="Patterns as in sys. One matching group is enough.">
            <input
              name="groups"
              class="mono"
              required
              defaultValue={saved ? (saved.groups ?? 'all') : kinds[kind].groups}
            />
          </Field>
          <Field label="Mode">
            <select name="mode" value={mode}>
              {filterModes.map((name) => (
                <option key={name} value={name}>
                  {modeNames[name]}
                </option>
              ))}
            </select>
          </Field>
        </div>
        {trial && <Trial trial={trial} />}
        <Problem error={action.error} />
        <div class="row right">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" name="test" value="yes" disabled={action.busy}>
            Try on recent articles
          </button>
          <button type="submit" class="primary" disabled={action.busy}>
            Save
          </button>
        </div>
      </Form>
    </Dialog>
  );
}
