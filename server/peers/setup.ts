// Turns what an operator typed about a neighbour into what is stored, and back without its secrets.

import { X509Certificate } from 'node:crypto';
import { hashPassword } from '../auth/secrets.js';
import { parseSchedule } from '../base/calendar.js';
import { blaming, Failure } from '../base/failure.js';
import { requireSiteName } from '../base/names.js';
import { tagOf } from '../changes/change.js';
import { AllowedAddresses } from '../net/allowed-addresses.js';
import { refuseLinkLocal } from '../net/outbound-guard.js';
import type { Peer, PeerChange, PeerEntry } from '../schema/peers.js';
import type { Inbound, PeerSetup, Remote } from '../state/peers.js';

type Typed<Part extends keyof PeerChange> = NonNullable<PeerChange[Part]>;

/** As a neighbour's user name: it may give any, as INN allows, if it calls from one of its addresses. */
export const ANY_LOGIN = '*';

function bad(field: string, message: string): Failure {
  return new Failure('BAD_REQUEST', message, field);
}

function oneLine(field: string, text: string | undefined): string | undefined {
  if (/\p{Cc}/u.test(text?.trim() ?? '')) throw bad(field, `the ${field.replace('.', ' ')} holds a control character`);
  return text?.trim() || undefined;
}

// The URL is never quoted, since it may hold a password.
function urlOf(part: string, text: string): { url: URL; username: string; password: string } {
  try {
    const url = new URL(text.trim());
    if (!/^(nntp|http)s?:$/.test(url.protocol) || !url.hostname || url.search || url.hash) throw new Error();
    const [username, password] = [decodeURIComponent(url.username), decodeURIComponent(url.password)];
    url.username = url.password = '';
    return url.protocol.startsWith('http')
      ? { url, username: '', password: password || username }
      : { url, username, password };
  } catch {
    throw bad(
      `${part}.url`,
      `the ${part} URL should be like nntp://news.example.org, or start with nntps://, http:// or https://`,
    );
  }
}

export function sameHost(a: Remote | undefined, b: Remote | undefined): boolean {
  const hostOf = ({ url }: Remote): string => `${new URL(url).protocol}${new URL(url).host.toLowerCase()}`;
  return a !== undefined && b !== undefined && hostOf(a) === hostOf(b);
}

async function remoteOf(
  part: 'outbound' | 'pull',
  typed: Typed<'outbound' | 'pull'>,
  before: Remote | undefined,
): Promise<Remote> {
  const { url, ...within } = urlOf(part, typed.url);
  await blaming(`${part}.url`, () => refuseLinkLocal(url));
  const remote: Remote = { url: url.href.replace(/\/(api\/v1\/?)?$/, ''), ca: typed.ca?.trim() || undefined };
  const kept = sameHost(remote, before) ? before : undefined;
  remote.username = oneLine(`${part}.username`, within.username || (typed.username ?? kept?.username));
  const saved = typed.keepPassword ? before : kept;
  remote.password = oneLine(`${part}.password`, within.password || (typed.password ?? saved?.password));
  // Leaving it out must not send a saved password in the clear.
  remote.starttls = (typed.starttls ?? (url.protocol === 'nntp:' && saved?.starttls)) || undefined;
  if (remote.starttls && url.protocol !== 'nntp:')
    throw bad(`${part}.starttls`, `STARTTLS is only for a URL that starts with nntp://, and the ${part} URL does not`);
  try {
    if (remote.ca) new X509Certificate(remote.ca);
  } catch {
    throw bad(
      `${part}.ca`,
      `the ${part} certificate is not in PEM form, which starts with -----BEGIN CERTIFICATE-----`,
    );
  }
  return remote;
}

async function inboundOf(typed: Typed<'inbound'>, before: Inbound | undefined): Promise<Inbound> {
  const addresses = (typed.addresses ?? []).flatMap((item) => item.split(/[\s,]+/)).filter(Boolean);
  await blaming('inbound.addresses', () => new AllowedAddresses(addresses));
  const password = oneLine('inbound.password', typed.password);
  const kept = typed.password === undefined ? before?.hash : undefined;
  return {
    addresses,
    username: oneLine('inbound.username', typed.username),
    hash: password ? await hashPassword(password) : kept,
    groups: [typed.groups ?? ''].flat().join(',').trim() || undefined,
    read: typed.read || undefined,
    connections: typed.connections,
  };
}

function scheduleOf(text: string | undefined): string | undefined {
  try {
    return text?.trim() ? parseSchedule(text) : undefined;
  } catch (error) {
    throw bad('pull.schedule', `the pull schedule is ${JSON.stringify(text)}: ${(error as Error).message}`);
  }
}

function requireNntp({ outbound, pull }: PeerSetup): void {
  if (outbound?.post && outbound.url.startsWith('http'))
    throw bad('outbound.post', 'posts go by POST only to an nntp:// or nntps:// URL');
  const limit = (['firstDays', 'firstArticles'] as const).find((name) => pull?.[name]);
  if (limit && pull?.url.startsWith('http'))
    throw bad(`pull.${limit}`, 'a first pull can be limited only with an nntp:// or nntps:// URL');
}

export async function setupOf(site: string, change: PeerChange, before: PeerSetup | undefined): Promise<PeerSetup> {
  const { inbound, outbound, pull } = change;
  if (!before) requireSiteName(site);
  const setup: PeerSetup = {
    site,
    outbound: outbound && {
      ...(await remoteOf('outbound', outbound, before?.outbound)),
      connections: outbound.connections,
      post: outbound.post || undefined,
    },
    pull: pull && {
      ...(await remoteOf('pull', pull, before?.pull)),
      schedule: scheduleOf(pull.schedule),
      groups: pull.groups?.trim() || undefined,
      firstDays: pull.firstDays,
      firstArticles: pull.firstArticles,
    },
    inbound: inbound && (await inboundOf(inbound, before?.inbound)),
  };
  requireNntp(setup);
  return setup;
}

export function withoutSecrets({ site, inbound, outbound, pull }: PeerSetup): Pick<Peer, keyof PeerSetup> {
  const shown = <Part extends { password?: string; hash?: string }>({ password, hash, ...rest }: Part) => ({
    ...rest,
    hasPassword: Boolean(password ?? hash),
  });
  return { site, inbound: inbound && shown(inbound), outbound: outbound && shown(outbound), pull: pull && shown(pull) };
}

export function peerTagOf(setup: PeerSetup, sys: PeerEntry | undefined): string {
  return tagOf(withoutSecrets({ ...setup, site: setup.site.toLowerCase() }), sys);
}
