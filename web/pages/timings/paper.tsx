import type { Timeline } from '../../../server/schema/history';
import { perArticle, TOO_SHORT } from '../../components/costs';
import { Card, Links } from '../../components/page';
import { Loaded } from '../../components/states';
import { counted } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { hrefWith, useRoute } from '../../shell/route';
import { jobNames, totalsOf } from './jobs';
import { LogScale, type Point } from './log-scale';
import { paperTrials } from './paper-figures';

const paperTrialLabels: Record<string, string> = {
  'b.1.rej': 'B News, refusing all',
  'b.2': 'B News, refusing some',
  'b.3': 'B News, accepting all',
  'c.1': 'C News, first try',
  'c.3.rej': 'C News, refusing all',
  'c.31': 'C News, tuned',
};

function published(every: boolean): Point[] {
  const trials = paperTrials
    .filter(([trial]) => every || trial in paperTrialLabels)
    .toSorted(([a], [b]) => a.charCodeAt(0) - b.charCodeAt(0));
  return trials.map(([trial, date, real, user, sys]) => ({
    label: paperTrialLabels[trial] ?? 'C News',
    note: `${trial}, ${date}`,
    real,
    user,
    sys,
  }));
}

function measured(timeline: Timeline): Point[] {
  return (['ingest', 'reject'] as const).flatMap((series) => {
    const totals = totalsOf(timeline, series);
    const per = (cost: 'real' | 'user' | 'sys'): number | null => perArticle(totals, totals.articles, cost);
    const real = per('real');
    return real
      ? [
          {
            label: jobNames[series],
            note: counted(totals.articles, 'article'),
            real,
            user: per('user'),
            sys: per('sys'),
          },
        ]
      : [];
  });
}

export function PaperView() {
  const every = useRoute().query.trials === 'all';
  const timeline = useGet<Timeline>('/timeline', { range: 'month' });
  const choices = [
    { label: 'paperTrialLabels', href: hrefWith({ trials: undefined }), current: !every },
    { label: 'every trial', href: hrefWith({ trials: 'all' }), current: every },
  ];
  return (
    <Card
      title="News Need Not Be Slow"
      note="Geoff Collyer and Henry Spencer timed B News and C News on a batch of 171 articles. Most of the gap to today is the hardware, so this is history and no race."
      actions={<Links kind="switch" label="Trials" choices={choices} />}
    >
      <Loaded of={timeline}>
        {(data) => (
          <>
            <LogScale
              label="The paper's figures and this site's"
              bands={[
                { heading: 'Published figures: a VAX 750 under 4.2BSD, 1985–86', points: published(every) },
                { heading: 'Measured on this site, in the last month', points: measured(data) },
              ]}
            />
            {measured(data).some((point) => point.user === null) && (
              <small>{TOO_SHORT.replace('only their total is shown', 'it is left out')}</small>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
