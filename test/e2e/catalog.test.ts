// What servers and volumes are made from: flavors, key pairs, server groups and volume types.
import { generateKeyPairSync } from 'node:crypto';
import { expect } from 'vitest';
import { flavors } from '../../src/openstack/services/flavors.ts';
import { serverGroups } from '../../src/openstack/services/server-groups.ts';
import { foreign } from '../support/topology.ts';
import { test } from '../support/world.ts';

const size = { vcpus: 1, ram: 64, disk: 0 };
const specs = (map) => Object.entries(map).map(([name, value]) => ({ name, value }));
const isCreate = ({ method }) => method === 'POST';

function sshKey() {
  const { x } = generateKeyPairSync('ed25519').publicKey.export({ format: 'jwk' });
  const blob = Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20'), Buffer.from(x, 'base64url')]);
  return `ssh-ed25519 ${blob.toString('base64')}\n`;
}

test("a lost reply leaves one server group, and a stranger's namesake alone", async ({ world }) => {
  const name = world.namespace;
  const strangers = await foreign(world, serverGroups, { name, policy: 'affinity' });
  const crashed = world.operator.crashAfter(isCreate);
  await world.manage('ServerGroup', 'a', { name, policy: 'affinity' });
  await crashed;
  await world.operator.start();
  const { status } = await world.settled('ServerGroup', 'a');
  const named = async () =>
    (await serverGroups.find(world.api, {})).filter((group) => group.name === name).map(({ id }) => id);
  expect(new Set(await named())).toEqual(new Set([status.id, strangers.id]));
  await world.remove('ServerGroup', 'a');
  expect(await named()).toEqual([strangers.id]);
});

test('extra specs follow the spec, and a member finds what an admin made', async ({ world }) => {
  const name = world.namespace;
  const asAdmin = { cloudCredentialsRef: world.admin };
  const follows = async (kind, fixed) => {
    for (const extraSpecs of [specs({ 'a b': '1', 'x:y': '2' }), specs({ c: '3', 'x:y': '4' }), []]) {
      await world.manage(kind, 'made', { name, description: 'mine', ...fixed, extraSpecs }, asAdmin);
      expect((await world.settled(kind, 'made')).status.resource.extraSpecs ?? []).toEqual(extraSpecs);
    }
    await world.import(kind, 'seen', { filter: { name } });
    expect((await world.settled(kind, 'seen')).status.resource).toMatchObject({ name, description: 'mine' });
    await world.manage(kind, 'rival', { name, ...fixed }, asAdmin);
    await world.says(kind, 'rival', /already has the name/);
    await world.remove(kind, 'rival');
  };
  await Promise.all([follows('Flavor', size), follows('VolumeType', {})]);
});

test("a key pair's key cannot be edited", async ({ world }) => {
  const [name, publicKey] = [world.namespace, sshKey()];
  await world.manage('KeyPair', 'a', { name, publicKey });
  expect((await world.settled('KeyPair', 'a')).status.id).toBe(name);
  await expect(world.manage('KeyPair', 'a', { name, publicKey: sshKey() })).rejects.toThrow(
    'publicKey is immutable',
  );
});

test('an old Nova does what it can, and says what it lacks', async ({ createWorld }) => {
  const world = await createWorld({ simulator: { profile: 'old-nova' } });
  const asAdmin = { cloudCredentialsRef: world.admin };
  const extraSpecs = specs({ a: '1' });
  const crashed = world.operator.crashAfter(isCreate);
  await world.manage('Flavor', 'plain', { ...size, extraSpecs }, asAdmin);
  await crashed;
  await world.operator.start();
  await world.manage('Flavor', 'described', { ...size, description: 'mine' }, asAdmin);
  await world.manage('ServerGroup', 'plain', { policy: 'soft-anti-affinity' });
  await world.manage('ServerGroup', 'ruled', { policy: 'anti-affinity', rules: { maxServerPerHost: 2 } });

  const { status } = await world.settled('Flavor', 'plain');
  expect(status.resource).toEqual({ ...size, name: 'plain', isPublic: true, extraSpecs });
  expect((await flavors.get(world.api, status.id)).extra_specs).toEqual({ a: '1' });
  expect((await world.settled('ServerGroup', 'plain')).status.resource.policy).toBe('soft-anti-affinity');
  await world.says('Flavor', 'described', "a flavor's description needs Nova API version 2.55");
  await world.says('ServerGroup', 'ruled', /^maxServerPerHost needs Nova API version 2.64/);
});
