// The doctor's checks of folders, listeners and the limits of the process.
import { constants } from 'node:fs';
import { access, readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { OFF } from '../base/calendar.js';
import { causeOf } from '../base/causes.js';
import { flagOf, type Settings } from '../config/settings.js';
import type { Neighbours } from '../peers/neighbours.js';
import type { Finding } from '../schema/doctor.js';
import type { Backups } from './backups.js';
import { certificatesOf } from './certificate-warnings.js';
import { failed, ok, warning } from './findings.js';

/** For the store, the database, HTTP and outgoing calls. */
const OTHER_FILES = 256;

interface MachineParts {
  settings: Settings;
  serving: boolean;
  neighbours: Neighbours;
  backups: Backups;
  bucket?: object;
  refusal(): string | undefined;
}

export const isLoopback = (host: string): boolean => /^(127\.[^a-z]*$|::1(\/|$)|localhost$)/i.test(host);

/** Gives the device. A folder that is written to may be missing, if it can be made. */
async function requireFolder(path: string, writing: boolean): Promise<number> {
  const found = await stat(path).catch((error) =>
    error.code === 'ENOENT' && writing ? undefined : Promise.reject(error),
  );
  if (!found) return requireFolder(dirname(path), writing);
  if (!found.isDirectory()) throw new Error(`${path} is no folder`);
  await access(path, constants.X_OK | (writing ? constants.W_OK : constants.R_OK));
  return found.dev;
}

function checkBackups({ settings, backups, bucket }: MachineParts, onSameDisk: boolean): Finding {
  const { folder, last } = backups.state();
  const advice = 'Set TIDINGS_BACKUP_FOLDER to a folder on another disk.';
  const never = bucket
    ? 'The site has never been backed up. The bucket has only its present state, so it cannot undo a deletion.'
    : 'The site has never been backed up.';
  if (!folder)
    return last
      ? ok('backup', `The last backup was made on ${last.taken.slice(0, 10)}.`)
      : warning('backup', never, advice);
  if (onSameDisk) return warning('backup', `Backups go to ${folder}, on the same disk as the site.`, advice);
  if (settings.backupSchedule === OFF && !last)
    return warning('backup', 'Backups have no schedule.', 'Give them one, or run "tidings backup" yourself.');
  return ok('backup', `Backups go to ${folder}.`);
}

export async function checkFolders(parts: MachineParts): Promise<Finding[]> {
  const { settings } = parts;
  const { mode, dev } = await stat(settings.data);
  const found = [
    mode & 0o007
      ? warning(
          'folders',
          `Every user of this machine may look into ${settings.data}.`,
          `Run "chmod o= ${settings.data}".`,
        )
      : ok('folders', 'The data folder is closed to other users.'),
  ];
  for (const name of ['backupFolder', 'archive', 'spoolTree', 'importRoot'] as const) {
    try {
      const device = settings[name] ? await requireFolder(settings[name], name !== 'importRoot') : undefined;
      if (name === 'backupFolder' && !parts.refusal()) found.push(checkBackups(parts, device === dev));
    } catch (error) {
      const advice = "Give the server's user that folder. Under systemd, name it in ReadWritePaths= too.";
      found.push(failed('folders', `${flagOf(name)} ${settings[name]} cannot be used: ${causeOf(error)}.`, advice));
    }
  }
  return found;
}

function checkNntp({ settings, neighbours, refusal }: MachineParts): Finding {
  const ports = [settings.nntpPort, settings.nntpsPort].filter((port) => port !== 'off');
  if (ports.length === 0) return ok('nntp', 'NNTP is off.');
  const host = settings.nntpHost || settings.host;
  const afar = neighbours.all().find(({ setup }) => setup.inbound?.addresses.some((address) => !isLoopback(address)));
  const shutOut = afar && isLoopback(host) && (settings.standby === 'on' || !refusal());
  if (!shutOut) return ok('nntp', `NNTP listens on ${host}, port ${ports.join(' and ')}.`);
  const advice = 'Set TIDINGS_NNTP_HOST to an address that it can reach, or to :: for all.';
  const cause = `NNTP listens only on ${host}, so ${afar.setup.site}`;
  return refusal()
    ? warning('nntp', `${cause} could not call in after a promotion.`, advice)
    : failed('nntp', `${cause} cannot call in.`, advice);
}

export function checkListeners(parts: MachineParts): Finding[] {
  if (!parts.serving) return [];
  const { host, tlsCert, trustProxy } = parts.settings;
  const advice = 'Give the server TIDINGS_TLS_CERT, or put it behind a proxy that has TLS.';
  return [
    checkNntp(parts),
    isLoopback(host) || tlsCert || trustProxy
      ? ok('http', `${tlsCert ? 'HTTPS' : 'HTTP'} listens on ${host}.`)
      : warning(
          'http',
          `HTTP listens on ${host} without TLS, so passwords and tokens may cross a network in the clear.`,
          advice,
        ),
    ...certificatesOf(parts.settings).flatMap(({ file, ends = 0 }) =>
      ends > Date.now()
        ? ok('certificate', `${file} is valid until ${new Date(ends).toISOString().slice(0, 10)}.`)
        : [],
    ),
  ];
}

/** Only Linux tells the limit. */
export async function checkOpenFiles({ settings, serving }: MachineParts): Promise<Finding[]> {
  const limits = await readFile('/proc/self/limits', 'utf8').catch(() => '');
  const limit = Number(/^Max open files +(\d+)/m.exec(limits)?.[1]);
  if (!serving || !limit) return [];
  const hasNntp = settings.nntpPort !== 'off' || settings.nntpsPort !== 'off';
  // A connection that is being turned away has a socket too.
  const needed = OTHER_FILES + (hasNntp ? 2 * settings.maxNntpConnections : 0);
  if (limit >= needed) return [ok('limits', `The server may open ${limit} files.`)];
  const advice = 'Raise the limit with LimitNOFILE= or "ulimit -n", or lower --max-nntp-connections.';
  return [warning('limits', `The server may open only ${limit} files, and may need ${needed}.`, advice)];
}
