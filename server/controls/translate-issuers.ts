// INN's nocem.ctl, whose lines are `issuer:type,type`, as a list of NoCeM issuers.
import type { NocemIssuer, TranslatedIssuers } from '../schema/nocem.js';

const LINE = /^([!-9;=?-~]{1,200}):([!-9;-~]+)$/;
const MOST_ISSUERS = 200;
const MOST_TYPES = 50;

/** Each note begins with the number of its line. */
export function translateIssuers(file: Buffer): TranslatedIssuers {
  const issuers = new Map<string, NocemIssuer>();
  const notes: string[] = [];
  const lines = new TextDecoder().decode(file).split(/\r\n|\r|\n/);
  for (const [index, line] of lines.map((one) => one.trim().toLowerCase()).entries()) {
    if (line === '' || line.startsWith('#')) continue;
    const note = (text: string): number => notes.push(`line ${index + 1} ${text}`);
    const [, issuer = '', list = ''] = LINE.exec(line.replace(/(?<!\s)\s*([:,])\s*/g, '$1')) ?? [];
    const listed = list.split(',').filter(Boolean);
    const types = [...new Set([...(issuers.get(issuer)?.types ?? []), ...listed])];
    if (listed.length === 0) note('is left out: it is not of the form issuer:type,type');
    else if (/[\\^$*[\]()|]/.test(issuer)) note('is left out: its issuer is a pattern; give each address in full');
    else if (types.length > MOST_TYPES || types.some((type) => type.length > 100))
      note(`is left out: an issuer has at most ${MOST_TYPES} types, of up to 100 letters`);
    else if (issuers.size === MOST_ISSUERS && !issuers.has(issuer))
      note(`is left out: there can be ${MOST_ISSUERS} issuers`);
    else {
      issuers.set(issuer, { issuer, types });
      if (!issuer.includes('@')) note(`names ${issuer}, which here must be the whole of a notice's Issuer, not a part`);
    }
  }
  return { issuers: [...issuers.values()], notes };
}
