import { useState } from 'preact/hooks';
import type { PolicyTest } from '../../../server/schema/policy';
import { Field } from '../../components/forms';
import { Card } from '../../components/page';
import { Empty, Loaded, Notice, Tag } from '../../components/states';
import { Table } from '../../components/table';
import { meanings } from '../../components/verdicts';
import { send } from '../../shell/api';
import { sentence } from '../../shell/format';
import { useLoad } from '../../shell/hooks';
import { hrefWith, replaceRoute, useRoute } from '../../shell/route';
import { isChanged, useDrafts } from './draft';

function Outcome({ test: { verdict, detail, wanted, reason, filedIn, supplied } }: { test: PolicyTest }) {
  const accepted = verdict === 'accepted';
  const filing = `filed in ${filedIn.join(', ')}`;
  return (
    <>
      <Notice tone={accepted ? 'good' : 'warn'}>
        <strong>
          {accepted ? 'This site wants it.' : `This site refuses it as ${verdict}, so no neighbour would get it.`}
        </strong>{' '}
        {accepted ? `${sentence(reason)} It would be ${filing}.` : detail ? sentence(detail) : meanings[verdict]}
        {!accepted && wanted && ` With a new Message-ID and today's date, it would be ${filing}, and fed as below.`}
      </Notice>
      {supplied.length > 0 && <small>These headers were made up for the test: {supplied.join(', ')}.</small>}
    </>
  );
}

function Decisions({ test }: { test: PolicyTest }) {
  const { wanted, groups, sites } = test;
  return (
    <>
      <Outcome test={test} />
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
                {site.queued && !wanted && 'Only because this site refuses it. '}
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
      <Field
        label="Groups, or a pasted article"
        hint="It is judged as if a neighbour had sent it, and nothing is stored."
      >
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
