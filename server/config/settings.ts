// Every setting, once: its flag and its variable are made from its name.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseSchedule, parseTimeZone } from '../base/calendar.js';
import { Failure } from '../base/failure.js';

interface Definition<T> {
  fallback: T;
  meaning: string;
  choices?: readonly string[];
  /** As it would be typed, if that is not its plain text. */
  show?(value: T): string;
  /** Throws an Error that says what is expected. */
  parse(text: string): T;
}

const [KiB, MiB, GiB] = [2 ** 10, 2 ** 20, 2 ** 30];

/** Reads 4096, 300k, 4M or 64GiB. The units are powers of 1024. */
export function parseSize(text: string): number {
  const match = /^(\d+(?:\.\d+)?)\s*([kmgt]?)(?:i?b)?$/i.exec(text.trim());
  if (!match) throw new Error('expected a size such as 4096, 300k or 4MiB');
  return Math.round(Number(match[1]) * 1024 ** ' kmgt'.indexOf(match[2]?.toLowerCase() || ' '));
}

export function parseWhole(text: string): number {
  if (!/^\d+$/.test(text.trim())) throw new Error('expected a whole number');
  return Number(text);
}

function parseDecimal(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text.trim())) throw new Error('expected a number, such as 14 or 0.5');
  return Number(text);
}

function showSize(bytes: number): string {
  const power = [4, 3, 2, 1].find((each) => bytes > 0 && bytes % 1024 ** each === 0);
  return power ? `${bytes / 1024 ** power}${' KMGT'[power]}iB` : `${bytes}`;
}

function ranged(read: (text: string) => number, show: (value: number) => string = String) {
  return (fallback: number, least: number, most: number, meaning: string): Definition<number> => ({
    fallback,
    meaning,
    show,
    parse(text) {
      const value = read(text);
      if (value < least || value > most) throw new Error(`expected ${least} to ${most}`);
      return value;
    },
  });
}
const size = ranged(parseSize, showSize);
const whole = ranged(parseWhole);
const decimal = ranged(parseDecimal);

function port(meaning: string): Definition<number | 'off'> {
  const number = whole(0, 0, 65535, meaning);
  return { fallback: 'off', meaning, parse: (given) => (given.trim() === 'off' ? 'off' : number.parse(given)) };
}

function daysOrOff(meaning: string): Definition<number | 'off'> {
  const parse = (given: string): number | 'off' => {
    if (given.trim().toLowerCase() === 'off') return 'off';
    if (!/^(\d{1,6}\.?|\d{0,6}\.\d+)$/.test(given.trim())) throw new Error('expected days, such as 7 or 0.5, or off');
    return Number(given);
  };
  return { fallback: 'off', meaning, parse };
}

function folder(meaning: string): Definition<string> {
  return { fallback: '', meaning, parse: (given) => (['', 'off'].includes(given) ? '' : resolve(given)) };
}

function text(fallback: string, meaning: string, shape = /./, expected = 'some text'): Definition<string> {
  return {
    fallback,
    meaning,
    parse(given) {
      if (!shape.test(given)) throw new Error(`expected ${expected}`);
      return given;
    },
  };
}

function oneOf<const T extends string>(choices: readonly [T, ...T[]], meaning: string): Definition<T> {
  return {
    fallback: choices[0],
    choices,
    meaning,
    parse(given) {
      const choice = choices.find((known) => known === given.trim().toLowerCase());
      if (!choice) throw new Error(`expected one of ${choices.join(', ')}`);
      return choice;
    },
  };
}

function parseSmtpUrl(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  const more = url && url.pathname.replace(/^\/$/, '') + url.search + url.hash;
  if (!url?.hostname || !/^smtps?:$/.test(url.protocol) || more || /%(?![\da-f]{2})/i.test(url.href))
    throw new Error('expected smtp://HOST:PORT or smtps://NAME:PASSWORD@HOST, with the password percent-encoded');
  return url.href;
}

function withoutPassword(given: string): string {
  if (!given) return '';
  const url = new URL(given);
  url.password &&= '***';
  return url.href;
}

function parseAlertUrl(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  try {
    if (url && /^https?:$/.test(url.protocol) && decodeURIComponent(`${url.username}:${url.password}`)) return url.href;
  } catch {}
  throw new Error('expected an http or https URL, with any password percent-encoded');
}

/** Webhooks keep their secret in the path or the query as often as in a password. */
export function originOnly(given: string): string {
  if (!given) return '';
  const { origin, href } = new URL(given);
  return href === `${origin}/` ? href : `${origin}/***`;
}

const mailAddress = (meaning: string): Definition<string> =>
  text('', meaning, /^[\w.!#$%&'*+/=?^`{|}~-]+@[a-z\d][a-z\d.-]*$/i, 'one plain address, such as news@example.org');

/** Gives `off`, or s3://bucket/prefix with no slash at its end. */
function parseObjectStore(given: string): string {
  const url = given.trim().replace(/\/+$/, '').replace(/^s3:/i, 's3:');
  if (url === 'off' || /^s3:\/\/[a-z\d][a-z\d.-]{1,61}[a-z\d](\/(?!\.\.?(\/|$))[\w.=+-]+)*$/.test(url)) return url;
  throw new Error(
    'expected s3://BUCKET/PREFIX, in letters, digits, dots and dashes, with the bucket in lower case; or off',
  );
}

function parseEndpoint(given: string): string {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname)
    return url.href.replace(/\/$/, '');
  throw new Error('expected an http or https URL with no name or password in it, such as http://127.0.0.1:8333');
}

function parseLocalBytes(given: string): number {
  const bytes = parseSize(given);
  if (bytes === 0 || (bytes >= MiB && bytes <= 2 ** 52)) return bytes;
  throw new Error('expected at least 1MiB, as in 20G; or 0 for no limit');
}

/** A value that is refused is not quoted. */
const secretSettings = ['adminToken', 'smtpUrl', 'alertUrl', 'objectStore', 'objectStoreEndpoint'];

/** These belong to the process, and are never stored. */
const processSettings = {
  data: text('./data', 'the one folder to keep'),
  host: text('127.0.0.1', 'the address to listen on'),
  port: whole(8119, 0, 65535, 'the HTTP port; 0 picks a free one'),
  nntpHost: text('', 'the address for NNTP (default: that of --host)'),
  nntpPort: port('the NNTP port; 0 picks a free one'),
  nntpsPort: port('the port for NNTP within TLS'),
  nntpsCert: text('', 'a PEM certificate chain for that, and for STARTTLS (default: that of --tls-cert)'),
  nntpsKey: text('', 'its private key (default: in the same file)'),
  nntpRequireTls: oneOf(['off', 'on'], 'take no NNTP password until TLS is on'),
  basePath: text(
    '',
    'the sub-path that a proxy serves the site under and does not strip',
    /^(\/[\w.~-]+)+\/?$/,
    'a path such as /news',
  ),
  trustProxy: text(
    '',
    'the addresses of proxies whose X-Forwarded-For is believed',
    /^[\da-f.:/, ]+$/i,
    'addresses or ranges with commas between',
  ),
  tlsCert: text('', 'a PEM certificate chain; with it, the port speaks HTTPS'),
  tlsKey: text('', 'its private key (default: in the same file)'),
  adminToken: text('', 'an admin bearer token', /^[!-~]+$/, 'printable ASCII without blanks'),
  adminTokenFile: text('', 'a file that holds an admin bearer token'),
  smtpUrl: {
    fallback: '',
    meaning: 'the mail relay, as smtp://HOST:PORT or smtps://NAME:PASSWORD@HOST (default: no mail is sent)',
    show: withoutPassword,
    parse: parseSmtpUrl,
  },
  mailFrom: mailAddress('the address that mail is sent from, and that bounces go to'),
  alertUrl: {
    fallback: '',
    meaning: 'a webhook that gets a JSON POST when a warning begins or ends',
    show: originOnly,
    parse: parseAlertUrl,
  },
  alertMail: mailAddress('the address that gets those alerts by mail, and the daily report'),
  alertDelaySeconds: decimal(15, 0, 3600, 'how long a warning must last, or be gone, before an alert says so'),
  objectStore: {
    fallback: '',
    meaning: 'the bucket that the site is copied to, as s3://BUCKET/PREFIX, or off (default: the one it last used)',
    parse: parseObjectStore,
  },
  objectStoreEndpoint: { fallback: '', meaning: "the URL of that store (default: Amazon's)", parse: parseEndpoint },
  localBytes: {
    fallback: 0,
    meaning: 'the most disk that segments may take; older ones are then only in the bucket. 0 for no limit',
    show: showSize,
    parse: parseLocalBytes,
  },
  standby: oneOf(['off', 'on'], 'follow the site in the bucket, and only serve readers until promoted'),
  reservedNumbers: whole(100_000, 1, 1e9, 'how many numbers each group may give while the bucket is out of reach'),
  objectGraceSeconds: decimal(60, 0, 86400 * 30, 'how long an object stays in the bucket once it is not needed'),
};

/** These belong to the site. A command that opens the folder itself uses those that the server last ran with. */
const siteSettings = {
  site: text(
    '',
    'our name in Path and Xref (default: made up once and stored)',
    /^[a-z0-9][\w.:-]{0,199}$/i,
    'letters, digits, dots and dashes, as in news.example.org',
  ),
  pathAlias: text(
    '',
    'a second name of ours to put in Path (default: none)',
    /^([a-z0-9][\w.:-]{0,199})?$/i,
    'letters, digits, dots and dashes, as in news.example.org',
  ),
  unknownGroups: oneOf(['auto', 'create', 'junk'], 'for a group not in active: auto, create or junk'),
  cancels: oneOf(['locked', 'all', 'none'], 'which cancels are obeyed: those that open a Cancel-Lock, all, or none'),
  search: oneOf(['off', 'on'], 'keep an index for search and threads; off deletes it'),
  maskAddresses: oneOf(['on', 'off'], 'hide the domains of mail addresses on the public pages'),
  filterScript: folder('an ES module that may refuse each new article (default: none)'),
  filterScriptSeconds: decimal(1, 0.01, 60, 'how long it may take over one article'),
  spoolTree: folder('a folder in which to keep a traditional spool as well (default: off)'),
  archive: folder('the archive root (default: archive in the data folder)'),
  importRoot: folder('the folder that an import through the web may read (default: none)'),
  backupFolder: folder('where scheduled backups go (default: none)'),
  backupSchedule: {
    fallback: '0 4 * * *',
    meaning: 'when a backup is made, if it has a folder: a cron pattern, or off',
    parse: parseSchedule,
  },
  expireSchedule: { fallback: '0 3 * * *', meaning: 'when expire runs: a cron pattern, or off', parse: parseSchedule },
  reportSchedule: {
    fallback: '0 6 * * *',
    meaning: "when yesterday's report is mailed, if --alert-mail is set: a cron pattern, or off",
    parse: parseSchedule,
  },
  warnSilentHours: decimal(24, 0, 1e6, 'warn when a neighbour has sent nothing for so long; 0 for never'),
  warnQueueArticles: whole(10_000, 0, 1e12, "warn when a feed's queue has so many articles; 0 for never"),
  timeZone: { fallback: '', meaning: "the time zone of the schedule (default: the system's)", parse: parseTimeZone },
  holdDays: decimal(14, 0, 1e6, 'how long after its arrival feeds may hold an expired article'),
  graceDays: decimal(7, 0, 1e6, 'how long unattended expire runs leave the articles of a removed group'),
  maxSpoolBytes: size(0, 0, 2 ** 52, 'a cap on the article log; 0 for none'),
  minFreeBytes: size(0, 0, 2 ** 52, 'how much of the disk to leave free'),
  whenFull: oneOf(['wait', 'evict'], 'with no room left: wait, or evict the oldest articles before their time'),
  compressAfterDays: daysOrOff('the age in days at which segments of the article log are compressed, or off'),
  maxArticleBytes: size(4 * MiB, KiB, 64 * MiB, 'the largest article'),
  maxHeaderBytes: size(256 * KiB, KiB, 64 * MiB, 'the largest header block'),
  maxGroupsPerArticle: whole(512, 1, 65535, 'the most groups that one article may name'),
  maxUploadBytes: size(64 * GiB, KiB, 2 ** 50, 'the largest upload, once expanded'),
  maxExpansionRatio: whole(200, 1, 1e9, 'how many times its size a long upload or COMPRESS stream may expand to'),
  maxWrapperDepth: whole(2, 0, 8, 'how many times over a batch may be compressed'),
  maxDecoderBytes: size(128 * MiB, MiB, 2 * GiB, 'the most memory that an xz or zstd stream may ask for'),
  maxGroups: whole(1e6, 2, 1e8, 'the most groups in active'),
  maxSites: whole(1000, 1, 1e5, 'the most sites in sys'),
  maxPolicyBytes: size(64 * MiB, KiB, 512 * MiB, 'the largest policy file'),
  importReaders: whole(8, 1, 64, 'how many files an import reads at once'),
  maxUploads: whole(32, 1, 1024, 'the most uploads at once'),
  httpIdleSeconds: whole(60, 1, 86400, 'how long an HTTP connection may stay silent'),
  maxNntpConnections: whole(500, 1, 10_000, 'the most NNTP connections that others may have open'),
  maxNntpPerAddress: whole(0, 0, 10_000, 'the most NNTP connections from one address; 0 for no limit'),
  maxPostsPerHour: whole(0, 0, 100_000, 'the most posts from one user or address in an hour; 0 for no limit'),
  maxWebPagesPerMinute: whole(300, 0, 1e6, 'the most public pages for one address in a minute; 0 for no limit'),
  maxWebSearchesPerMinute: whole(30, 0, 1e6, 'the most searches among them; 0 for no limit'),
  maxWebBusyPercent: whole(40, 1, 100, 'the share of the time that public pages may take; searches get half as much'),
  motd: text('', 'a message for newsreaders, with \\n between its lines', /^[\P{Cc}\n]*$/u, 'plain text'),
  subscriptions: text(
    '',
    "the groups that a new reader's newsreader is offered",
    /^[^\p{Cc}*?[!@]*$/u,
    'names of groups with commas between',
  ),
  nntpIdleSeconds: whole(600, 1, 86400, 'how long an NNTP connection may stay silent'),
  overviewCacheBytes: size(32 * MiB, 0, 64 * GiB, "the most memory for newsreaders' overviews"),
  segmentBytes: size(64 * MiB, 64 * KiB, GiB, 'the size of each file of the article log'),
};

export const definitions = { ...processSettings, ...siteSettings };
export type SettingName = keyof typeof definitions;
export type Settings = { [Name in SettingName]: (typeof definitions)[Name]['fallback'] };
export const settingNames = Object.keys(definitions) as SettingName[];

/** Folders, listeners and limits are not among these: they are set only by flag or variable. */
export const changeable = [
  'site',
  'pathAlias',
  'unknownGroups',
  'cancels',
  'search',
  'maskAddresses',
  'expireSchedule',
  'backupSchedule',
  'reportSchedule',
  'warnSilentHours',
  'warnQueueArticles',
  'timeZone',
  'holdDays',
  'graceDays',
  'maxSpoolBytes',
  'minFreeBytes',
  'whenFull',
  'compressAfterDays',
  'maxPostsPerHour',
  'motd',
  'subscriptions',
] as const;

export const defaults = Object.fromEntries(settingNames.map((name) => [name, definitions[name].fallback])) as Settings;

/** A cap this small holds next to nothing, so its unit has been forgotten. */
export function requireUsableCap(bytes: number): void {
  if (bytes === 0 || bytes >= 64 * KiB) return;
  throw new Failure(
    'BAD_REQUEST',
    `max-spool-bytes would be only ${bytes} bytes; give it a unit, as in ${bytes}G or ${bytes}M, or write 0 for no cap`,
    'maxSpoolBytes',
  );
}

export function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function variableOf(name: string): string {
  return `TIDINGS_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}

/** The settings that were given. A flag beats a variable, and an empty variable is no setting. */
export function readSettings(flags: Record<string, unknown>, environment: NodeJS.ProcessEnv): Partial<Settings> {
  const given: Record<string, unknown> = {};
  for (const name of settingNames) {
    const flag = flags[name];
    const value = typeof flag === 'string' ? flag : environment[variableOf(name)] || undefined;
    if (value === undefined) continue;
    try {
      given[name] = definitions[name].parse(value);
    } catch (error) {
      const shown = secretSettings.includes(name) ? 'is unusable' : `is ${JSON.stringify(value)}`;
      const origin = typeof flag === 'string' ? flagOf(name) : variableOf(name);
      throw new Failure('BAD_REQUEST', `${origin} ${shown}: ${(error as Error).message}`);
    }
  }
  return given;
}

export function siteSettingsIn(given: Partial<Settings>): Partial<Settings> {
  return Object.fromEntries(Object.entries(given).filter(([name]) => name in siteSettings));
}

export function adminTokenOf({ adminToken, adminTokenFile }: Partial<Settings>): string {
  if (adminToken || !adminTokenFile) return adminToken ?? '';
  try {
    const token = readFileSync(adminTokenFile, 'utf8').trim();
    if (!/^[!-~]+$/.test(token)) throw new Error('it must hold one token of printable ASCII without blanks');
    return token;
  } catch (error) {
    throw new Failure('BAD_REQUEST', `cannot use the admin token file ${adminTokenFile}: ${(error as Error).message}`);
  }
}
