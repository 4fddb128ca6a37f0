// What an alert says.
import { printable } from '../base/plain-text.js';
import type { Message } from '../mail/outbox.js';
import type { Alert } from '../schema/alerts.js';
import { mailToOperator, type OperatorMailSettings } from './operator-mail.js';

const LONGEST_MESSAGE = 1000;

type Facts = Pick<Alert, 'event' | 'since'> & {
  warning: Pick<Alert, 'key' | 'about' | 'grave' | 'message' | 'advice'>;
};

function headlineOf({ event, grave, message }: Pick<Alert, 'event' | 'grave' | 'message'>): string {
  return `${{ begin: grave ? 'Problem' : 'Warning', worsen: 'Worse', end: 'Ended', test: 'Test' }[event]}: ${message}`;
}

/** A chat service shows `text`, and would make mentions and links of these signs in what a stranger wrote. */
function withoutMarkup(text: string): string {
  return text
    .replaceAll('<', '‹')
    .replaceAll('>', '›')
    .replaceAll('](', '] (')
    .replace(/(?<![a-z\d])@/gi, '＠');
}

export function alertOf(site: string, { event, since, warning }: Facts): Alert {
  const message = printable(warning.message.slice(0, LONGEST_MESSAGE));
  const told = { ...warning, event, message, advice: event === 'end' ? '' : warning.advice };
  const text = withoutMarkup(`[${site}] ${headlineOf(told)} ${told.advice}`.trimEnd());
  return { id: crypto.randomUUID(), site, time: new Date().toISOString(), since, ...told, text };
}

/** Alerts that come together share a mail. */
export function mailOf(settings: OperatorMailSettings, alerts: Alert[]): Promise<Message> {
  const [first = ''] = alerts.map(headlineOf);
  const paragraphs = alerts.flatMap((alert) => [
    headlineOf(alert),
    ...(alert.advice ? [alert.advice] : []),
    alert.event === 'end' ? `From ${alert.since} to ${alert.time}` : `Since ${alert.since}`,
    '',
  ]);
  return mailToOperator(settings, alerts.length > 1 ? `${alerts.length} alerts. ${first}` : first, paragraphs);
}
