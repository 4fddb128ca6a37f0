// Mail from the site to its operator.
import { printable } from '../base/plain-text.js';
import type { Settings } from '../config/settings.js';
import type { Message } from '../mail/outbox.js';

export type OperatorMailSettings = Pick<Settings, 'site' | 'mailFrom' | 'alertMail'>;

const LONGEST_SUBJECT = 150;

export async function mailToOperator(
  settings: OperatorMailSettings,
  subject: string,
  lines: string[],
): Promise<Message> {
  const { createTransport } = await import('nodemailer'); // a site that sends no mail never loads it
  const about = printable(subject.length > LONGEST_SUBJECT ? `${subject.slice(0, LONGEST_SUBJECT)}...` : subject);
  const { message } = await createTransport({ streamTransport: true, buffer: true, newline: 'unix' }).sendMail({
    from: { name: 'Tidings', address: settings.mailFrom || settings.alertMail },
    to: settings.alertMail,
    subject: `[${settings.site}] ${about}`,
    headers: { 'Auto-Submitted': 'auto-generated' }, // RFC 3834: no vacation program answers it
    text: lines.map((line) => `${printable(line)}\n`).join(''),
  });
  return { recipient: settings.alertMail, about, text: message as Buffer };
}
