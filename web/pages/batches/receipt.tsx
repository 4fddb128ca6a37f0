import type { Receipt, Verdict } from '../../../server/schema/batches';
import { Stats } from '../../components/page';
import { Notice } from '../../components/states';
import { Table } from '../../components/table';
import { IdLink, meanings, VerdictTag } from '../../components/verdicts';
import { counted, duration, number, sentence, size } from '../../shell/format';

function Refused({ receipt: { reasons, rejected, verdicts } }: { receipt: Receipt }) {
  return (
    <>
      <Table
        label="Reasons"
        rows={Object.entries(reasons) as [Verdict, number][]}
        columns={[
          { head: 'Reason', kind: 'fit', cell: ([verdict]) => <VerdictTag verdict={verdict} /> },
          { head: 'What it means', cell: ([verdict]) => meanings[verdict] },
          { head: 'Articles', kind: 'number', cell: ([, count]) => number(count) },
        ]}
      />
      <details open={rejected <= 10}>
        <summary>{verdicts.length < rejected ? `The first ${verdicts.length} refusals` : 'Each refusal'}</summary>
        <Table
          label="Refusals"
          rows={verdicts}
          columns={[
            { head: 'Message-ID', cell: (one) => <IdLink id={one.id} /> },
            { head: 'Reason', kind: 'fit', wide: true, cell: (one) => <VerdictTag verdict={one.verdict} /> },
            { head: 'Why', cell: (one) => sentence(one.detail ?? one.verdict) },
          ]}
        />
      </details>
    </>
  );
}

function Damaged({ receipt: { damaged, damage, salvaged } }: { receipt: Receipt }) {
  return (
    <>
      <Notice tone="bad">
        <strong>{counted(damaged, 'damaged place')}.</strong> Every sound article around them was taken. Nothing of a
        damaged one was kept, so a sound copy will be taken later.
        {salvaged > 0 && ` ${counted(salvaged, 'article')} found inside damaged ones may be quotations.`}
      </Notice>
      <Table
        label="Damage"
        rows={damage}
        first={100}
        total={damaged}
        columns={[
          { head: 'At byte', kind: 'fit', cell: (place) => number(place.offset) },
          { head: 'Message-ID', cell: (place) => <IdLink id={place.id} /> },
          { head: 'Cause', cell: (place) => sentence(place.cause) },
        ]}
      />
    </>
  );
}

export function ReceiptView({ receipt }: { receipt: Receipt }) {
  const { offered, accepted, duplicate, rejected, bytes, timing } = receipt;
  return (
    <>
      <Stats
        items={[
          ['Offered', number(offered), size(bytes)],
          ['Accepted', number(accepted), 'synced to disk'],
          ['Duplicate', number(duplicate)],
          ['Rejected', number(rejected)],
          ['Time', duration(timing.real), offered > 0 ? `${duration(timing.real / offered)} an article` : undefined],
        ]}
      />
      {receipt.damaged > 0 && <Damaged receipt={receipt} />}
      {rejected > 0 && <Refused receipt={receipt} />}
    </>
  );
}
