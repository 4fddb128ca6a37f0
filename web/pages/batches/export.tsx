import { useState } from 'preact/hooks';
import { Field, Form, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { Problem } from '../../components/states';
import { urlOf } from '../../shell/api';
import { counted } from '../../shell/format';
import { useGet } from '../../shell/hooks';

export function Export() {
  const [values, setValues] = useState<Values>({});
  const groups = useGet<{ total: number }>(
    '/groups',
    { patterns: values.groups, withArticles: true, limit: 1 },
    { debounce: 200 },
  );
  return (
    <Card title="Take news out" note="For a spool tree, run tidings export --format tree on the server.">
      <Form class="stack narrow" onInput={setValues} onSubmit={() => {}}>
        <Field
          label="Groups"
          hint={`Patterns as in sys. ${groups.data ? `They match ${counted(groups.data.total, 'group')} with articles.` : ''}`}
        >
          <input name="groups" class="mono" defaultValue="all" />
        </Field>
        <div class="row">
          <Field label="Dated from">
            <input name="since" type="date" />
          </Field>
          <Field label="And before">
            <input name="until" type="date" />
          </Field>
          <Field label="As">
            <select name="format">
              <option value="batch">a batch</option>
              <option value="mbox">mbox</option>
              <option value="history">C News history</option>
            </select>
          </Field>
        </div>
        <Problem error={groups.error} />
        <div class="row">
          {!groups.error && (
            <a class="button primary" href={urlOf('/export', values)} download>
              Download
            </a>
          )}
        </div>
      </Form>
    </Card>
  );
}
