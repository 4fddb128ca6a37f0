import { useState } from 'preact/hooks';
import type { PolicyTest } from '../../../server/schema/policy';
import { Field } from '../../components/forms';
import { Card } from '../../components/page';
import { Empty, Loaded, Notice, Tag } from '../../components/states';
import { Table } from '../../components/table';
import { send } from '../../shell/api';
import { sentence } from '../../shell/format';
import { useLoad } from '../../shell/hooks';
import { hrefWith, replaceRoute, useRoute } from '../../shell/route';
import { isChanged, useDrafts } from './draft';

function Decisions({ test: { wanted, reason, groups, sites } }: { test: PolicyTest }) {
  return (
    <>
      <Notice tone={wanted ? 'good' : 'warn'}>
        <strong>
          {wanted ? 'This site wants it.' : 'This site refuses it as unwanted, so no neighbour would get it.'}
        </strong>{' '}
        {sentence(reason)}
      </Notice>
      <Table
        label="Each site"
        rows={sites}
        empty="sys has no neighbours."
        columns={[
          { head: 'Site', cell: (site) => site.site },
          {
            head: 'Gets it',
            kind: 'fit',
            cell: ({ queued }) => (
              <Tag tone={queued && wanted ? 'good' : 'plain'}>{queued && wanted ? 'yes' : 'no'}</Tag>
            ),
          },
          { head: 'Decided by', kind: 'code', wide: true, cell: (site) => site.rule || '–' },
          {
            head: 'Why',
            cell: (site) => (
              <>
                {sentence(site.reason)} <small>line {site.line}</small>
              </>
            ),
          },
        ]}
      />
      <Table
        label="Each group"
        rows={groups}
        columns={[
          { head: 'Group', cell: (group) => group.name },
          { head: 'In active', kind: 'fit', cell: (group) => (group.flag ? `flag ${group.flag}` : 'no') },
          {
            head: 'Expires by',
            cell: ({ explistLine, explistText }) =>
              explistLine ? (
                <>
                  <code>{explistText}</code> <small>line {explistLine}</small>
                </>
              ) : (
                'no line: it is kept'
              ),
          },
        ]}
      />
    </>
  );
}

export function Tester() {
  const [input, setInput] = useState(useRoute().query.groups ?? '');
  const draft = useDrafts().sys;
  const sys = isChanged(draft) ? draft.text : undefined;
  const test = useLoad(
    async () => (input.trim() ? send<PolicyTest>('POST', '/policy/test', { body: { input, sys } }) : null),
    input,
    { debounce: 200 },
  );
  const type = (text: string): void => {
    setInput(text);
    replaceRoute(hrefWith({ groups: text.includes(':') ? undefined : text.slice(0, 500) }));
  };
  return (
    <Card title="Which pattern decides?" note={sys === undefined ? undefined : 'This tries your unsaved sys.'}>
      <Field label="Groups, or a pasted article" hint="With an article, its Path and Distribution count too.">
        <textarea
          rows={4}
          value={input}
          placeholder="comp.lang.c,misc.test"
          spellcheck={false}
          onInput={(event) => type(event.currentTarget.value)}
        />
      </Field>
      <Loaded of={test}>
        {(data) => (data ? <Decisions test={data} /> : <Empty>The answer appears as you type.</Empty>)}
      </Loaded>
    </Card>
  );
}
