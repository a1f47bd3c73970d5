// The releases that people run, and clouds that differ from the usual.
import { expect } from 'vitest';
import { openStackClusters, openStackServers } from '../../src/clusterapi/api/kinds.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { applyCluster, identityOf } from '../support/capi.ts';
import { complaints } from '../support/complaints.ts';
import { habit } from './rig/habit.ts';

const managed = { managedSubnets: [{ cidr: '10.6.0.0/24' }] };

habit("a server in CAPO 0.14's spelling gets no port security, and says so in both", {}, async (world) => {
  await applyCluster(world, 'c', managed);
  await world.settle();
  const { id } = (await world.get(openStackClusters, 'c')).status.network;
  const spec = { identityRef: identityOf(world), flavor: 'm1.tiny', image: { filter: { name: 'cirros' } } };
  const port = { network: { id }, disablePortSecurity: true };
  await world.apply(openStackServers, 's', { spec: { ...spec, sshKeyName: '', ports: [port] } });
  await world.settle();
  const { status } = await world.get(openStackServers, 's');
  expect(status.resolved.ports).toMatchObject([{ enablePortSecurity: false, disablePortSecurity: true }]);
  expect(await ports.get(world.api, status.resources.ports[0].id)).toMatchObject({
    port_security_enabled: false,
  });
});

habit("a cluster is ready though its router's port stays DOWN", {}, async (world) => {
  let shown = 0;
  const withDownPorts = async (call) => {
    const reply = await call.perform();
    const down = (port) =>
      port.device_owner === 'network:router_interface' ? (shown++, { ...port, status: 'DOWN' }) : port;
    return reply.body?.ports
      ? { ...reply, body: { ...reply.body, ports: reply.body.ports.map(down) } }
      : reply;
  };
  world.weather.call = ({ to, method }) => (to === 'cloud' && method === 'GET' ? withDownPorts : undefined);
  await applyCluster(world, 'c', { ...managed, apiServer: { managedLoadBalancer: {} } });
  await world.settle();
  expect([shown > 0, await complaints(world)]).toEqual([true, []]);
});
