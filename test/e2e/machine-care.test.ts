// Server groups, volumes that cannot go, and what a user is told of quota and of a Node that does not come.
import { describe, expect } from 'vitest';
import { clusters, machines } from '../../src/clusterapi/api/core.ts';
import {
  openStackClusters,
  openStackMachines,
  openStackMachineTemplates,
  openStackServers,
} from '../../src/clusterapi/api/kinds.ts';
import * as kinds from '../../src/clusterapi/child-kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { apiVersionOf, namespaces, secrets } from '../../src/kube/objects.ts';
import { deleteObject, getObject } from '../../src/kube/verbs.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { qosPolicies } from '../../src/openstack/services/qos-policies.ts';
import { serverGroups } from '../../src/openstack/services/server-groups.ts';
import { snapshots } from '../../src/openstack/services/snapshots.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { serverGroup as groupKind } from '../../src/resources/compute/server-group.ts';
import { installClusterApi } from '../support/capi-crds.ts';
import {
  applyMachine,
  identityOf,
  machineProvisioned,
  pauseCluster,
  provisionCluster,
  removeMachine,
  v1beta1,
} from '../support/capi.ts';
import { commandsFor } from '../support/commands.ts';
import { eventually } from '../support/eventually.ts';
import { hasCondition } from '../support/machines.ts';
import { move, worldBeside } from '../support/move.ts';
import { moveToOwnProject, setQuota } from '../support/own-project.ts';
import { test } from '../support/world.ts';

const ISOLATED = {
  managedSecurityGroups: undefined,
  enableExternalNetwork: false,
  apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.10' },
};

describe.concurrent('machines', () => {
  test('share a server group, and the last leaves nothing but a volume that has a snapshot', async ({
    world,
  }) => {
    const { api, namespace } = world;
    const { orphans } = commandsFor(world);
    await provisionCluster(world, 'c', ISOLATED);
    const labels = { 'cluster.x-k8s.io/deployment-name': 'c-md-0' };
    const serverGroup = { policy: 'soft-anti-affinity' };
    await applyMachine(world, 'c', 'a', { serverGroup }, { labels, kind: v1beta1(openStackMachines) });
    await applyMachine(world, 'c', 'b', { serverGroup, rootVolume: { sizeGiB: 1 } }, { labels });
    const [a, b] = [await machineProvisioned(world, 'a'), await machineProvisioned(world, 'b')];
    const groupId = a.status.resolved.serverGroupID;
    const group = await serverGroups.get(api, groupId);
    expect(group.name).toBe(`k8s-cluster-${namespace}-c-md-0-soft-anti-affinity`);
    expect(new Set(group.members)).toEqual(new Set([a.status.instanceID, b.status.instanceID]));

    const [{ status: volume }] = await world.list('Volume');
    const snapshot = await snapshots.create(api, { volume_id: volume.id, force: true });
    world.afterwards(async () => {
      await eventually(() => snapshots.remove(api, snapshot));
      await eventually(() => volumes.remove(api, volume));
    });
    await removeMachine(world, 'a');
    expect((await serverGroups.get(api, groupId)).members).toEqual([b.status.instanceID]);
    await removeMachine(world, 'b');
    expect(await serverGroups.get(api, groupId)).toBeUndefined();
    expect((await world.events('b')).map(({ reason }) => reason)).toContain('LeftBehind');
    expect((await orphans()).out.split('\n')).toEqual([
      '# Volume b-root',
      `# first remove 'its snapshot ${snapshot.id}'`,
      `openstack --os-cloud=${world.member.cloudName} volume delete ${volume.id}`,
      '',
    ]);
  });

  test('get the QoS policy that a port names, in v1beta1 too', async ({ world }) => {
    const { adminApi, namespace: name } = world;
    const policy = await qosPolicies.create(adminApi, { name });
    world.afterwards(() => qosPolicies.remove(adminApi, policy));
    await provisionCluster(world, 'c', ISOLATED);
    const spec = { ports: [{ qosPolicy: { filter: { name } } }] };
    await applyMachine(world, 'c', 'm', spec, { kind: v1beta1(openStackMachines) });
    const { status } = await machineProvisioned(world, 'm');
    expect(await ports.get(world.api, status.resources.ports[0].id)).toMatchObject({
      qos_policy_id: policy.id,
    });
  });

  test('keep their server group through a move, and take it along with their namespace', async ({
    createWorld,
    onTestFinished,
  }) => {
    const source = await createWorld();
    const target = await worldBeside(source, onTestFinished);
    async function addMember(world, name) {
      const labels = { 'cluster.x-k8s.io/deployment-name': 'md' };
      await applyMachine(world, 'c', name, { serverGroup: { policy: 'soft-affinity' } }, { labels });
      return (await machineProvisioned(world, name)).status.resolved.serverGroupID;
    }
    await provisionCluster(source, 'c', ISOLATED);
    const [groupId] = await Promise.all(['a', 'b'].map((name) => addMember(source, name)));

    await pauseCluster(source, 'c');
    const parents = [clusters, openStackClusters, machines, openStackMachines, openStackServers];
    await move(source, target, [
      ...parents,
      groupKind,
      kinds.network,
      kinds.subnet,
      kinds.port,
      kinds.server,
    ]);
    await pauseCluster(target, 'c', false);
    await target.until(openStackClusters, 'c', ({ status }) =>
      expect(status.initialization.provisioned).toBe(true),
    );
    expect(await addMember(target, 'n')).toBe(groupId);
    expect((await serverGroups.get(source.api, groupId)).members).toHaveLength(3);

    const namespace = await getObject(target.client, namespaces, { name: target.namespace });
    await deleteObject(target.client, namespaces, namespace);
    await target.gone(openStackClusters, 'c');
    await target.gone(secrets, 'member');
    const left = await serverGroups.find(source.api, {});
    expect(left.filter(({ name }) => name.includes(source.namespace))).toEqual([]);
  });

  test('that have no Node show their console to `why`, and to nothing else', async ({ world }) => {
    const { why } = commandsFor(world);
    await provisionCluster(world, 'c', ISOLATED);
    await applyMachine(world, 'c', 'm');
    await machineProvisioned(world, 'm');
    expect((await why('openstackmachine/m')).out).toContain('is available');

    await world.operator.stop();
    const { conditions } = (await world.get(openStackServers, 'm')).status;
    const lastTransitionTime = new Date(Date.now() - 11 * 60_000).toISOString();
    const status = { conditions: conditions.map((each) => ({ ...each, lastTransitionTime })) };
    await world.patch(openStackServers, 'm', { status }, 'status');
    await world.operator.start();
    await hasCondition(world, 'm', 'NodeJoined', { status: 'False' });

    const { out, err } = await why('machine/m', { console: 2 });
    expect([out, err]).toEqual([
      expect.stringMatching(/has no Node\n.*secrets:\n│ ANOTHER\n│ LAST LINE\n$/s),
      '',
    ]);
    for (const flags of [{ output: 'json' }, { console: 0 }])
      expect((await why('openstackmachine/m', flags)).out).toMatch(/^(?!.*LAST LINE).*has no Node/s);
    expect(JSON.stringify(world.operator.calls)).not.toContain('Console');
    const unread = await why('openstackmachine/m', { osCloud: 'elsewhere' });
    expect(unread.err).toMatch(
      /^warning: the console of OpenStackMachine\/m cannot be read.*console log show/,
    );
  });

  test('that will not fit are told of by a plan, and by a condition before they are built', async ({
    world,
  }) => {
    await moveToOwnProject(world);
    const { plan, why } = commandsFor(world);
    const deployments = { ...machines, kind: 'MachineDeployment', plural: 'machinedeployments' };
    const planes = {
      ...machines,
      group: 'controlplane.cluster.x-k8s.io',
      kind: 'KubeadmControlPlane',
      plural: 'kubeadmcontrolplanes',
    };
    await installClusterApi(world.client, [deployments, planes]);
    await setQuota(world, 'compute', { instances: 2, server_group_members: 3 });

    const object = (kind, spec) => ({
      apiVersion: apiVersionOf(kind),
      kind: kind.kind,
      metadata: { name: 'c' },
      spec,
    });
    const refTo = ({ group, kind }) => ({ apiGroup: group, kind, name: 'c' });
    const instance = { flavor: { filter: { name: 'm1.tiny' } }, image: { filter: { name: 'cirros' } } };
    const template = { spec: { infrastructureRef: refTo(openStackMachineTemplates) } };
    const planned = await plan(
      [
        object(clusters, { infrastructureRef: refTo(openStackClusters), controlPlaneRef: refTo(planes) }),
        object(openStackClusters, {
          identityRef: identityOf(world),
          managedSubnets: [{ cidr: '10.6.0.0/24' }],
          ...ISOLATED,
        }),
        object(openStackMachineTemplates, {
          template: { spec: { ...instance, serverGroup: { policy: 'soft-affinity' } } },
        }),
        object(planes, { replicas: 3, machineTemplate: template }),
        object(deployments, { clusterName: 'c', replicas: 2, template }),
      ],
      {},
    );
    expect(planned.code).toBe(1);
    expect(planned.out).toContain('✗ quota  Nova instances: needs 5, and 2 of 2 are free');
    expect(planned.out).toContain('✓ quota  Nova server_group_members: needs 3, and 3 of 3 are free');
    const ofClass = await plan([object(clusters, { topology: { classRef: { name: 'openstack' } } })], {});
    expect(ofClass.out + ofClass.err).toMatch(/Cluster\/c is not in this plan, nor\s+is its\s+quota/);

    await provisionCluster(world, 'c', ISOLATED);
    for (const name of ['x', 'y', 'z']) await applyMachine(world, 'c', name, {}, { bootstrap: false });
    const shortage = 'Nova instances: needs 3, and 2 of 2 are free';
    await hasCondition(world, 'x', 'QuotaSufficient', {
      status: 'False',
      message: expect.stringContaining(shortage),
    });
    expect((await why('openstackmachine/x')).out).toMatch(new RegExp(`BootstrapData.*${shortage}`, 's'));
    await removeMachine(world, 'z');
    await world.until(openStackMachines, 'x', (x) =>
      expect(conditionOf(x, 'QuotaSufficient')).toBeUndefined(),
    );
  });
});
