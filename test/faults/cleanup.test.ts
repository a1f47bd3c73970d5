// What a workload cluster made goes with it, on proof that it is that cluster's, and nothing else does.
import { describe, expect, test } from 'vitest';
import { machines } from '../../src/clusterapi/api/core.ts';
import { openStackClusters, openStackMachines } from '../../src/clusterapi/api/kinds.ts';
import { conditionOf } from '../../src/engine/conditions.ts';
import { secrets } from '../../src/kube/objects.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { loadBalancers, removeWithCascade } from '../../src/openstack/services/load-balancers.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { routerInterfaces, routers } from '../../src/openstack/services/routers.ts';
import { subnets } from '../../src/openstack/services/subnets.ts';
import { attachVolume } from '../../src/openstack/services/server-actions.ts';
import { applyCluster } from '../support/capi.ts';
import { standInWorkload } from '../support/workload-api.ts';
import { casesOf } from './rig/explorer.ts';
import { leftovers } from './rig/states.ts';
import { story } from './rig/story.ts';
import { MINUTE } from './rig/world.ts';
import { expectAllPass } from './sample.ts';
import { cleanupScenario, clusterWithNode, resourcesIn } from './scenarios/cleanup.ts';

const OWN = { managedSubnets: [{ cidr: '10.6.0.0/24' }] };
const PERIOD = 10 * MINUTE;

const scene = (title, work, options = {}) =>
  story(title, options, (world) => work(world, resourcesIn(world)));
const said = (world) => world.events.map(({ message }) => message);

/** In Cluster API's order. `meanwhile` runs once the machine has gone. Gives the cluster, if it is still there. */
async function deleteCluster(world, name, meanwhile) {
  await world.wait(1000);
  await world.delete(openStackMachines, name);
  await world.wait(MINUTE);
  await meanwhile?.();
  await world.delete(machines, name);
  await world.delete(openStackClusters, name);
  await world.wait(3 * MINUTE);
  return world.get(openStackClusters, name);
}

const left = (world, collection) => leftovers(world).filter((each) => each.startsWith(`${collection} `));
const routesOf = async (world, id) =>
  (await routers.get(world.api, id)).routes.map(({ destination }) => destination);
const listed = async (world, name) =>
  (await world.get(openStackClusters, name)).status.cleanup?.map(({ type, onDelete, reason }) =>
    [type, onDelete, reason].filter(Boolean).join(': '),
  );

/** A network and a router that no cluster made. */
async function borrowed(world) {
  const { api } = world;
  const [{ id: externalId }] = await networks.list(api, { name: 'public' });
  const { id } = await networks.create(api, { name: 'shared' });
  const subnet = await subnets.create(api, { network_id: id, cidr: '10.7.0.0/24', ip_version: 4 });
  const router = await routers.create(api, { external_gateway_info: { network_id: externalId } });
  await routerInterfaces.create(api, { router_id: router.id, subnet_id: subnet.id });
  return { spec: { network: { id } }, routerId: router.id, externalId, subnetId: subnet.id };
}

test('a clean-up ends as it does with no fault', async () => {
  await expectAllPass(await casesOf(cleanupScenario), 4);
});

scene(
  'status lists what would go, and the deletion leaves the project empty',
  async (world) => {
    await cleanupScenario.given(world);
    await world.wait(PERIOD);
    expect(await listed(world, 'c')).toEqual(
      ['LoadBalancer', 'FloatingIP', 'SecurityGroup', 'Route', 'Volume'].map((type) => `${type}: Delete`),
    );
    expect(await deleteCluster(world, 'c')).toBeUndefined();
    expect(leftovers(world)).toEqual([]);
    expect(said(world).filter((text) => /, which (the|led)/.test(text))).toEqual(
      ['floating ip', 'load balancer', 'security group', 'the route', 'volume snapshot', 'volume'].map(
        (noun) => expect.stringMatching(`^Deleted ${noun} `),
      ),
    );
  },
  { operator: { syncPeriodMs: PERIOD } },
);

describe('load balancers and routes', () => {
  for (const profile of [undefined, { withoutExtensions: ['extraroute-atomic'] }]) {
    scene(
      `on a borrowed network, a namesake loses nothing${profile ? ', where routes are set whole' : ''}`,
      async (world, made) => {
        const { spec, routerId, externalId } = await borrowed(world);
        const [a, b] = [await clusterWithNode(world, 'a', spec), await clusterWithNode(world, 'b', spec)];
        await made.expose('web', [a.node], { externalId });
        const theirs = await made.expose('web', [b.node], { externalId });
        await made.route(routerId, '192.168.1.0/24', a.node.ip);
        await made.route(routerId, '192.168.2.0/24', b.node.ip);
        await made.route(routerId, '172.16.0.0/12', a.node.ip);

        expect(await deleteCluster(world, 'a')).toBeUndefined();
        expect((await loadBalancers.list(world.api)).map(({ id }) => id)).toEqual([theirs.id]);
        expect(await floatingIps.get(world.api, theirs.ip.id)).toBeDefined();
        expect(await routesOf(world, routerId)).toEqual(['192.168.2.0/24', '172.16.0.0/12']);
      },
      { profile },
    );
  }

  scene('a namesake with the same addresses on a network of its own loses nothing', async (world, made) => {
    const [a, b] = [await clusterWithNode(world, 'a'), await clusterWithNode(world, 'b')];
    await made.expose('web', [{ ...a.node, ip: b.node.ip }]);
    const theirs = await made.expose('web', [{ ...b.node, ip: a.node.ip }]);
    expect(await deleteCluster(world, 'a')).toBeUndefined();
    expect((await loadBalancers.list(world.api)).map(({ id }) => id)).toEqual([theirs.id]);
  });

  scene('one that serves a namesake too is kept, and goes with the last of them', async (world, made) => {
    const { spec, externalId } = await borrowed(world);
    const [a, b] = [await clusterWithNode(world, 'a', spec), await clusterWithNode(world, 'b', spec)];
    const { id } = await made.expose('web', [a.node, b.node], { externalId });
    await deleteCluster(world, 'a');
    expect(said(world)).toContainEqual(
      expect.stringMatching(`^Kept load balancer ${id} .*somebody else uses it`),
    );
    expect([left(world, 'loadbalancers').length, left(world, 'floatingips').length]).toEqual([1, 2]);
    await deleteCluster(world, 'b');
    expect([...left(world, 'loadbalancers'), ...left(world, 'floatingips')]).toEqual([]);
  });

  scene(
    "one that a namesake's Service has taken for its own is kept, whomever it serves",
    async (world, made) => {
      const { spec } = await borrowed(world);
      const [a] = [await clusterWithNode(world, 'a', spec), await clusterWithNode(world, 'b', spec)];
      const { service } = await made.expose('web', [a.node]);
      await standInWorkload(world, 'b', [service]);
      world.crash();
      await world.wait(MINUTE);
      await deleteCluster(world, 'a');
      expect(left(world, 'loadbalancers')).toHaveLength(1);
    },
  );

  scene(
    "one that an earlier cluster left is not taken for that of its address's next holder",
    async (world, made) => {
      const { spec, subnetId } = await borrowed(world);
      const everybody = Array.from({ length: 3 }, (_, n) => ({ ip: `10.7.0.${n + 2}`, subnetId }));
      await subnets.update(
        world.api,
        { id: subnetId },
        { allocation_pools: [{ start: '10.7.0.2', end: '10.7.0.4' }] },
      );
      await made.expose('web', everybody);
      await clusterWithNode(world, 'a', spec);
      expect(await deleteCluster(world, 'a')).toBeUndefined();
      expect(left(world, 'loadbalancers')).toHaveLength(1);
    },
  );

  scene('a route stays once its next hop is somebody else', async (world, made) => {
    const { spec, routerId, subnetId } = await borrowed(world);
    const { node } = await clusterWithNode(world, 'a', spec);
    await made.route(routerId, '192.168.1.0/24', node.ip);
    const port = { network_id: spec.network.id, fixed_ips: [{ subnet_id: subnetId, ip_address: node.ip }] };
    await deleteCluster(world, 'a', () =>
      world.api.request({ service: 'network', method: 'POST', path: ['ports'], body: { port } }),
    );
    expect(await routesOf(world, routerId)).toEqual(['192.168.1.0/24']);
  });

  scene(
    'addresses that the user brought or asked to keep stay, and so does one of which nothing is known',
    async (world, made) => {
      const { status, node } = await clusterWithNode(world, 'c');
      const externalId = status.externalNetwork.id;
      const annotations = { 'loadbalancer.openstack.org/keep-floatingip': 'true' };
      const kept = await made.expose('kept', [node], { externalId, annotations });
      const others = [];
      for (const name of ['asked', 'described', 'untold', 'plain'])
        others.push(await made.expose(name, [node], { externalId }));
      const [asked, described, untold, plain] = others;
      asked.service.spec.loadBalancerIP = asked.ip.floating_ip_address;
      await floatingIps.update(world.api, described.ip, { description: 'mine' });
      await standInWorkload(
        world,
        'c',
        [kept, asked, described, plain].map(({ service }) => service),
      );

      expect(await deleteCluster(world, 'c')).toBeUndefined();
      expect(new Set((await floatingIps.list(world.api)).map(({ id }) => id))).toEqual(
        new Set([kept, asked, described, untold].map(({ ip }) => ip.id)),
      );
      expect(left(world, 'loadbalancers')).toEqual([]);
    },
  );

  for (const [what, { own, spec }] of Object.entries({
    "the user's own load balancer": { own: { name: 'mine', description: '' } },
    'one with the tag to keep it': { own: { tags: ['moorage-keep'] } },
    'one under Retain': { spec: { cleanup: { loadBalancers: 'Retain' } } },
  })) {
    scene(`${what} is named, with the command that removes it`, async (world, made) => {
      const { node } = await clusterWithNode(world, 'c', { ...OWN, ...spec });
      const { id, service } = await made.expose('web', [node], { own });
      await standInWorkload(world, 'c', [service]);
      const cluster = await deleteCluster(world, 'c');
      expect(conditionOf(cluster, 'Ready').message).toContain(
        `openstack loadbalancer delete --cascade ${id}`,
      );
      await removeWithCascade(world.api, id);
      await world.wait(2 * MINUTE);
      expect(leftovers(world)).toEqual([]);
    });
  }

  scene('a policy that is changed to Delete ends the wait', async (world, made) => {
    const { node } = await clusterWithNode(world, 'c', { ...OWN, cleanup: { loadBalancers: 'Retain' } });
    await made.expose('web', [node]);
    await deleteCluster(world, 'c');
    expect(await listed(world, 'c')).toEqual(['LoadBalancer: Retain: cleanup.loadBalancers is Retain']);
    await world.patch(openStackClusters, 'c', { spec: { cleanup: null } });
    await world.wait(3 * MINUTE);
    expect(leftovers(world)).toEqual([]);
  });

  scene("one that is older than the Service that names it is the user's", async (world, made) => {
    const { spec } = await borrowed(world);
    const { node } = await clusterWithNode(world, 'c', spec);
    const { service } = await made.expose('web', [node]);
    await world.wait(5 * MINUTE);
    service.metadata.creationTimestamp = new Date(world.time.now()).toISOString();
    await standInWorkload(world, 'c', [service]);
    await deleteCluster(world, 'c');
    expect(left(world, 'loadbalancers')).toHaveLength(1);
  });

  scene("it is the user's also if it was first seen while the API was down", async (world, made) => {
    const { spec } = await borrowed(world);
    const { node } = await clusterWithNode(world, 'c', spec);
    const { service } = await made.expose('web', [node]);
    await world.wait(5 * MINUTE);
    service.metadata.creationTimestamp = new Date(world.time.now()).toISOString();
    const workload = await standInWorkload(world, 'c', [service]);
    workload.state = 'down';
    world.crash();
    await world.wait(MINUTE);
    expect(await listed(world, 'c')).toEqual(['LoadBalancer: Delete']);
    workload.state = 'up';
    await deleteCluster(world, 'c');
    expect(left(world, 'loadbalancers')).toHaveLength(1);
  });

  scene("a route that is not the pods' is named, with the command that removes it", async (world, made) => {
    const { status, node } = await clusterWithNode(world, 'c');
    await made.route(status.router.id, '172.16.0.0/12', node.ip);
    expect(conditionOf(await deleteCluster(world, 'c'), 'Ready').message).toContain(
      `openstack router unset --route destination=172.16.0.0/12,gateway=${node.ip} ${status.router.id}`,
    );
  });

  scene('another janitor is neither waited for nor overruled', async (world, made) => {
    const finalizer = 'janitor.capi.stackhpc.com';
    const { node } = await clusterWithNode(world, 'c');
    const [first] = [await made.expose('one', [node]), await made.expose('two', [node])];
    const { finalizers } = (await world.get(openStackClusters, 'c')).metadata;
    await world.patch(openStackClusters, 'c', { metadata: { finalizers: [...finalizers, finalizer] } });
    const cluster = await deleteCluster(world, 'c', () => removeWithCascade(world.api, first.id));
    expect(cluster.metadata.finalizers).toEqual([finalizer]);
    expect(leftovers(world)).toEqual([]);
  });

  scene('where Octavia does not answer, a cluster with nothing in it still goes', async (world) => {
    await clusterWithNode(world, 'c');
    world.weather.call = ({ path }) =>
      path.includes('loadbalancers') ? (call) => call.answer(503) : undefined;
    await deleteCluster(world, 'c');
    await world.wait(5 * MINUTE);
    expect([await world.get(openStackClusters, 'c'), leftovers(world)]).toEqual([undefined, []]);
  });
});

describe('volumes', () => {
  const DELETE = { ...OWN, cleanup: { volumes: 'Delete' } };

  scene('by default they stay, and are listed', async (world, made) => {
    await clusterWithNode(world, 'c');
    const { id, pv } = await made.provision('pvc-1');
    await standInWorkload(world, 'c', [pv]);
    expect(await deleteCluster(world, 'c')).toBeUndefined();
    expect(leftovers(world)).toEqual(['volumes pvc-1']);
    expect(said(world)).toContain(`Kept volume ${id} (pvc-1), since cleanup.volumes is Retain`);
  });

  scene(
    'where Delete comes after the API has gone, no snapshot is known to be unwanted',
    async (world, made) => {
      await clusterWithNode(world, 'c');
      const [saved, plain] = [await made.provision('saved'), await made.provision('plain')];
      await made.snapshot(saved.id, 'perhaps-retained');
      await standInWorkload(world, 'c', [saved.pv, plain.pv]);
      await deleteCluster(world, 'c', () => world.patch(openStackClusters, 'c', { spec: DELETE }));
      expect([left(world, 'volumes'), left(world, 'snapshots').length]).toEqual([['volumes saved'], 1]);
    },
  );

  scene('under Delete, only those go that the cluster made and nobody wants', async (world, made) => {
    await clusterWithNode(world, 'c', DELETE);
    await clusterWithNode(world, 'other');
    const all = {};
    for (const [name, options] of Object.entries({
      plain: {},
      retained: { policy: 'Retain' },
      static: { isStatic: true },
      'by-hand': { own: { description: 'mine' } },
      renamed: { own: { name: 'pvc-of-another' } },
      marked: {
        own: { metadata: { 'cinder.csi.openstack.org/cluster': 'kubernetes', 'moorage-keep': 'True' } },
      },
      'backed-up': {},
      'with-retained-snapshot': {},
      'attached-elsewhere': {},
      untold: {},
      'of-namesake': {},
    }))
      all[name] = await made.provision(name, options);
    await made.snapshot(all['backed-up'].id, 'nightly', {});
    await made.snapshot(all['backed-up'].id, 'beside-nightly');
    const snapshotHandle = await made.snapshot(all['with-retained-snapshot'].id, 'retained');
    const serverOf = async (name) => ({ id: (await world.get(openStackMachines, name)).status.instanceID });
    await attachVolume(world.api, await serverOf('other'), all['attached-elsewhere'].id);
    await attachVolume(world.api, await serverOf('c'), all.untold.id);
    await attachVolume(world.api, await serverOf('c'), all.plain.id);
    const { untold, 'of-namesake': _, ...told } = all;
    await standInWorkload(world, 'c', [
      ...Object.values(told).map(({ pv }) => pv),
      {
        kind: 'CustomResourceDefinition',
        metadata: { name: 'volumesnapshotcontents.snapshot.storage.k8s.io' },
      },
      {
        kind: 'VolumeSnapshotContent',
        metadata: { name: 's' },
        spec: { deletionPolicy: 'Retain' },
        status: { snapshotHandle },
      },
    ]);
    await world.wait(MINUTE);
    world.crash();
    await world.wait(MINUTE);

    expect(await deleteCluster(world, 'c')).toBeUndefined();
    const kept = Object.keys(all)
      .slice(1)
      .map((name) => `volumes ${name === 'renamed' ? 'pvc-of-another' : name}`);
    expect(new Set(left(world, 'volumes'))).toEqual(new Set(kept));
    expect(left(world, 'snapshots')).toHaveLength(3);
    expect(said(world)).toContainEqual(expect.stringMatching(`^Kept volume ${untold.id} .*has not said`));
  });

  scene(
    'a PersistentVolume that is set to Retain just before its namespace goes is heeded',
    async (world, made) => {
      await clusterWithNode(world, 'c', DELETE);
      const [saved, other] = [await made.provision('saved'), await made.provision('other')];
      await standInWorkload(world, 'c', [saved.pv, other.pv]);
      world.crash();
      await world.wait(MINUTE);
      expect(await listed(world, 'c')).toEqual(['Volume: Delete', 'Volume: Delete']);
      saved.pv.spec.persistentVolumeReclaimPolicy = 'Retain';
      await world.delete(secrets, 'c-kubeconfig');
      await deleteCluster(world, 'c');
      expect(leftovers(world)).toEqual(['volumes saved']);
    },
  );

  scene(
    'what the API last said stands once it has gone, and a copy of the manifest inherits none of it',
    async (world, made) => {
      await clusterWithNode(world, 'c', DELETE);
      const workload = await standInWorkload(world, 'c', [(await made.provision('pvc-1')).pv]);
      world.crash();
      await world.wait(MINUTE);
      workload.state = 'hanging';

      const { annotations } = (await world.get(openStackClusters, 'c')).metadata;
      await applyCluster(world, 'copy', DELETE, { metadata: { annotations } });
      await world.wait(MINUTE);
      await deleteCluster(world, 'copy');
      expect(left(world, 'volumes')).toEqual(['volumes pvc-1']);
      await deleteCluster(world, 'c');
      expect(leftovers(world)).toEqual([]);
    },
  );
});
