// Lines or bars over time, drawn by uPlot.
import { useLayoutEffect, useRef } from 'preact/hooks';
import UPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Timeline } from '../../server/schema/history';
import { when, zone } from '../shell/format';
import { dark } from '../shell/theme';

export interface Line {
  label: string;
  /** A token's name, such as series-1. */
  colour: string;
  values: (number | null)[];
  dashed?: boolean;
}

interface Props {
  label: string;
  /** Seconds since 1970. */
  times: number[];
  lines: Line[];
  format(value: number): string;
  /** `samples` are joined across gaps, and each has a dot. */
  shape: 'areas' | 'samples';
  unit?: 'count' | 'bytes';
  marks?: Timeline['marks'];
}

const HEIGHT = 204;

// A canvas needs the colour itself, which only the browser can work out from a token.
function colourOf(token: string, within: HTMLElement): string {
  const probe = within.appendChild(document.createElement('span'));
  probe.style.color = `var(--${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function drawMarks(plot: UPlot, marks: Timeline['marks'], colours: Record<'policy' | 'expire', string>): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.lineWidth = devicePixelRatio;
  for (const { time, kind } of marks) {
    const x = Math.min(Math.round(plot.valToPos(Date.parse(time) / 1000, 'x', true)), bbox.left + bbox.width);
    ctx.strokeStyle = colours[kind];
    ctx.setLineDash((kind === 'policy' ? [5, 3] : [1, 3]).map((length) => length * devicePixelRatio));
    ctx.stroke(new Path2D(`M${x} ${bbox.top}v${bbox.height}`));
  }
  ctx.restore();
}

function optionsOf(box: HTMLElement, latest: { current: Props }): UPlot.Options {
  const { lines, shape, format, unit } = latest.current;
  const colour = (token: string): string => colourOf(token, box);
  const axis = { stroke: colour('faint'), font: `12px ${getComputedStyle(box).fontFamily}`, ticks: { show: false } };
  const marks = { policy: colour('warn'), expire: colour('faint') };
  const steps = {
    count: Array.from({ length: 36 }, (_, i) => ([1, 2, 5][i % 3] ?? 1) * 10 ** Math.floor(i / 3)),
    bytes: Array.from({ length: 50 }, (_, i) => 2 ** i),
  };
  return {
    width: box.clientWidth,
    height: HEIGHT,
    cursor: { y: false, drag: { x: false } },
    scales: { y: { range: (_plot, _least, most) => [0, most > 0 ? most * 1.1 : 1] } },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 40,
        space: 70,
        label: `Times in ${zone}`,
        labelFont: axis.font,
        labelSize: 14,
      },
      {
        ...axis,
        grid: { stroke: colour('line'), width: 1 },
        size: 64,
        incrs: unit && steps[unit],
        values: (_plot, splits) => splits.map(format),
      },
    ],
    series: [
      { label: 'time', value: (_plot, seconds) => (seconds === null ? '' : when(seconds * 1000)) },
      ...lines.map((line) => ({
        label: line.label,
        stroke: colour(line.colour),
        fill:
          shape === 'areas' && !line.dashed ? colour(line.colour).replace(/rgb\((.*)\)/, 'rgba($1, 0.12)') : undefined,
        width: 1.5,
        dash: line.dashed ? [4, 4] : undefined,
        spanGaps: shape === 'samples',
        points: { show: shape === 'samples', size: 5, fill: colour(line.colour) },
        value: (_plot: UPlot, value: number | null) => (value === null ? '' : format(value)),
      })),
    ],
    legend: { markers: { width: 0, fill: (_plot, index) => colour(lines[index - 1]?.colour ?? 'line') } },
    hooks: { drawAxes: [(plot) => drawMarks(plot, latest.current.marks ?? [], marks)] },
  };
}

export function Chart(props: Props) {
  const [box, plot, latest] = [useRef<HTMLElement>(null), useRef<UPlot | null>(null), useRef(props)];
  latest.current = props;
  const look = `${dark.value} ${props.lines.map((line) => line.label)}`;
  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const made = new UPlot(optionsOf(element, latest), undefined, element);
    const resizing = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizing.observe(element);
    plot.current = made;
    return () => {
      resizing.disconnect();
      made.destroy();
    };
  }, [look]);
  useLayoutEffect(() => plot.current?.setData([props.times, ...props.lines.map((line) => line.values)]));
  return <figure ref={box} class="chart" aria-label={props.label} />;
}
