// How many connections the whole site, one address and one neighbour may have open.
import type { NntpConnection } from '../core/nntp-connection.js';
import type { Site } from '../site/site.js';
import type { Admission, NntpCaller } from './admission.js';

export type LimitParts = Pick<Site, 'settings' | 'nntpCounts'>;

export interface OpenConnection {
  connection: NntpConnection;
  caller: NntpCaller;
}

const ownLimitOf = ({ peer }: NntpCaller): number | undefined => peer?.setup.inbound?.connections;

/** Each method counts and logs a refusal, and gives its reply. That is 400, since the caller may try again later. */
export class ConnectionLimits {
  constructor(
    private readonly parts: LimitParts,
    private readonly admission: Admission,
    private readonly sessions: () => OpenConnection[],
  ) {}

  // Unknown callers may take only half of the connections, so that they cannot keep the neighbours out.
  atGreeting(caller: NntpCaller): string | undefined {
    const [most, all] = [this.parts.settings.maxNntpConnections, this.sessions()];
    const unknownCallers = caller.known ? 0 : all.filter((one) => !one.caller.known).length;
    if (all.length >= most || unknownCallers >= most / 2) return this.refuse(caller, 'site');
    return this.fillsAddress(caller, this.othersThan(caller), 1)
      ? this.refuse(caller, 'address')
      : this.asNeighbour(caller);
  }

  /** Also for a caller who has just signed in, since it may have turned out to be a neighbour. */
  asNeighbour(caller: NntpCaller): string | undefined {
    const most = ownLimitOf(caller);
    const full = most && this.othersThan(caller).filter(({ peer }) => peer === caller.peer).length >= most;
    return full ? this.refuse(caller, 'neighbour') : undefined;
  }

  // Even a refusal needs a handshake, so those have bounds of their own. Unknown callers may take only half of the site's.
  beforeHandshake(caller: NntpCaller, shaking: NntpCaller[]): string | undefined {
    const what = 'Too many TLS handshakes';
    const most = (caller.known ? 2 : 1) * this.parts.settings.maxNntpConnections;
    if (shaking.length >= most) return this.refuse(caller, 'site', what);
    return this.fillsAddress(caller, shaking, 2) ? this.refuse(caller, 'address', what) : undefined;
  }

  // One that has been told goodbye is left out, so that a caller at its limit can call again at once.
  private othersThan(caller: NntpCaller): NntpCaller[] {
    return this.sessions()
      .filter((one) => one.caller !== caller && !one.connection.closing)
      .map((one) => one.caller);
  }

  private fillsAddress(caller: NntpCaller, others: NntpCaller[], times: number): boolean {
    const most = times * this.parts.settings.maxNntpPerAddress;
    if (most === 0 || ownLimitOf(caller)) return false;
    return others.filter((one) => one.address === caller.address && !ownLimitOf(one)).length >= most;
  }

  private refuse(
    caller: NntpCaller,
    limit: keyof LimitParts['nntpCounts']['refused'],
    what = '400 Too many connections',
  ): string {
    const reply = {
      site: `${what} (max-nntp-connections)`,
      address: `${what} from ${caller.address} (max-nntp-per-address)`,
      neighbour: `${what} from ${caller.peer?.setup.site}, which may have ${ownLimitOf(caller)}`,
    }[limit];
    this.parts.nntpCounts.refused[limit]++;
    this.admission.logRefusal(caller.address, reply);
    return reply;
  }
}
