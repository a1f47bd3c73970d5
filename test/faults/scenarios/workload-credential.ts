// A cluster's own credential is made, rotated under a pod that uses it, and revoked.
import { expect } from 'vitest';
import { openStackClusters } from '../../../src/clusterapi/api/kinds.ts';
import { timestamp } from '../../../src/common/clock.ts';
import { secretText } from '../../../src/kube/objects.ts';
import { parseCredentials } from '../../../src/openstack/connection/credentials.ts';
import { createConnector } from '../../../src/openstack/connection/index.ts';
import { silentLog } from '../../../src/common/log.ts';
import { applyCluster } from '../../support/capi.ts';
import { standInWorkload } from '../../support/workload-api.ts';
import { deliver, startPod } from '../../support/workload-credential.ts';
import { cloudCarrier } from '../rig/wires.ts';

/** As little else as a cluster can have. */
export const withCredential = (world, workloadCredential, more = {}) =>
  applyCluster(world, 'c', {
    managedSubnets: [{ cidr: '10.6.0.0/24' }],
    enableExternalNetwork: false,
    apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.5' },
    workloadCredential,
    ...more,
  });

export const published = async (world, key = 'clouds.yaml') =>
  secretText(await world.get('Secret', 'c-workload-credential'), key);

/** The scope that Keystone gives a clouds.yaml of ours, or undefined if it refuses. */
export function signIn(world, cloudsYaml) {
  const carrier = cloudCarrier(world.clouds, (call) => call.perform());
  const connect = createConnector({ clock: world.time, log: silentLog, userAgent: 'workload', carrier });
  const scope = connect(parseCredentials({ cloudsYaml, cloudName: 'openstack' })).scope();
  return scope.catch(() => undefined);
}

/** In place of the periodic look at the workload cluster, which the rig has off. */
export function lookAgain(world) {
  const annotations = { looked: String(world.time.now()) };
  return world.patch(openStackClusters, 'c', { metadata: { annotations } });
}

/** The ClusterResourceSet delivers, and then the cloud controller starts. */
export async function restartUsers(world) {
  await deliver(world, world.workload, 'c');
  await world.wait(2000);
  startPod(world, world.workload, 'cloud-controller');
  world.inUse = await published(world);
}

const expectUsersServed = async (world) => expect(await signIn(world, world.inUse)).toBeDefined();

export const credentialScenario = {
  name: "A cluster's own credential",
  async given(world) {
    world.workload = await standInWorkload(world, 'c');
  },
  stages: {
    'create the cluster': (world) => withCredential(world, {}),
    async 'rotate the credential'(world) {
      await restartUsers(world);
      await withCredential(world, { rotateAfter: timestamp(world.time.now()) });
    },
    async 'restart its users'(world) {
      await expectUsersServed(world);
      await restartUsers(world);
      await lookAgain(world);
    },
    async 'delete the cluster'(world) {
      await expectUsersServed(world);
      await world.delete(openStackClusters, 'c');
    },
  },
};
