// When the site's own certificates end. The files are read afresh, as the server reads them when they are renewed.
import { X509Certificate } from 'node:crypto';
import { causeOf } from '../base/causes.js';
import type { Settings } from '../config/settings.js';
import { credentialsOf } from '../net/certificates.js';
import type { Warning } from '../schema/history.js';

const DAY_MS = 86_400_000;
const [WARN_DAYS, GRAVE_DAYS] = [14, 3];

/** It has either an end, in milliseconds, or an error. */
export type OwnCertificate = { file: string; ends?: number; error?: string };

export function certificatesOf({ tlsCert, tlsKey, nntpsCert, nntpsKey }: Settings): OwnCertificate[] {
  const keys = new Map([
    [nntpsCert, nntpsKey],
    [tlsCert, tlsKey],
  ]);
  keys.delete('');
  return [...keys].map(([file, key]) => {
    try {
      const cert = credentialsOf({ tlsCert: file, tlsKey: key })?.cert ?? '';
      return { file, ends: Date.parse(new X509Certificate(cert).validTo) };
    } catch (error) {
      return { file, error: causeOf(error) };
    }
  });
}

export function certificateWarnings(settings: Settings): Warning[] {
  return certificatesOf(settings).flatMap(({ file, ends, error }) => {
    const common = { key: `certificate:${file}`, about: 'certificate' } as const;
    if (ends === undefined) {
      const advice = 'A running server keeps the old one, but would not start again. Mend the files.';
      return { ...common, grave: false, message: `The server ${error}.`, advice };
    }
    const days = (ends - Date.now()) / DAY_MS;
    if (days >= WARN_DAYS) return [];
    const message = `The certificate ${file} ${days > 0 ? 'expires' : 'expired'} on ${new Date(ends).toISOString().slice(0, 10)}.`;
    const advice = 'Renew it. The server takes up the new files without a restart.';
    return { ...common, grave: days < GRAVE_DAYS, message, advice };
  });
}
