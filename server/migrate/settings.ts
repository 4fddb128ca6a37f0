// Accounts for each line of inn.conf, and reads the settings that it and a few small files give.
import { hostname } from 'node:os';
import type { Settings } from '../config/settings.js';
import type { Filter } from '../schema/filters.js';
import { type Place, readLines, readText, unreadable } from './files.js';
import type { InnConf } from './inn-conf.js';
import type { Report } from './report.js';

export interface InnSetting extends Place {
  name: 'site' | 'pathAlias' | 'cancels' | 'motd' | 'subscriptions';
  value: string;
}

const CANCELS = new Map(Object.entries({ 'require-auth': 'locked', auth: 'locked', none: 'none', all: 'all' }));

/** Each has an item where it is used. */
const USED = ['pathhost', 'pathalias', 'pathcluster', 'docancels', 'artcutoff', 'maxartsize', 'moderatormailer'];
const FOLLOWED = [
  'groupbaseexpiry',
  'wanttrash',
  'verifygroups',
  'pgpverify',
  'pathnews',
  'pathetc',
  'pathdb',
  'pathspool',
];

/** What to use here for a parameter that matters, unless it has the harmless value. */
const ADVICE: Record<string, [advice: string, harmless?: string]> = {
  port: ['at the cut-over, start the server with --nntp-port VALUE'],
  bindaddress: ['start the server with --nntp-host VALUE'],
  bindaddress6: ['start the server with --nntp-host VALUE'],
  sourceaddress: ['the system chooses the address that neighbours are called from'],
  sourceaddress6: ['the system chooses the address that neighbours are called from'],
  maxconnections: ['--max-nntp-connections limits neighbours and readers together'],
  clienttimeout: ['start the server with --nntp-idle-seconds VALUE'],
  mta: ['no program is run; mail to moderators needs TIDINGS_SMTP_URL and TIDINGS_MAIL_FROM'],
  tlscertfile: ['start the server with --nntps-cert VALUE'],
  tlskeyfile: ['start the server with --nntps-key VALUE'],
  organization: ['posts get no Organization header but their own'],
  complaints: ['posts name no address for complaints'],
  innflags: ['of these, only -c is followed, as artcutoff', ''],
  nnrpdflags: ['there is no nnrpd here', ''],
  nnrpdposthost: ['posts are filed here; to send them on by POST, set that server up as a neighbour with "post"'],
  localmaxartsize: ['posts have the same limit as other articles'],
  noreader: ['the access rules alone say who may read', 'false'],
  allownewnews: ['whoever may read may use NEWNEWS', 'true'],
  xrefslave: ['this site numbers new articles itself', 'false'],
  ignorenewsgroups: ['a control message is fed by its Newsgroups header', 'false'],
  mergetogroups: ['to.* groups are not merged', 'false'],
  dontrejectfiltered: ['a filter in the mode log marks an article, but it is still fed on', 'false'],
  backoffdb: ['set max-posts-per-hour to slow posters down'],
  checkincludedtext: ['a filter script can check this (TIDINGS_FILTER_SCRIPT)', 'false'],
  linecountfuzz: ['the Lines header is not checked', '0'],
  nnrpdauthsender: ['posts get no Sender header', 'false'],
  strippostcc: ['posts keep their To, Cc and Bcc headers', 'false'],
  doinnwatch: ['the site watches its own disk; see min-free-bytes and TIDINGS_ALERT_URL', 'false'],
};

function reportRest(conf: InnConf, report: Report): void {
  const tuning = conf.parameters.filter((parameter) => {
    const { name, value } = parameter;
    const [advice, harmless] = Object.hasOwn(ADVICE, name) ? (ADVICE[name] ?? []) : [];
    const isHarmless = value.replace(/^(no|off)$/, 'false').replace(/^(yes|on)$/, 'true') === harmless;
    if (conf.find(name) !== parameter) report.leftOut(parameter, name, 'an earlier line sets it');
    else if (FOLLOWED.includes(name)) report.carried(parameter, `${name}: ${value}`, 'the migration follows it');
    else if (advice && !isHarmless)
      report.leftOut(
        parameter,
        `${name}: ${value}`,
        advice.replace('VALUE', () => value),
      );
    else return !USED.includes(name);
    return false;
  });
  report.leftOutTogether(tuning, "these concern only INN's own folders, programs, logs and tuning");
}

export function siteNameOf(conf: InnConf): string {
  const [host, domain] = [hostname(), conf.text('domain')];
  return conf.text('pathhost') ?? (host.includes('.') || !domain ? host : `${host}.${domain}`);
}

/** `site` is the name that this site will have, which a flag or a variable may have fixed. */
function namesOf(conf: InnConf, site: string, report: Report): InnSetting[] {
  const [pathhost, place] = [siteNameOf(conf), conf.place('pathhost')];
  const others = ['pathalias', 'pathcluster'].flatMap((name) => conf.find(name) ?? []);
  const [alias, ...lost]: (Place & { name: string; value: string })[] =
    site === pathhost ? others : [{ ...place, name: 'pathhost', value: pathhost }, ...others];
  if (site !== pathhost) report.warn(place, `TIDINGS_SITE or --site names this site ${site}, and not ${pathhost}`);
  else if (place.line) report.carried(place, `pathhost: ${site}`);
  else report.changed(place, `the name ${site}`, "pathhost is not set, so this is the machine's name; check it");
  if (alias?.name === 'pathalias') report.carried(alias, `pathalias: ${alias.value}`);
  else if (alias) report.changed(alias, `${alias.name}: ${alias.value}`, `it is the alias, after ${site} in Path`);
  for (const other of lost) {
    report.leftOut(other, `${other.name}: ${other.value}`, `a site has one alias, and that is ${alias?.value}`);
    report.warn(other, `${other.value} is not put in Path, so neighbours that know only it will offer articles back`);
  }
  return [
    ...(site === pathhost ? [{ ...place, name: 'site', value: site } as const] : []),
    ...(alias ? [{ file: alias.file, line: alias.line, name: 'pathAlias', value: alias.value } as const] : []),
  ];
}

function cancelsOf(conf: InnConf, report: Report): InnSetting {
  const [place, given] = [conf.place('docancels'), conf.text('docancels') ?? 'require-auth'];
  const value = CANCELS.get(given);
  if (!value) throw unreadable(place, 'docancels must be require-auth, auth, none or all');
  const what = `docancels: ${given}`;
  if (given === 'auth') report.changed(place, what, 'an article without a Cancel-Lock cannot be cancelled here');
  else if (place.line) report.carried(place, what);
  return { ...place, name: 'cancels', value };
}

function greetingsOf(conf: InnConf, report: Report): InnSetting[] {
  const [motdFile, listFile] = [conf.path('pathetc', 'motd.nnrpd'), conf.path('pathetc', 'subscriptions')];
  const motd = readText(motdFile)
    ?.replace(/[^\P{Cc}\n]/gu, ' ')
    .trim();
  const groups = readLines(listFile)?.map(({ text }) => text);
  if (motd) report.carried({ file: motdFile }, 'the message of the day');
  if (groups?.length) report.carried({ file: listFile }, `the groups that new readers are offered: ${groups.length}`);
  return [
    ...(motd ? [{ file: motdFile, name: 'motd', value: motd } as const] : []),
    ...(groups?.length ? [{ file: listFile, name: 'subscriptions', value: groups.join() } as const] : []),
  ];
}

export function readSettings(conf: InnConf, site: string, report: Report): InnSetting[] {
  reportRest(conf, report);
  return [...namesOf(conf, site, report), cancelsOf(conf, report), ...greetingsOf(conf, report)];
}

/** The site's own limit is set only when it starts, so a lower one becomes a filter. */
export function readSizeLimit(conf: InnConf, { maxArticleBytes }: Settings, report: Report): Filter | undefined {
  const [place, limit] = [conf.place('maxartsize'), conf.number('maxartsize', 1_000_000)];
  if (limit > 0 && limit < maxArticleBytes) {
    report.changed(
      place,
      `maxartsize: ${limit}`,
      'it is the filter "maxartsize", which counts one byte for a line end',
    );
    return { name: 'maxartsize', kind: 'size', mode: 'refuse', limit };
  }
  const why = `articles over ${maxArticleBytes} bytes are refused, unless --max-article-bytes allows up to 64M`;
  if (limit === maxArticleBytes) report.carried(place, `maxartsize: ${limit}`);
  else {
    report.changed(place, `maxartsize: ${limit}`, why);
    report.warn(place, why);
  }
  return undefined;
}
