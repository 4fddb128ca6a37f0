// Hands one message to the operator's mail relay.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { unescape as percentDecoded } from 'node:querystring';
import { causeOf } from '../base/causes.js';
import type { Settings } from '../config/settings.js';
import { checkedLookup, hostOf, refuseLinkLocal } from '../net/outbound-guard.js';

export type MailSettings = Pick<Settings, 'site' | 'smtpUrl' | 'mailFrom'>;

export interface Attempt {
  /** `deferred` and `refused` are about this message. `unusable` is about the relay, and so about all of them. */
  outcome: 'sent' | 'deferred' | 'refused' | 'unusable';
  reply: string;
}

type SmtpError = NodeJS.ErrnoException & {
  errors?: Error[];
  command?: string;
  response?: string;
  responseCode?: number;
  originalCode?: string;
};

const [CONNECT_MS, SILENCE_MS] = [30_000, 300_000];
const LONGEST_REPLY = 300;

/** Empty if mail can be sent. */
export function whyNoMail({ smtpUrl, mailFrom }: MailSettings): string {
  if (!smtpUrl) return `this site has no mail relay (TIDINGS_SMTP_URL${mailFrom ? '' : ' and TIDINGS_MAIL_FROM'})`;
  return mailFrom ? '' : 'this site has no address to send mail from (TIDINGS_MAIL_FROM)';
}

const inOneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').slice(0, LONGEST_REPLY);

function attemptOf(error: SmtpError): Attempt {
  const { command = '', response, responseCode = 0 } = error;
  // Such a reply may quote what it was sent.
  if (command.startsWith('AUTH'))
    return { outcome: 'unusable', reply: `the relay did not take the name and password (${responseCode})` };
  // Nodemailer puts a code of its own in place of the system's.
  const cause = { message: error.message, code: error.originalCode ?? error.code, errors: error.errors };
  if (!response) return { outcome: 'unusable', reply: inOneLine(causeOf(cause)) };
  const reply = inOneLine(`the relay answered ${command === 'CONN' ? '' : `${command} with `}${response}`);
  // 421 closes the connection, 530 asks for a password or TLS, and 552 is about the size.
  const ofMessage = /^(RCPT TO|DATA)$/.test(command) ? ![421, 530].includes(responseCode) : responseCode === 552;
  if (!ofMessage) return { outcome: 'unusable', reply };
  return { outcome: responseCode >= 500 ? 'refused' : 'deferred', reply };
}

/** Never throws. The envelope is `mailFrom` and `recipient`, whatever the message's headers say. */
export async function sendThroughRelay(
  settings: MailSettings,
  recipient: string,
  message: Buffer,
  signal: AbortSignal,
): Promise<Attempt> {
  const missing = whyNoMail(settings);
  if (missing) return { outcome: 'unusable', reply: missing };
  const url = new URL(settings.smtpUrl);
  const [host, secure] = [hostOf(url), url.protocol === 'smtps:'];
  const port = Number(url.port || (secure ? 465 : 25));
  let socket: Socket | undefined;
  try {
    const { createTransport } = await import('nodemailer'); // a site that sends no mail never loads it
    refuseLinkLocal(url);
    socket = connect({ host, port, lookup: checkedLookup(), timeout: CONNECT_MS });
    const giveUp = (): unknown => socket?.destroy(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' }));
    await once(socket.once('timeout', giveUp), 'connect', { signal });
    socket.off('timeout', giveUp);
    // A relay on this machine often has a self-signed certificate, and nobody can listen in on the way to it.
    const onLoopback = /^(127\.|::1$|::ffff:127\.)/.test(socket.remoteAddress ?? '');
    const auth = url.username ? { user: percentDecoded(url.username), pass: percentDecoded(url.password) } : undefined;
    const { response } = await createTransport({
      ...{ connection: socket, host, port, secure, auth },
      name: settings.site.replaceAll(':', '-'),
      requireTLS: auth !== undefined && !onLoopback,
      tls: { rejectUnauthorized: secure || !onLoopback },
      socketTimeout: SILENCE_MS,
    }).sendMail({
      envelope: { from: settings.mailFrom, to: [recipient], use8BitMime: true, size: message.length },
      raw: message,
      signal,
    });
    return { outcome: 'sent', reply: inOneLine(`the relay answered ${response}`) };
  } catch (error) {
    socket?.destroy();
    return attemptOf(error as SmtpError);
  }
}
