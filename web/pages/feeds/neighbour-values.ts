// What was typed into a neighbour's form, as the API takes it.
import type { Peer, PeerChange, PeerPatch } from '../../../server/schema/peers';
import { optionalNumber, type Values } from '../../components/forms';

export function changeOf(values: Values): PeerChange {
  const login = (part: string) => ({
    username: values[`${part}.username`],
    password: values[`${part}.forget`] ? '' : values[`${part}.password`] || undefined,
  });
  const remote = (part: string) => ({
    url: values[`${part}.url`] ?? '',
    ca: values[`${part}.ca`],
    starttls: Boolean(values[`${part}.starttls`]),
    keepPassword: true,
    ...login(part),
  });
  const change: PeerChange = {};
  if (values.inbound)
    change.inbound = {
      ...login('inbound'),
      addresses: [values['inbound.addresses'] ?? ''],
      groups: values['inbound.groups'],
      read: Boolean(values['inbound.read']),
      connections: optionalNumber(values['inbound.connections']),
    };
  if (values.outbound)
    change.outbound = {
      ...remote('outbound'),
      connections: optionalNumber(values['outbound.connections']),
      post: Boolean(values['outbound.post']),
    };
  if (values.pull)
    change.pull = {
      ...remote('pull'),
      schedule: values['pull.schedule'],
      groups: values['pull.groups'],
      firstDays: optionalNumber(values['pull.firstDays']),
      firstArticles: optionalNumber(values['pull.firstArticles']),
    };
  if (values.groups?.trim())
    change.sys = {
      groups: values.groups,
      aliases: values.aliases,
      distributions: values.distributions,
      maxBytes: optionalNumber(values.maxBytes),
      maxGroups: optionalNumber(values.maxGroups),
    };
  return change;
}

/** As the form shows a value. */
function shown(value: unknown): string {
  return Array.isArray(value) ? value.join(', ') : `${value || ''}`;
}

/** Only the parts that differ from those that the form began with. */
export function patchOf(values: Values, peer: Peer): PeerPatch {
  const saved = { ...peer, outbound: peer.outbound && { connections: 2, ...peer.outbound } };
  const differs = (typed: object, before: Record<string, unknown> | undefined): boolean =>
    !before ||
    Object.entries(typed).some(([name, value]) =>
      name === 'password' ? value !== undefined : name !== 'keepPassword' && shown(value) !== shown(before[name]),
    );
  const change = changeOf(values);
  return {
    ...Object.fromEntries(
      Object.entries(change).filter(([part, typed]) => differs(typed, saved[part as keyof PeerChange])),
    ),
    off: (['inbound', 'outbound', 'pull'] as const).filter((link) => peer[link] && !change[link]),
  };
}
