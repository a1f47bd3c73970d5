import { isRecord } from '../core/input.ts';
import { disallowed } from './store.ts';

/** Attributes with a rule of their own, in the order in which Neutron names them. */
const policed = [
  'shared',
  'mac_address',
  'fixed_ips',
  'device_id',
  'device_owner',
  'allowed_address_pairs',
  'router:external',
  'is_default',
  'binding:vnic_type',
  'binding:host_id',
  'binding:profile',
  'mtu',
  'port_security_enabled',
];

const defaults: Record<string, unknown> = {
  shared: false,
  device_id: '',
  device_owner: '',
  'router:external': false,
  is_default: false,
  'binding:vnic_type': 'normal',
};

/** At creation, policy overlooks an attribute that is given its default. */
function isSet(action: string, given: Record<string, unknown>, key: string) {
  const byDefault = action === 'create_network' && key === 'port_security_enabled' ? true : defaults[key];
  return key in given && !(action.startsWith('create') && given[key] === byDefault);
}

function ruleFor(name: string, value: unknown) {
  const parts = Array.isArray(value) ? value.filter(isRecord).flatMap((item) => Object.keys(item)) : [];
  return parts.length > 0
    ? `(rule:${name} and (${parts.map((part) => `rule:${name}:${part}`).join(' and ')}))`
    : `rule:${name}`;
}

/** Refuses a request that sets any of these. The message names every rule that applied, and not the one that failed. */
export function forbidAttributes(action: string, given: Record<string, unknown>, forbidden: string[]) {
  const set = [...new Set([...policed, ...forbidden])].filter((key) => isSet(action, given, key));
  if (set.some((key) => forbidden.includes(key)))
    disallowed(action, ...set.map((key) => ruleFor(`${action}:${key}`, given[key])));
}
