// LIST, NEWGROUPS and NEWNEWS (RFC 3977 sections 7.3, 7.4 and 7.6; RFC 6048).
import { parseInstant } from '../base/calendar.js';
import { formats } from '../core/formats.js';
import type { NntpConnection } from '../core/nntp-connection.js';
import type { GroupForm } from '../core/values.js';
import type { Site } from '../site/site.js';
import type { NntpCaller } from './admission.js';
import { type Command, lines, type Response, SYNTAX } from './responses.js';

export const LIST_KEYWORDS = [
  'ACTIVE',
  'ACTIVE.TIMES',
  'COUNTS',
  'HEADERS',
  'MODERATORS',
  'MOTD',
  'NEWSGROUPS',
  'OVERVIEW.FMT',
  'SUBSCRIPTIONS',
];

const forms = new Map(Object.entries({ ACTIVE: 'active', COUNTS: 'counts', 'ACTIVE.TIMES': 'times' } as const));

// RFC 3977 8.4.2 allows both forms. slrn reads only the older, and otherwise fetches each article's headers.
function overviewFormat(standard: NntpCaller['standard']): string[] {
  const counts = standard === 'RFC 2980' ? ['Bytes:', 'Lines:'] : [':bytes', ':lines'];
  return ['Subject:', 'From:', 'Date:', 'Message-ID:', 'References:', ...counts, 'Xref:full'];
}

/** Seconds since 1970. The server's own time zone is taken to be UTC. */
function sinceOf([date = '', time = '', zone = 'GMT', ...rest]: string[]): number | undefined {
  const [, century, year, month, day, ...clock] =
    /^(\d\d)?(\d\d)(\d\d)(\d\d) (\d\d)(\d\d)(\d\d)$/.exec(`${date} ${time}`) ?? [];
  if (!year || !/^(GMT|UTC)$/i.test(zone) || rest.length > 0) return undefined;
  const now = new Date().getUTCFullYear();
  const hundreds = century ?? Math.floor(now / 100) - (Number(year) > now % 100 ? 1 : 0);
  const instant = parseInstant(`${hundreds}${year}-${month}-${day}T${clock.join(':').replace(/60$/, '59')}`);
  return instant === undefined ? undefined : Math.max(instant / 1000, 0);
}

export function listCommands(
  { core, policy, settings }: Pick<Site, 'core' | 'policy' | 'settings'>,
  caller: NntpCaller,
): Record<'LIST' | 'NEWGROUPS' | 'NEWNEWS' | 'XGTITLE', Command> {
  const groups = async (status: string, wildmat: string, form: GroupForm, since: number): Promise<Response> => {
    const site = await core.ready();
    return (connection) => connection.sendActive(site, caller.rights.list, status, wildmat, form, since);
  };
  const descriptions = async (status: string, wildmat: string): Promise<Response> => {
    const { text } = await policy.read('newsgroups');
    return (connection) => connection.sendDescriptions(caller.rights.list, status, wildmat, text);
  };
  const subscriptions = async (wildmat: string): Promise<Response> => {
    const names = settings.subscriptions.split(/[\s,]+/).filter((name) => name && caller.rights.read.allows(name));
    return lines('215 Groups follow', formats.fittingWildmat(wildmat, names).names);
  };
  const moderators = async (): Promise<Response> => {
    const listing = await policy.listModerators(caller.rights.list);
    return (connection) => connection.write(`215 Submission addresses follow\r\n${listing}.\r\n`);
  };
  return {
    LIST([asked = 'ACTIVE', argument, ...rest]) {
      const wildmat = argument ?? '*';
      const keyword = asked.toUpperCase();
      const form = forms.get(keyword);
      if (rest.length > 0) return SYNTAX;
      if (form) return groups('215 Groups follow', wildmat, form, 0);
      if (keyword === 'NEWSGROUPS') return descriptions('215 Descriptions follow', wildmat);
      if (keyword === 'OVERVIEW.FMT' && !argument) return lines('215 Fields follow', overviewFormat(caller.standard));
      if (keyword === 'HEADERS' && /^(MSGID|RANGE)$/i.test(argument ?? 'RANGE'))
        return lines('215 Fields follow', [':', ':bytes', ':lines']);
      if (argument && /^(DISTRIB\.PATS|DISTRIBUTIONS|MOTD)$/.test(keyword)) return SYNTAX;
      if (keyword === 'MODERATORS') return argument ? SYNTAX : moderators();
      if (keyword === 'MOTD' && settings.motd) return lines('215 Message follows', settings.motd.split(/\n|\\n/));
      if (keyword === 'SUBSCRIPTIONS' && settings.subscriptions) return subscriptions(wildmat);
      const elsewhere = /^(DISTRIB\.PATS|DISTRIBUTIONS|MOTD|SUBSCRIPTIONS)$/.test(keyword);
      return elsewhere ? '503 This site keeps no such list' : SYNTAX;
    },
    XGTITLE: ([wildmat = '*']) => descriptions('282 Descriptions follow', wildmat),
    NEWGROUPS(words) {
      const since = sinceOf(words);
      return since === undefined ? SYNTAX : groups('231 Groups follow', '*', 'active', since);
    },
    async NEWNEWS([wildmat = '', ...words]) {
      const since = sinceOf(words);
      if (since === undefined) return SYNTAX;
      const site = await core.ready();
      return (connection: NntpConnection) =>
        connection.sendNewIds(site, caller.rights.read, '230 Message-IDs follow', wildmat, since);
    },
  };
}
