// The server never calls a link-local address, where clouds keep their secrets.
import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';
import { Failure } from '../base/failure.js';

export const linkLocal = new BlockList();
linkLocal.addSubnet('169.254.0.0', 16, 'ipv4');
linkLocal.addSubnet('fe80::', 10, 'ipv6');

function refusal(address: string, refused: BlockList): Failure | null {
  const blocked = isIP(address) !== 0 && refused.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4');
  return blocked ? new Failure('BAD_REQUEST', `${address} is a link-local address, which is never called`) : null;
}

export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

/** An address that is written out is not looked up, so it needs this check. */
export function refuseLinkLocal(url: URL, refused = linkLocal): void {
  const failure = refusal(hostOf(url), refused);
  if (failure) throw failure;
}

/** The check is part of the connection's own look-up, so a name cannot change its address in between. */
export function checkedLookup(refused = linkLocal): LookupFunction {
  return (host, options, done) =>
    lookup(host, options, (error, found, family) => {
      const addresses = Array.isArray(found) ? found.map((one) => one.address) : [found];
      done(error ?? addresses.map((address) => refusal(address, refused)).find(Boolean) ?? null, found, family);
    });
}
