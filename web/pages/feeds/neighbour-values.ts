// What was typed into a neighbour's form, as the API takes it.
import type { PeerChange } from '../../../server/schema/peers';
import { optionalNumber, type Values } from '../../components/forms';

export function changeOf(values: Values): PeerChange {
  const login = (part: string) => ({
    username: values[`${part}.username`],
    password: values[`${part}.forget`] ? '' : values[`${part}.password`] || undefined,
  });
  const remote = (part: string) => ({ url: values[`${part}.url`] ?? '', ca: values[`${part}.ca`], ...login(part) });
  const change: PeerChange = {};
  if (values.inbound)
    change.inbound = {
      ...login('inbound'),
      addresses: [values['inbound.addresses'] ?? ''],
      groups: values['inbound.groups'],
      read: Boolean(values['inbound.read']),
    };
  if (values.outbound)
    change.outbound = { ...remote('outbound'), connections: optionalNumber(values['outbound.connections']) };
  if (values.pull)
    change.pull = { ...remote('pull'), schedule: values['pull.schedule'], groups: values['pull.groups'] };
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
