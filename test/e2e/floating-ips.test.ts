import { expect, onTestFinished, vi } from 'vitest';
import { Reader } from '../../src/common/topics.ts';
import { Clouds } from '../../src/openstack/clouds.ts';
import { markOf } from '../../src/openstack/marks.ts';
import { floatingIps, portFloatingIps } from '../../src/openstack/services/floating-ips.ts';
import { eventually } from '../support/eventually.ts';
import { externalNetwork, subnetWithPorts } from '../support/topology.ts';
import { test } from '../support/world.ts';

const fromPublic = { floatingNetworkRef: externalNetwork };

const isOn = (world, portId) =>
  world.until('FloatingIP', 'ip', ({ status }) => expect(status.resource.portID).toBe(portId));

const lend = (world, name, floatingIPRef, portRef) =>
  world.apply('FloatingIPAssociation', name, { spec: { floatingIPRef, portRef } });

async function routedPorts(world, names) {
  await world.manage('Router', 'router', { externalGateways: [{ networkRef: externalNetwork }] });
  const ids = await subnetWithPorts(world, names, { routerRef: 'router' });
  await world.settled('Subnet', 'sub');
  return ids;
}

/** Reads the ports' floating IPs as a machine does. Gives a wait for their counts, which asks the cloud nothing. */
async function mirrorPorts(world, portIds) {
  const opened = vi.spyOn(Clouds.prototype, 'open');
  await world.manage('Network', 'opener');
  await world.settled('Network', 'opener');
  const mirror = opened.mock.results[0].value.mirror(portFloatingIps);
  opened.mockRestore();
  const reader = new Reader(() => {});
  onTestFinished(() => reader.close());
  const count = () => Promise.all(portIds.map(async (id) => (await mirror.read(id, reader)).length));
  await count();
  return (...counts) => eventually(async () => expect(await count()).toEqual(counts));
}

test('a kill between the creation and its reply leaves exactly one', async ({ world }) => {
  const crashed = world.operator.crashAfter(({ method }) => method === 'POST');
  await world.manage('FloatingIP', 'ip', { ...fromPublic, description: world.namespace });
  await crashed;
  await world.operator.start();
  const { status } = await world.settled('FloatingIP', 'ip');
  const marked = (await floatingIps.list(world.api)).filter((ip) => markOf(ip) === status.ownership.mark);
  expect(marked).toMatchObject([{ id: status.id, description: world.namespace }]);
  expect(world.operator.changes.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

test('an address waits for its route, moves, and undoes only its own association', async ({
  createWorld,
}) => {
  // No retry comes in time: each refusal must end by being told that its cause has gone.
  const world = await createWorld({ operator: { retryMs: { first: 600_000, longest: 600_000 } } });
  await world.manage('Router', 'router', { externalGateways: [{ networkRef: externalNetwork }] });
  const [a, b] = await subnetWithPorts(world, ['a', 'b']);
  const portsHave = await mirrorPorts(world, [a, b]);
  await world.manage('FloatingIP', 'ip', { ...fromPublic, portRef: 'a' });
  await world.says('FloatingIP', 'ip', /is not reachable from subnet/);
  await world.apply('RouterInterface', 'link', {
    spec: { type: 'Subnet', routerRef: 'router', subnetRef: 'sub' },
  });
  const { id, resource } = (await world.settled('FloatingIP', 'ip')).status;
  expect(resource.portID).toBe(a);
  await portsHave(1, 0);

  await world.manage('FloatingIP', 'ip', { ...fromPublic, portRef: 'b' });
  await isOn(world, b);
  await portsHave(0, 1);
  await world.manage('FloatingIP', 'ip', fromPublic);
  await isOn(world, undefined);
  await portsHave(0, 0);

  await world.manage('FloatingIP', 'ip', { ...fromPublic, portRef: 'b' });
  await isOn(world, b);
  await floatingIps.update(world.api, { id }, { port_id: a });
  await world.manage('FloatingIP', 'ip', fromPublic);
  await isOn(world, a);
  await world.manage('FloatingIP', 'ip', { ...fromPublic, description: 'lent' });
  expect((await world.settled('FloatingIP', 'ip')).status.resource.portID).toBe(a);

  await world.delete('RouterInterface', 'link');
  await world.says(
    'RouterInterface',
    'link',
    new RegExp(`In the way: floating ip ${resource.floatingIP} \\(on port ${a}\\)`),
  );
  await portsHave(1, 0);
  await world.remove('FloatingIP', 'ip');
  await portsHave(0, 0);
  await world.gone('RouterInterface', 'link');
});

test('an address is lent to one port at a time, and never taken from another', async ({ world }) => {
  await world.manage('FloatingIP', 'ip', fromPublic);
  const [a, b] = await routedPorts(world, ['a', 'b']);
  const { id, resource } = (await world.settled('FloatingIP', 'ip')).status;

  const portsHave = await mirrorPorts(world, [a, b]);
  await lend(world, 'first', 'ip', 'a');
  await isOn(world, a);
  await portsHave(1, 0);
  await lend(world, 'second', `name:${resource.floatingIP}`, 'b');
  await world.says(
    'FloatingIPAssociation',
    'second',
    `Waiting for floating ip ${resource.floatingIP} to be released by port ${a}`,
  );
  await world.delete('Port', 'a');
  await world.says('Port', 'a', 'Waiting for FloatingIPAssociation/first to stop using it');
  await world.remove('FloatingIPAssociation', 'first');
  await isOn(world, b);
  await portsHave(0, 1);
  await world.remove('FloatingIPAssociation', 'second');
  await isOn(world, undefined);
  await portsHave(0, 0);

  // Somebody takes the address between our look and our call.
  await world.manage('Port', 'c', { networkRef: 'net', addresses: [{ subnetRef: 'sub' }] });
  const c = (await world.settled('Port', 'c')).status.id;
  world.operator.onCall = async (request, proceed) => {
    if (request.body?.floatingip?.port_id === b) await floatingIps.update(world.api, { id }, { port_id: c });
    return proceed();
  };
  await lend(world, 'third', `id:${id}`, 'b');
  await world.says('FloatingIPAssociation', 'third', new RegExp(`released by port ${c}$`));
  await world.remove('FloatingIPAssociation', 'third');
  world.operator.onCall = undefined;

  // Somebody moves it after we lent it.
  await lend(world, 'fourth', 'ip', 'c');
  await world.settled('FloatingIPAssociation', 'fourth');
  await floatingIps.update(world.api, { id }, { port_id: b });
  await world.remove('FloatingIPAssociation', 'fourth');
  await isOn(world, b);
});
