// Whether a reader port is that of the INN whose files are being read. Another server's numbers would be filed as
// INN's, and the articles that it lacks would be cancelled here.
import type { NntpClient } from '../peers/nntp-client.js';
import { readBytes } from './files.js';
import { groupsIn } from './groups.js';
import type { InnConf } from './inn-conf.js';

const MOST_ACTIVE_BYTES = 64 * 1024 * 1024;

/** nnrpd lists active as the file has it, and a high mark only rises. */
export async function requireSameServer(client: NntpClient, conf: InnConf): Promise<void> {
  const [name, program] = client.greeting?.words ?? [];
  if (program === 'Tidings') throw new Error('it is a Tidings server, not INN');
  const file = conf.path('pathdb', 'active');
  const readActive = () => groupsIn(readBytes(file) ?? Buffer.alloc(0));
  const before = readActive();
  const listed = groupsIn(await client.list('LIST ACTIVE', MOST_ACTIVE_BYTES));
  // Under INN's own name it may be further on, as it is when the files are a copy.
  const after = name === conf.text('pathhost') ? undefined : readActive();
  for (const [group, { high }] of listed) {
    const [least, most = high] = [before.get(group)?.high, after?.get(group)?.high];
    if (least !== undefined && (high < least || high > most))
      throw new Error(`it is another server, since its ${group} has reached ${high}, and ${file} says ${least}`);
  }
}
