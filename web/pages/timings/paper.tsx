import type { Timeline } from '../../../server/schema/history';
import type { TrialResults } from '../../../server/schema/trials';
import { perArticle, TOO_SHORT } from '../../components/costs';
import { Card, Links } from '../../components/page';
import { Loaded } from '../../components/states';
import { counted } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { hrefWith, useRoute } from '../../shell/route';
import { stepsOf } from './experiment';
import { jobNames, totalsOf } from './jobs';
import { LogScale, type Point } from './log-scale';
import { paperTrials } from './paper-figures';

const mainTrials = ['b.1.rej', 'b.2', 'b.3', 'c.1', 'c.3.rej', 'c.31'];

function published(system: 'b' | 'c', every: boolean): Point[] {
  return paperTrials
    .filter(([trial]) => trial.startsWith(system) && (every || mainTrials.includes(trial)))
    .map(([trial, date, real, user, sys, change]) => ({ label: change, note: `${trial}, ${date}`, real, user, sys }));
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
  const trials = useGet<TrialResults>('/trials').data;
  const experiment = trials?.experiment;
  const choices = [
    { label: 'main trials', href: hrefWith({ trials: undefined }), current: !every },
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
                { heading: 'B News, as published: a VAX 750 under 4.2BSD, 1985', points: published('b', every) },
                { heading: 'C News, as published: the same machine, 1985–86', points: published('c', every) },
                {
                  heading: 'The experiment on this machine, with a warm cache',
                  points: experiment ? stepsOf(experiment, 'filing', 'warm').map(({ speed, ...point }) => point) : [],
                },
                { heading: 'Measured on this site, in the last month', points: measured(data) },
              ]}
            />
            {trials && !experiment && (
              <p>
                <a href="#/timings/experiment">Run the experiment</a> to see its steps on this scale too.
              </p>
            )}
            {measured(data).some((point) => point.user === null) && (
              <small>{TOO_SHORT.replace('only their total is shown', 'it is left out')}</small>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
