// Numbers, sizes and times in words.
export { counted, number } from '../../server/base/plain-text';

/** To three digits. */
export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(Math.abs(bytes), 1)) / 10), 4);
  return power === 0 ? `${Math.round(bytes)} B` : `${figure(bytes / 1024 ** power)} ${' KMGT'[power]}iB`;
}

export function duration(seconds: number): string {
  if (seconds === 0) return '0';
  const [scale, unit] =
    seconds >= 0.9995
      ? [1, 's']
      : seconds >= 0.9995e-3
        ? [1e3, 'ms']
        : seconds >= 0.9995e-6
          ? [1e6, 'µs']
          : [1e9, 'ns'];
  return `${figure(seconds * scale)} ${unit}`;
}

export function percent(fraction: number): string {
  return `${Math.round(fraction * 100)}%`;
}

/** Every time is shown in the browser's zone, and names it. */
export function when(time: string | number): string {
  const day = { year: 'numeric', month: 'short', day: 'numeric' } as const;
  return new Date(time).toLocaleString(undefined, {
    ...day,
    hour: 'numeric',
    minute: '2-digit',
    timeZoneName: 'short',
  });
}

export const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Such as "5 minutes ago" or "in 3 hours". */
export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  if (Math.abs(seconds) < 60) return seconds > 5 ? 'within a minute' : 'just now';
  const [length, unit] =
    Math.abs(seconds) >= 172_800
      ? [86_400, 'day' as const]
      : Math.abs(seconds) >= 5400
        ? [3600, 'hour' as const]
        : [60, 'minute' as const];
  return new Intl.RelativeTimeFormat('en').format(Math.round(seconds / length), unit);
}

/** The server's messages are clauses. A leading name, such as sys, keeps its case. */
export function sentence(clause: string): string {
  const text = /^(sys|active|explist|newsgroups|\S*[.:/-]\S*) /.test(clause)
    ? clause
    : clause.replace(/^[a-z]/, (first) => first.toUpperCase());
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

/** For words from the server, which gives times in ISO 8601. */
export function withShownTimes(text: string): string {
  return text.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/g, (time) => when(time));
}
