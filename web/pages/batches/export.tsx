import { useState } from 'preact/hooks';
import { Field, Form, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { Problem } from '../../components/states';
import { FieldError, request, urlOf } from '../../shell/api';
import { counted } from '../../shell/format';
import { useAction, useGet } from '../../shell/hooks';

/** A download cannot say that it is empty or was refused, so its first bytes are asked for beforehand. */
async function download(query: Values): Promise<void> {
  if (query.since && query.until && query.until <= query.since)
    throw new FieldError('this must be later than the first date', 'until');
  const reader = (await request('GET', '/export', { query })).body?.getReader();
  const start = await reader?.read();
  await reader?.cancel();
  if (start?.done) throw new Error('no article is in those groups and between those dates');
  Object.assign(document.createElement('a'), { href: urlOf('/export', query), download: '' }).click();
}

export function Export() {
  const action = useAction();
  const [values, setValues] = useState<Values>({});
  const [tried, setTried] = useState<Values>();
  const submit = (given: Values): void => {
    setTried(values);
    action.run(() => download(given));
  };
  const groups = useGet<{ total: number }>(
    '/groups',
    { patterns: values.groups, withArticles: true, limit: 1 },
    { debounce: 200 },
  );
  const matches = groups.data ? `They match ${counted(groups.data.total, 'group')} with articles.` : '';
  return (
    <Card title="Take news out" note="For a spool tree, run tidings export --format tree on the server.">
      <Form class="stack narrow" onInput={setValues} onSubmit={submit}>
        <Field label="Groups" hint={`Patterns as in sys. ${matches}`}>
          <input name="groups" class="mono" defaultValue="all" />
        </Field>
        <div class="row starts">
          <Field label="Dated from" hint="From 00:00 UTC.">
            <input name="since" type="date" max="9999-12-31" />
          </Field>
          <Field label="And before" hint="Up to 00:00 UTC.">
            <input name="until" type="date" max="9999-12-31" />
          </Field>
          <Field label="As">
            <select name="format">
              <option value="batch">a batch</option>
              <option value="mbox">mbox</option>
              <option value="history">C News history</option>
            </select>
          </Field>
        </div>
        <Problem
          error={groups.error ?? (tried === values ? action.error : undefined)}
          field={groups.error && 'groups'}
        />
        <div class="row">
          <button type="submit" class="primary" disabled={action.busy || Boolean(groups.error)}>
            Download
          </button>
        </div>
      </Form>
    </Card>
  );
}
