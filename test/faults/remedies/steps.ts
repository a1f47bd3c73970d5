// What the stories share. A story's object is called `it`, unless it has a `name`.
import { networks } from '../../../src/openstack/services/networks.ts';
import { ADOPT } from '../../../src/resources/ownership.ts';
import { applyCluster, applyMachine, clusterProvisioned } from '../../support/capi.ts';
import { hashOf } from '../../support/disks.ts';
import { networkWithPorts, serverOn } from '../../support/stacks.ts';
import { IMAGE_SITE } from '../rig/wires.ts';
import { MINUTE } from '../rig/world.ts';
import { edit } from './admitted.ts';

export const NOBODY = '11111111-1111-4111-8111-111111111111';
export const PAUSED = 'cluster.x-k8s.io/paused';
export const PUBLIC_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDUsWuhuZkMAJRAKyAZpDQgKuYAbTxOJxyYyaP0R6xHo';
export const ZONE = { name: 'example.test.', email: 'admin@example.org' };
export const WATCHING = { operator: { observePeriodMs: MINUTE } };
export const managed = { managedSubnets: [{ cidr: '10.6.0.0/24' }] };
export const named = (name) => ({ filter: { name } });
export const instance = { flavor: named('m1.tiny'), image: named('cirros') };

export const idOf = async (world, kind, name = 'it') => (await world.get(kind, name)).status.id;
export const change = (kind, resource) => (world) => edit(world, kind, 'it', { spec: { resource } });
export const annotate = (world, kind, annotations) => edit(world, kind, 'it', { metadata: { annotations } });
export const credentials = (world, cloudsYaml = world.cloudsYaml) =>
  world.secret('cloud', { 'clouds.yaml': cloudsYaml });
export const imageWithHashOf = (data) => ({
  content: { diskFormat: 'raw', download: { url: `${IMAGE_SITE}/disk`, hash: hashOf(data) } },
});
export const twins = (world) => Promise.all([1, 2].map(() => networks.create(world.api, { name: 'it' })));
export const importing = (world, what) =>
  world.manage('Network', 'it', undefined, { managementPolicy: 'unmanaged', import: what });
export const adopting = (world, what) =>
  world.apply(
    'Network',
    'it',
    { spec: { cloudCredentialsRef: world.member, resource: {} } },
    { annotations: { [ADOPT]: what } },
  );

export async function made(world, kind, name, resource, more) {
  await world.manage(kind, name, resource, more);
  await world.wait(MINUTE);
  return { id: await idOf(world, kind, name) };
}

export async function booted(world, name, fields, more) {
  await networkWithPorts(world, name);
  return made(world, 'Server', name, serverOn([name], fields), more);
}

export async function remake(world, kind, resource) {
  await world.delete(kind, 'it');
  await world.wait(MINUTE);
  await world.manage(kind, 'it', resource);
}

export async function machine(world, spec, options) {
  await applyCluster(world, 'c', managed);
  await world.wait(MINUTE);
  await clusterProvisioned(world, 'c');
  await applyMachine(world, 'c', 'it', { ...instance, ...spec }, options);
  await world.wait(MINUTE);
}
