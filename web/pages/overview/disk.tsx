import type { Outlook } from '../../../server/schema/history';
import type { Status } from '../../../server/schema/site';
import { Bar } from '../../components/bars';
import { Chart } from '../../components/chart';
import { DetailList } from '../../components/page';
import { counted, size } from '../../shell/format';

function forecastOf({ bytesPerDay, daysLeft }: Outlook): string {
  if (bytesPerDay === null) return 'none until the spool has been watched for an hour';
  if (daysLeft === null && bytesPerDay > 0) return `growing by ${size(bytesPerDay)} a day, which the bucket takes`;
  if (daysLeft === null) return bytesPerDay < 0 ? `shrinking by ${size(-bytesPerDay)} a day` : 'level';
  const left =
    daysLeft > 730
      ? 'room for over two years'
      : daysLeft < 1
        ? 'full within a day'
        : `full in ${counted(Math.floor(daysLeft), 'day')}`;
  return `growing by ${size(bytesPerDay)} a day: ${left}`;
}

function History({ outlook, spoolBytes }: { outlook: Outlook; spoolBytes: number }) {
  const now = Date.now() / 1000;
  const past = outlook.disk.map((sample) => Date.parse(sample.time) / 1000);
  const ahead = (now - (past[0] ?? now)) / 3;
  const later = Math.max(spoolBytes + ((outlook.bytesPerDay ?? 0) * ahead) / 86_400, 0);
  return (
    <Chart
      label="The size of the spool, with its forecast"
      times={[...past, now, now + ahead]}
      shape="areas"
      unit="bytes"
      format={size}
      lines={[
        {
          label: 'spool',
          colour: 'series-1',
          values: [...outlook.disk.map((sample) => sample.spoolBytes), spoolBytes, null],
        },
        { label: 'forecast', colour: 'series-4', dashed: true, values: [...past.map(() => null), spoolBytes, later] },
      ]}
    />
  );
}

export function Disk({ outlook, status }: { outlook: Outlook; status: Status }) {
  const { spoolBytes, roomBytes, savedBytes, held, heldBytes, remembered, treeBehind, objectStore } = status;
  const remoteBytes = objectStore?.remoteBytes ?? 0;
  const localBytes = remoteBytes > 0 ? (objectStore?.localBytes ?? 0) : spoolBytes;
  const here = `${size(localBytes)}, with room for ${size(roomBytes)} more`;
  const charted = outlook.bytesPerDay !== null;
  return (
    <>
      <Bar fraction={localBytes / (localBytes + roomBytes)} />
      <DetailList
        items={[
          ['Spool', remoteBytes > 0 ? size(spoolBytes) : here],
          ['On this disk', remoteBytes > 0 && here],
          ['Only in the bucket', remoteBytes > 0 && <a href="#/settings/object-store">{size(remoteBytes)}</a>],
          ['Compression', savedBytes > 0 && <a href="#/settings/storage">saves {size(savedBytes)}</a>],
          ['Forecast', forecastOf(outlook)],
          ['History', !charted && `${counted(remembered, 'ID')} remembered`],
          ['Held for feeds', held > 0 && `${counted(held, 'expired article')}, ${size(heldBytes)}`],
          [
            'Spool tree',
            treeBehind !== undefined && (treeBehind > 0 ? `${counted(treeBehind, 'article')} behind` : 'up to date'),
          ],
        ]}
      />
      {charted && <History outlook={outlook} spoolBytes={spoolBytes} />}
    </>
  );
}
