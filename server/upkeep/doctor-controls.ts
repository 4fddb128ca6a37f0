// The doctor's checks of control rules, keys and NoCeM issuers.

import { sentence } from '../base/plain-text.js';
import type { Settings } from '../config/settings.js';
import type { Authority } from '../controls/authority.js';
import { Gnupg1Unavailable, listKey } from '../controls/gnupg1.js';
import type { Nocem } from '../controls/nocem.js';
import { doubtsAbout } from '../controls/rule-doubts.js';
import type { Finding } from '../schema/doctor.js';
import { warning } from './findings.js';

export interface ControlCheckParts {
  settings: Settings;
  authority: Authority;
  nocem: Nocem;
}

async function checkGnupg1({ settings, authority }: ControlCheckParts): Promise<Finding[]> {
  if (!authority.keys().some(({ weak }) => weak)) return [];
  try {
    await listKey(settings.data, Buffer.alloc(0));
    return [];
  } catch (error) {
    if (!(error instanceof Gnupg1Unavailable)) throw error;
    const message = `Signatures by weak keys cannot be checked: ${error.message}.`;
    return [warning('controls', message, "Put a working gpg1 on the server's PATH.")];
  }
}

export async function checkControls(parts: ControlCheckParts): Promise<Finding[]> {
  const { authority, nocem } = parts;
  return [
    ...doubtsAbout(authority.rules().rules, authority.keys()).map(({ doubt, advice }) =>
      warning('controls', sentence(doubt), advice),
    ),
    ...(await checkGnupg1(parts)),
    ...(await nocem.problems()).map((problem) =>
      warning('nocem', sentence(problem), 'Mend that, or remove the issuer. "tidings control nocem list" shows them.'),
    ),
  ];
}
