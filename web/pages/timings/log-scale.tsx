// Times for each article on a logarithmic scale, with their figures beside them.
import { Fragment } from 'preact';
import { durationOrDash } from '../../components/costs';
import { Scroll } from '../../components/table';
import { duration, figure } from '../../shell/format';

/** Seconds. */
export interface Point {
  label: string;
  note?: string;
  real: number;
  user: number | null;
  sys: number | null;
  /** Of real time. */
  range?: [number, number];
  /** How many times faster it is than whatever it is set against. */
  speed?: number;
}

export interface Band {
  heading: string;
  points: Point[];
}

const costs = ['sys', 'user', 'real'] as const;

export function LogScale({ label, bands }: { label: string; bands: Band[] }) {
  const points = bands.flatMap((band) => band.points);
  const values = points
    .flatMap((point) => [point.real, point.user, point.sys, ...(point.range ?? [])])
    .filter((value): value is number => Boolean(value));
  const low = Math.floor(Math.log10(Math.min(...values)));
  const high = Math.max(Math.ceil(Math.log10(Math.max(...values))), low + 1);
  const place = (value: number): number => (100 * (Math.log10(value) - low)) / (high - low);
  const decades = Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i));
  const withSpeed = points.some((point) => point.speed);
  const row = (point: Point) => (
    <tr key={`${point.label} ${point.note}`}>
      <th scope="row" class="text">
        {point.label} <small class="unbroken">{point.note}</small>
      </th>
      <td class="number">
        <strong>{duration(point.real)}</strong>
        {point.range && point.range[0] < point.range[1] && (
          <div>
            <small>{point.range.map(duration).join(' to ')}</small>
          </div>
        )}
      </td>
      <td class="scale">
        <div aria-hidden="true">
          {decades.map((decade) => (
            <span key={decade} class="rule" style={{ left: `${place(decade)}%` }} />
          ))}
          {point.range && (
            <span
              class="spread"
              style={{ left: `${place(point.range[0])}%`, right: `${100 - place(point.range[1])}%` }}
            />
          )}
          {costs.map((cost) =>
            point[cost] ? <span key={cost} class={`key ${cost}`} style={{ left: `${place(point[cost])}%` }} /> : null,
          )}
        </div>
      </td>
      <td class="number">{durationOrDash(point.user)}</td>
      <td class="number">{durationOrDash(point.sys)}</td>
      {withSpeed && <td class="number">{point.speed ? `${figure(point.speed)}×` : ''}</td>}
    </tr>
  );
  const head = (cost: string) => (
    <th scope="col" class="number">
      <span class={`key ${cost}`} />
      {cost}
    </th>
  );
  return (
    <Scroll label={label}>
      <table class="log">
        <thead>
          <tr>
            <td />
            {head('real')}
            <th scope="col" class="scale">
              <div>
                {decades.map(
                  (decade, i) =>
                    (decades.length < 7 || i % 2 === 0) && (
                      <span key={decade} class="tick" style={{ left: `${place(decade)}%` }}>
                        {duration(decade)}
                      </span>
                    ),
                )}
              </div>
            </th>
            {head('user')}
            {head('sys')}
            {withSpeed && (
              <th scope="col" class="number">
                speed
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {bands.map(
            ({ heading, points: own }) =>
              own.length > 0 && (
                <Fragment key={heading}>
                  <tr class="heading">
                    <th colSpan={6} scope="colgroup">
                      {heading}
                    </th>
                  </tr>
                  {own.map(row)}
                </Fragment>
              ),
          )}
        </tbody>
      </table>
    </Scroll>
  );
}
