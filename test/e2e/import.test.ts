import { expect } from 'vitest';
import { parseManifests } from '../../src/cli/shared/manifests.ts';
import { unlessMissing } from '../../src/openstack/errors.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import {
  healthMonitors,
  listeners,
  loadBalancers,
  pools,
} from '../../src/openstack/services/load-balancers.ts';
import { members } from '../../src/openstack/services/members.ts';
import { images } from '../../src/openstack/services/images.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../src/openstack/services/routers.ts';
import { securityGroupRules, securityGroups } from '../../src/openstack/services/security-groups.ts';
import { attachVolume } from '../../src/openstack/services/server-actions.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { trunks } from '../../src/openstack/services/trunks.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { externalNetworkId } from '../support/clusters.ts';
import { applyAll, commandsFor, settleAll } from '../support/commands.ts';
import { eventually } from '../support/eventually.ts';
import { test } from '../support/world.ts';

const AWKWARD = 'no\u001b[31m\u0085"\u2028\u202e: #$(x)';

/** Returns the IDs of what must not be adopted. */
async function buildByHand(world) {
  const { api } = world;
  async function make(collection, attributes) {
    const made = await collection.create(api, attributes);
    const id = made.id ?? made;
    world.afterwards(() => unlessMissing(collection.remove(api, { id, ...(made.id && made) })));
    await eventually(async () => {
      const now = await collection.get(api, id);
      expect(now.provisioning_status ?? now.status ?? '').not.toMatch(/BUILD|creating|PENDING/);
    });
    return id;
  }
  const external = await externalNetworkId(world);
  const network_id = await make(networks, { name: 'Réseau privé' });
  await make(networks, { name: 'twin', description: AWKWARD });
  await make(networks, { name: 'twin', port_security_enabled: false, mtu: 1300 });
  await make(networks, { name: AWKWARD });
  const subnet_id = await make(subnets, { name: '子网', network_id, ip_version: 4, cidr: '10.9.0.0/24' });
  const router_id = await make(routers, { name: 'edge', external_gateway_info: { network_id: external } });
  await routerInterfaces.create(api, { router_id, subnet_id });
  const group = await make(securityGroups, { name: 'yes' });
  const rule = { security_group_id: group, direction: 'ingress' };
  await securityGroupRules.create(api, { ...rule, protocol: 'icmp', port_range_min: 8 });
  await securityGroupRules.create(api, { ...rule, protocol: 'tcp', remote_group_id: group });
  const parent = await make(ports, { network_id });
  const child = await make(ports, { network_id, security_groups: [], port_security_enabled: false });
  const sub_ports = [{ port_id: child, segmentation_type: 'vlan', segmentation_id: 7 }];
  await make(trunks, { name: '0755', port_id: parent, sub_ports });
  await make(floatingIps, { floating_network_id: external, port_id: parent });
  const volume = await make(volumes, { name: 'données', size: 1, metadata: { k: '' } });
  const [{ id: imageRef }] = await images.find(api, { name: 'cirros' });
  const port = await make(ports, { network_id, name: 'web', security_groups: [group] });
  const server = await make(servers, { name: 'Web Ü', imageRef, flavorRef: '1', networks: [{ port }] });
  await attachVolume(api, { id: server }, volume);
  await eventually(async () => expect((await volumes.get(api, volume)).status).toBe('in-use'));
  const loadbalancer_id = await make(loadBalancers, { name: 'lb', vip_subnet_id: subnet_id });
  const listener_id = await make(listeners, {
    name: 'http',
    loadbalancer_id,
    protocol: 'HTTP',
    protocol_port: 80,
  });
  const pool_id = await make(pools, {
    name: 'pool',
    listener_id,
    protocol: 'HTTP',
    lb_algorithm: 'ROUND_ROBIN',
  });
  await make(healthMonitors, { pool_id, type: 'HTTP', delay: 5, timeout: 3, max_retries: 2 });
  await make(members, { pool_id, address: '10.9.0.77', protocol_port: 8080 });

  const capos = await make(networks, { name: 'k8s-clusterapi-cluster-a-b' });
  const description = 'Created by cluster-api-provider-openstack cluster a-b';
  return [
    await make(networks, { name: 'a,b' }),
    await make(volumes, { name: 'pvc-1', size: 1, metadata: { 'cinder.csi.openstack.org/cluster': 'k' } }),
    await make(floatingIps, {
      floating_network_id: external,
      description: 'Floating IP for Kubernetes external service a/b from cluster c',
    }),
    capos,
    await make(ports, { network_id: capos, name: 'node-0', description }),
    external,
    imageRef,
    (await securityGroups.find(api, { name: 'default' }))[0].id,
  ];
}

test('a project that was built by hand is adopted as it is, and a plan then finds nothing to do', async ({
  createWorld,
}) => {
  const world = await createWorld({ simulator: {} });
  const commands = commandsFor(world);
  const notOurs = await buildByHand(world);
  const before = world.simulator.inventory();
  const since = world.simulator.requests.length;

  const observing = (await commands.import({ output: 'json' })).json.items;
  expect(new Set(observing.map(({ spec }) => spec.managementPolicy))).toEqual(new Set(['unmanaged']));
  const one = (await commands.import({ output: 'json', adopt: true, kind: ['subnets'] })).json.items;
  expect(one.map(({ spec }) => spec.resource.networkRef)).toEqual([expect.stringMatching(/^id:/)]);

  const { out, err } = await commands.import({ adopt: true });
  expect(out + err).not.toMatch(/[^\P{Cc}\n]|[\u2028\u202e]/u);
  expect(err).toContain('Network/a-b: not adopted, because a spec cannot hold its name');
  expect(err).toContain('Volume/pvc-1: not adopted, because Cinder CSI looks after it');
  const objects = parseManifests(out, 'import').map(({ object }) => object);
  const named = (kind, name) => objects.find((each) => each.kind === kind && each.metadata.name === name);
  expect(new Set(objects.flatMap(({ spec }) => spec.import?.id ?? []))).toEqual(new Set(notOurs));
  expect(objects.filter(({ kind }) => kind === 'Port')).toHaveLength(4);
  expect(named('Network', 'no-31m-x').spec.resource.name).toBe(AWKWARD);
  expect(named('Server', 'web-u').spec.resource).toMatchObject({
    name: 'Web Ü',
    imageRef: 'cirros',
    flavorRef: 'name:m1.tiny',
    ports: [{ portRef: 'web' }],
    volumes: [{ volumeRef: 'donnees' }],
  });

  const first = await commands.plan(out);
  expect(new Set(first.json.steps.map(({ action }) => action))).toEqual(new Set(['adopt', 'import']));
  expect(first.json.steps.flatMap(({ changes }) => changes.map(({ field }) => field))).toEqual([
    'name',
    'name',
    'name',
  ]);
  const sent = world.simulator.requests.slice(since).filter(({ path }) => !path.endsWith('/auth/tokens'));
  expect(new Set(sent.map(({ method }) => method))).toEqual(new Set(['GET']));

  await applyAll(world, objects);
  await settleAll(world, objects);
  const count = (inventory) => Object.entries(inventory).map(([name, all]) => [name, all.length]);
  expect(count(world.simulator.inventory())).toEqual(count(before));
  const creates = world.operator.changes.filter(
    ({ method, path }) => method === 'POST' && path.at(-1) !== 'metadata',
  );
  expect([...creates, ...world.operator.changes.filter(({ method }) => method === 'DELETE')]).toEqual([]);
  expect(await commands.plan(out, {})).toMatchObject({
    code: 0,
    out: `No change: ${objects.length} unchanged.\n`,
  });
});

test('a server that is still building is not adopted, since its ports do not show yet', async ({
  createWorld,
}) => {
  const world = await createWorld({ simulator: {} });
  const [{ id: imageRef }] = await images.find(world.api, { name: 'cirros' });
  const { id } = await servers.create(world.api, {
    name: 'early',
    imageRef,
    flavorRef: '1',
    networks: 'none',
  });
  const restore = world.simulator.intercept(async (_, proceed) => {
    const reply = await proceed();
    if (reply.body?.server) reply.body.server.status = 'BUILD';
    return reply;
  });
  const { json, err } = await commandsFor(world).import({ adopt: true, kind: ['server'], output: 'json' });
  restore();
  await servers.remove(world.api, { id });
  expect(json.items.map(({ spec }) => spec.import)).toEqual([{ id }]);
  expect(err).toBe('- Server/early: not adopted, because it is in the middle of a change\n');
});
