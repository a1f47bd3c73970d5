// A cluster cleans up after its workload, and mends its own parts.
import { describe, expect } from 'vitest';
import { graphOf } from '../../src/cli/graph/graph.ts';
import { treeLines } from '../../src/cli/graph/text.ts';
import { terminalOf } from '../../src/cli/shared/terminal.ts';
import { clusters, machines } from '../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines, openStackServers } from '../../src/clusterapi/api/kinds.ts';
import * as kinds from '../../src/clusterapi/child-kinds.ts';
import { unlessMissing } from '../../src/openstack/errors.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { loadBalancers } from '../../src/openstack/services/load-balancers.ts';
import { members } from '../../src/openstack/services/members.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { routerInterfaces, routers } from '../../src/openstack/services/routers.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import {
  applyCluster,
  applyMachine,
  clusterProvisioned,
  machineProvisioned,
  pauseCluster,
  provisionCluster,
  removeCluster,
  removeMachine,
} from '../support/capi.ts';
import { externalNetworkId, untilCondition } from '../support/clusters.ts';
import { eventually } from '../support/eventually.ts';
import { mishaps } from '../support/mishaps.ts';
import { move, worldBeside } from '../support/move.ts';
import { foreign } from '../support/topology.ts';
import { standInWorkload } from '../support/workload-api.ts';
import { workloadResources } from '../support/workload-resources.ts';
import { test } from '../support/world.ts';

const ISOLATED = {
  enableExternalNetwork: false,
  apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.5' },
};

describe.concurrent('a cluster', () => {
  test('takes along what its workload made, and nothing of its namesake on the same network', async ({
    createWorld,
  }) => {
    const world = await createWorld({ operator: { syncPeriodMs: 10_000 } });
    const { api } = world;
    const externalId = await externalNetworkId(world);
    const network = await foreign(world, networks, { name: `lent-${world.namespace}` });
    const subnet = await foreign(world, subnets, {
      network_id: network.id,
      ip_version: 4,
      cidr: '10.8.0.0/24',
    });
    const router = await foreign(world, routers, { external_gateway_info: { network_id: externalId } });
    const joined = { router_id: router.id, subnet_id: subnet.id };
    await routerInterfaces.create(api, joined);
    world.afterwards(() => routerInterfaces.remove(api, joined));

    // To the cloud controller and the CSI driver, both are called `kubernetes`.
    const made = workloadResources(api, eventually);
    const spec = {
      network: { id: network.id },
      externalNetwork: { id: externalId },
      cleanup: { volumes: 'Delete' },
    };
    const [gone, living] = await Promise.all(
      ['a', 'b'].map(async (name, n) => {
        await applyCluster(world, name, spec);
        await clusterProvisioned(world, name);
        await applyMachine(world, name, name);
        const node = await made.nodeOf(await machineProvisioned(world, name));
        const { id, ip, service } = await made.expose(world.namespace, [node], { externalId });
        const group = await made.admit(service, [node]);
        await made.route(router.id, `192.168.${n}.0/24`, node.ip);
        const [data, retained] = [
          await made.provision('pvc-1'),
          await made.provision('pvc-2', { policy: 'Retain' }),
        ];
        world.afterwards(() => unlessMissing(volumes.remove(api, retained)));
        await made.snapshot(data.id, 'snapshot-1');
        await standInWorkload(world, name, [service, data.pv, retained.pv]);
        return () =>
          Promise.all([
            loadBalancers.get(api, id),
            floatingIps.get(api, ip.id),
            securityGroups.get(api, group),
            volumes.get(api, data.id),
            volumes.get(api, retained.id),
          ]).then((all) => all.map(Boolean));
      }),
    );
    for (const name of ['a', 'b'])
      await world.until(openStackClusters, name, ({ status }) =>
        expect(status.cleanup.map(({ onDelete }) => onDelete)).toEqual([
          ...Array(5).fill('Delete'),
          'Retain',
        ]),
      );
    const graph = graphOf([await world.get(openStackClusters, 'a')]);
    const out = treeLines([...graph.values()], terminalOf({ write: () => true }, {})).join('\n');
    expect(out).toMatch(/Route\/192\.168\.0\.0\/24 via 10\.8\.0\.\d+[^]*?Is deleted with the cluster/);
    expect(out).toMatch(/Volume\/pvc-2[^]*?Outlives the cluster, since it is marked to be kept/);

    await removeMachine(world, 'a');
    await removeCluster(world, 'a');
    expect([await gone(), await living()]).toEqual([[false, false, false, false, true], Array(5).fill(true)]);
    expect((await routers.get(api, router.id)).routes).toMatchObject([{ destination: '192.168.1.0/24' }]);
  });

  test("still knows its workload's volumes after a move, where their API cannot be asked", async ({
    createWorld,
    onTestFinished,
  }) => {
    const source = await createWorld({ operator: { syncPeriodMs: 3000 } });
    const target = await worldBeside(source, onTestFinished);
    const { api } = source;
    await provisionCluster(source, 'c', { ...ISOLATED, cleanup: { volumes: 'Delete' } });
    await applyMachine(source, 'c', 'm');
    await machineProvisioned(source, 'm');
    const made = workloadResources(api, eventually);
    const both = [await made.provision('pvc-1'), await made.provision('pvc-2', { policy: 'Retain' })];
    source.afterwards(() => unlessMissing(volumes.remove(api, both[1])));
    await standInWorkload(
      source,
      'c',
      both.map(({ pv }) => pv),
    );
    const listsBoth = ({ status }) =>
      expect(status.cleanup.map(({ onDelete }) => onDelete).sort()).toEqual(['Delete', 'Retain']);
    await source.until(openStackClusters, 'c', listsBoth);

    await pauseCluster(source, 'c');
    const parents = [clusters, openStackClusters, machines, openStackMachines, openStackServers];
    await move(source, target, [...parents, kinds.network, kinds.subnet, kinds.port, kinds.server]);
    await pauseCluster(target, 'c', false);
    await target.until(openStackClusters, 'c', listsBoth);
    await removeMachine(target, 'm');
    await removeCluster(target, 'c');
    expect(await Promise.all(both.map(({ id }) => volumes.get(api, id)))).toEqual([
      undefined,
      expect.anything(),
    ]);
  });

  test('makes again what somebody deletes', async ({ createWorld }) => {
    const world = await createWorld({ operator: { observePeriodMs: 3000 } });
    const { api } = world;
    const { spec } = await provisionCluster(world, 'c', {
      externalNetwork: { id: await externalNetworkId(world) },
      apiServer: { managedLoadBalancer: {} },
      bastion: { spec: { flavor: { filter: { name: 'm1.tiny' } }, image: { filter: { name: 'cirros' } } } },
    });
    await applyMachine(world, 'c', 'm', {}, { controlPlane: true });
    const { instanceID: device_id } = (await machineProvisioned(world, 'm')).status;

    const idsIn = ({
      apiServerManagedLoadBalancer: balancer,
      router,
      controlPlaneSecurityGroup: group,
      bastion,
    }) => [balancer, router, group, bastion].map((each) => each?.id);
    const serves = async ({ status }) => {
      const balancer = await loadBalancers.get(api, status.apiServerManagedLoadBalancer.id);
      const [port] = await ports.list(api, { device_id });
      expect(balancer.provisioning_status).toBe('ACTIVE');
      expect(await floatingIps.list(api, { router_id: status.router.id })).toHaveLength(2);
      expect(await floatingIps.list(api, { port_id: balancer.vip_port_id })).toMatchObject([
        { floating_ip_address: spec.controlPlaneEndpoint.host },
      ]);
      expect(await members.find(api, { pool_id: balancer.pools[0].id })).toMatchObject([
        { address: port.fixed_ips[0].ip_address },
      ]);
      expect(port.security_groups).toEqual([status.controlPlaneSecurityGroup.id]);
    };
    for (const [n, mishap] of Object.values(mishaps).entries()) {
      const { status } = await world.until(openStackClusters, 'c', serves);
      await eventually(() => mishap(api, status));
      await world.until(openStackClusters, 'c', (now) =>
        expect([undefined, idsIn(status)[n]]).not.toContain(idsIn(now.status)[n]),
      );
    }
    await world.until(openStackClusters, 'c', serves);
    await untilCondition(world, 'c', 'Ready', { status: 'True' });
    expect((await world.get(openStackMachines, 'm')).status.instanceID).toBe(device_id);
  });
});
