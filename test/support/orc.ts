// Objects as ORC leaves them: an unmarked resource in the cloud, ORC's finalizers, and the ID in status.
import { expect } from 'vitest';
import { flavors } from '../../src/openstack/services/flavors.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../src/openstack/services/routers.ts';
import { securityGroupRules, securityGroups } from '../../src/openstack/services/security-groups.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { externalNetworkId } from './clusters.ts';
import { eventually } from './eventually.ts';

const stamp = { observedGeneration: 1, lastTransitionTime: '2025-01-01T00:00:00Z', reason: 'Success' };
const SETTLED = [
  { ...stamp, type: 'Available', status: 'True', message: 'OpenStack resource is available' },
  { ...stamp, type: 'Progressing', status: 'False', message: 'OpenStack resource is up to date' },
];

/** ORC names a finalizer after a kind: on an object of that kind, and on whatever such an object uses. */
export function finalizersOf(...kinds) {
  return kinds.map((kind) => `openstack.k-orc.cloud/${kind.toLowerCase()}`);
}

/** Without an `id`, ORC was stopped before it had recorded one. The operator must not be running. */
export async function leaveAsOrc(world, kind, name, spec, { id, usedBy = [] } = {}) {
  const credentials = kind === 'RouterInterface' ? {} : { cloudCredentialsRef: world.member };
  const metadata = { finalizers: finalizersOf(kind, ...usedBy) };
  await world.apply(kind, name, { spec: { ...credentials, ...spec } }, metadata);
  if (id) await world.patch(kind, name, { status: { id, conditions: SETTLED } }, 'status');
}

/** A Glance image with no data yet. */
export async function queuedImage({ api }, name) {
  const body = { name, disk_format: 'raw', container_format: 'bare' };
  return api.request({ service: 'image', method: 'POST', path: ['images'], body });
}

/** A server with a volume and a floating IP on a routed network, each called `web`. It boots from the Image named. */
export async function leaveStackAsOrcDoes(world, imageRef, imageId) {
  const { api } = world;
  const name = 'web';
  const until = (collection, id, status) =>
    eventually(async () => expect((await collection.get(api, id)).status).toBe(status));
  const externalId = await externalNetworkId(world);
  const flavor = (await flavors.find(api, { name: 'm1.tiny' })).find((each) => each.name === 'm1.tiny');
  const network = await networks.create(api, { name, description: 'Mine' });
  const cidr = '10.0.1.0/24';
  const subnet = await subnets.create(api, { name, network_id: network.id, ip_version: 4, cidr });
  const router = await routers.create(api, { name, external_gateway_info: { network_id: externalId } });
  await routerInterfaces.create(api, { router_id: router.id, subnet_id: subnet.id });
  const group = await securityGroups.create(api, { name });
  for (const rule of group.security_group_rules) await securityGroupRules.remove(api, rule);
  const http = { direction: 'ingress', ethertype: 'IPv4', protocol: 'tcp' };
  const range = { port_range_min: 80, port_range_max: 80 };
  await securityGroupRules.create(api, { security_group_id: group.id, ...http, ...range });
  const port = await ports.create(api, { name, network_id: network.id, security_groups: [group.id] });
  const address = await floatingIps.create(api, { floating_network_id: externalId, port_id: port.id });
  const volume = await volumes.create(api, { name, size: 1 });
  const volumeId = volume.id ?? volume;
  const post = (path, body) => api.request({ service: 'compute', method: 'POST', path, body });
  const boot = { name, imageRef: imageId, flavorRef: flavor.id, networks: [{ port: port.id }] };
  const { server } = await post(['servers'], { server: boot });
  await Promise.all([until(servers, server.id, 'ACTIVE'), until(volumes, volumeId, 'available')]);
  await post(['servers', server.id, 'os-volume_attachments'], { volumeAttachment: { volumeId } });
  await until(volumes, volumeId, 'in-use');
  const [joint] = await ports.list(api, { device_id: router.id, network_id: network.id });

  const imported = (filter) => ({ managementPolicy: 'unmanaged', import: { filter } });
  const onSubnet = { networkRef: name, addresses: [{ subnetRef: name }], securityGroupRefs: [name] };
  const instance = {
    imageRef,
    flavorRef: 'tiny',
    ports: [{ portRef: name }],
    volumes: [{ volumeRef: name }],
  };
  const rules = [{ ...http, portRange: { min: 80, max: 80 } }];
  const objects = [
    ['Network', 'public', imported({ name: 'public' }), externalId, 'Router', 'FloatingIP'],
    ['Flavor', 'tiny', imported({ name: 'm1.tiny' }), flavor.id],
    ['RouterInterface', name, { type: 'Subnet', routerRef: name, subnetRef: name }, joint.id],
    ...[
      ['Network', { description: 'Mine' }, network.id, 'Port', 'Subnet'],
      ['Subnet', { networkRef: name, ipVersion: 4, cidr }, subnet.id, 'Port', 'RouterInterface'],
      ['Router', { externalGateways: [{ networkRef: 'public' }] }, router.id, 'RouterInterface'],
      ['SecurityGroup', { rules }, group.id, 'Port'],
      ['Port', onSubnet, port.id, 'FloatingIP', 'Server'],
      ['FloatingIP', { floatingNetworkRef: 'public', portRef: name }, address.id],
      ['Volume', { size: 1 }, volumeId, 'Server'],
      ['Server', instance, server.id],
    ].map(([kind, resource, ...rest]) => [kind, name, { resource }, ...rest]),
  ];
  for (const [kind, called, spec, id, ...usedBy] of objects)
    await leaveAsOrc(world, kind, called, spec, { id, usedBy });
  return objects.map(([kind, called, , id]) => ({ kind, name: called, id }));
}
