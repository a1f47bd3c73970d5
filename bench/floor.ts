// The floor: the same resources, made by calling the API in dependency order and as concurrently as that allows.
import { setTimeout as sleep } from 'node:timers/promises';
import { chunks } from '../src/common/collections.ts';
import { CIDR, EXTERNAL_NETWORK, FLAVOR, IMAGE, times } from './workloads.ts';

const POLL_MS = 500;
const BULK = 50;

export function client(api, service) {
  const call = (method, path, body?) => api.request({ service, method, path, body });
  const segment = (plural) => plural.replaceAll('_', '-');
  return {
    call,
    list: (plural, query?, ...more) => api.list({ service, path: [segment(plural), ...more], query }, plural),
    create: async (one, body) => (await call('POST', [segment(`${one}s`)], { [one]: body }))[one],
    createMany: async (plural, each) => (await call('POST', [segment(plural)], { [plural]: each }))[plural],
    remove: (plural, { id }) => call('DELETE', [segment(plural), id]),
  };
}

async function makeSubnet(neutron, cidr) {
  const network = await neutron.create('network', { name: 'floor' });
  return neutron.create('subnet', { network_id: network.id, ip_version: 4, cidr });
}

/** Bulks go in turn, because on one subnet they fight over its addresses. */
async function makePorts(neutron, { id, network_id }, count, more = {}) {
  const ports = [];
  const wanted = times(count, () => ({ network_id, fixed_ips: [{ subnet_id: id }], ...more }));
  for (const bulk of chunks(wanted, BULK)) ports.push(...(await neutron.createMany('ports', bulk)));
  return ports;
}

export async function portsUp(api, count) {
  const neutron = client(api, 'network');
  await makePorts(neutron, await makeSubnet(neutron, CIDR), count);
}

async function makeGroup(neutron, rules) {
  const { id } = await neutron.create('security_group', { name: 'floor' });
  const rule = (n) => ({
    direction: 'ingress',
    protocol: 'tcp',
    port_range_min: 80 + n,
    port_range_max: 80 + n,
  });
  await neutron.createMany(
    'security_group_rules',
    times(rules, (n) => ({ ...rule(n), security_group_id: id })),
  );
  return id;
}

async function untilServers(nova, test) {
  while (!test(await nova.list('servers', undefined, 'detail'))) await sleep(POLL_MS);
}

/** A routed network, a group for each number of `rules`, and servers with a port each. */
export async function stackUp(api, { servers, rules, floatingIps }) {
  const [neutron, nova] = [client(api, 'network'), client(api, 'compute')];
  const subnet = makeSubnet(neutron, CIDR);
  const external = neutron.list('networks', { name: EXTERNAL_NETWORK }).then(([{ id }]) => id);
  const routed = external.then(async (network_id) => {
    const router = await neutron.create('router', { external_gateway_info: { network_id } });
    await neutron.call('PUT', ['routers', router.id, 'add_router_interface'], {
      subnet_id: (await subnet).id,
    });
  });
  const ports = Promise.all(rules.map((count) => makeGroup(neutron, count))).then(async (groups) =>
    makePorts(neutron, await subnet, servers, { security_groups: groups.slice(-1) }),
  );
  const floating = Promise.all([ports, external, routed]).then(([made, floating_network_id]) =>
    Promise.all(
      times(floatingIps, (n) => neutron.create('floatingip', { floating_network_id, port_id: made[n].id })),
    ),
  );
  const lookups = [client(api, 'image').list('images', { name: IMAGE }), nova.list('flavors')];
  const booted = Promise.all([ports, ...lookups]).then(async ([made, [image], flavors]) => {
    const common = {
      name: 'floor',
      imageRef: image.id,
      flavorRef: flavors.find(({ name }) => name === FLAVOR).id,
    };
    await Promise.all(made.map(({ id }) => nova.create('server', { ...common, networks: [{ port: id }] })));
    await untilServers(nova, (all) => all.every(({ status }) => status !== 'BUILD'));
  });
  await Promise.all([floating, booted]);
}

/** Deletes all that the credentials' project holds, but for its default group. */
export async function clearProject(api) {
  const [neutron, nova] = [client(api, 'network'), client(api, 'compute')];
  const { projectId: project_id } = await api.scope();
  const own = (plural) => neutron.list(plural, { project_id });
  const removeAll = async (plural, keep?) =>
    Promise.all(
      (await own(plural)).filter((each) => !keep?.(each)).map((each) => neutron.remove(plural, each)),
    );
  const isRouters = (port) => port.device_owner.startsWith('network:');

  const unrouted = removeAll('floatingips').then(async () => {
    for (const { id, device_id } of (await own('ports')).filter(isRouters))
      await neutron.call('PUT', ['routers', device_id, 'remove_router_interface'], { port_id: id });
    await removeAll('routers');
  });
  const unplugged = nova.list('servers').then(async (servers) => {
    await Promise.all(servers.map((server) => nova.remove('servers', server)));
    await untilServers(nova, (all) => all.length === 0);
    await removeAll('ports', isRouters);
  });
  await Promise.all([unrouted, unplugged]);
  await Promise.all([removeAll('networks'), removeAll('security_groups', ({ name }) => name === 'default')]);
}
