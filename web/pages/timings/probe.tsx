import type { Probe } from '../../../server/schema/trials';
import { Bars } from '../../components/bars';
import { Card, Stats } from '../../components/page';
import { Empty, Loaded, Notice } from '../../components/states';
import { type Column, Table } from '../../components/table';
import { counted, duration, figure, number, percent, when } from '../../shell/format';
import { useTrial } from './trials';

const calls = (['create', 'stat', 'unlink'] as const).map(
  (call): Column<Probe['folders'][number]> => ({
    head: call,
    kind: 'number',
    cell: (folder) => duration(folder[call] / 1e6),
  }),
);

function ProbeResults({ probe: { folders, sync, reads } }: { probe: Probe }) {
  return (
    <div class="columns">
      <Card title="Names" note="The median cost of one call, by the size of its folder.">
        <Table
          label="The cost of names"
          rows={folders}
          columns={[
            { head: 'Entries', kind: 'fit', cell: (folder) => number(folder.entries) },
            ...calls,
            { head: 'CPU', kind: 'number', cell: (folder) => percent(folder.cpuShare) },
          ]}
        />
      </Card>
      <Card
        title="Syncs and reads"
        note="Synced appends of 4 KiB, and scattered reads of 64 KiB from an uncached file."
      >
        <Stats items={[['A sync', duration(sync.microseconds / 1e6), `at ${percent(sync.cpuShare)} CPU`]]} />
        <Bars
          items={reads.map((one) => ({
            key: counted(one.readers, 'reader'),
            value: one.bytesPerSecond,
            text: `${figure(one.bytesPerSecond / 1e6)} MB/s, ${percent(one.cpuShare)} CPU`,
          }))}
        />
      </Card>
    </div>
  );
}

export function ProbeView() {
  const { results, button, status } = useTrial('probe');
  return (
    <Loaded of={results}>
      {({ probe }) => (
        <>
          <Card title="Volume probe" note={probe && `Measured on ${when(probe.date)}.`} actions={button}>
            {status}
            {probe ? (
              <Notice>{probe.finding}</Notice>
            ) : (
              <Empty>The probe measures names, syncs and reads in a scratch folder. It takes a few seconds.</Empty>
            )}
          </Card>
          {probe && <ProbeResults probe={probe} />}
        </>
      )}
    </Loaded>
  );
}
