// Guests' traffic ignores security groups, so what was seen is held against the rules afterwards.
import { contains, parseNetwork } from '../../src/openstack/connection/addresses.ts';

const PROTOCOLS = { 6: 'tcp', 17: 'udp' };

/**
 * The connections that Neutron would have dropped, on leaving one server or on reaching another.
 * `groupsAt` maps each server's address to the IDs of its port's groups.
 */
export function dropped(connections, rules, groupsAt) {
  function passes({ protocol, port }, direction, own, remote) {
    const admits = (rule) =>
      groupsAt.get(own).includes(rule.security_group_id) &&
      rule.direction === direction &&
      rule.ethertype === 'IPv4' &&
      [null, protocol].includes(PROTOCOLS[rule.protocol] ?? rule.protocol) &&
      (rule.port_range_min ?? port) <= port &&
      (rule.port_range_max ?? port) >= port &&
      (!rule.remote_ip_prefix || contains(parseNetwork(rule.remote_ip_prefix), remote)) &&
      (!rule.remote_group_id || groupsAt.get(remote)?.includes(rule.remote_group_id));
    return !groupsAt.has(own) || rules.some(admits);
  }
  return connections.filter(
    (each) => !passes(each, 'egress', each.from, each.to) || !passes(each, 'ingress', each.to, each.from),
  );
}
