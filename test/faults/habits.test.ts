// What people really do: they copy manifests, change credentials, and replace what a name leads to.
import { expect, test } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { keyPairs } from '../../src/openstack/services/keypairs.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { ADOPT, OWNERSHIP } from '../../src/resources/ownership.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { habit } from './rig/habit.ts';
import { clear, trial } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl';
const SWEEPING = { operator: { observePeriodMs: MINUTE } };

const said = async (world, kind, name) => conditionOf(await world.get(kind, name), 'Progressing');
const idOf = async (world, kind, name) => (await world.get(kind, name)).status.id;

/** Answers the requests whose label matches in Neutron's words, and counts them. */
function refuse(world, pattern, status, type) {
  const refused = [];
  world.weather.call = ({ label }) => {
    if (!pattern.test(label)) return undefined;
    const headers = { 'x-openstack-request-id': `req-${crypto.randomUUID()}` };
    refused.push(label);
    return () => ({ status, headers, body: { NeutronError: { type, message: 'No.' } } });
  };
  return refused;
}

const relent = (world) => void (world.weather.call = () => undefined);

habit(
  'groups that name themselves and each other do not wake one another while they fail',
  {},
  async (world) => {
    const refused = refuse(world, /POST .*security-group-rules/, 409, 'OverQuota');
    const rules = ['a', 'b'].map((remoteGroupRef) => ({ ethertype: 'IPv4', remoteGroupRef }));
    for (const name of ['a', 'b']) await world.manage('SecurityGroup', name, { rules });
    await world.wait(5 * MINUTE);
    expect(refused.length).toBeGreaterThan(10);
    expect(refused.length).toBeLessThan(100);
    relent(world);
    await world.settle();
    expect(await said(world, 'SecurityGroup', 'a')).toMatchObject({ reason: 'Success' });
  },
);

habit('a relation whose deletion is refused backs off', {}, async (world) => {
  await world.manage('Network', 'a', {});
  await world.manage('Router', 'a', {});
  await world.manage('Subnet', 'a', { networkRef: 'a', routerRef: 'a', ipVersion: 4, cidr: '10.0.0.0/24' });
  await world.settle();
  const refused = refuse(world, /remove_router_interface/, 409, 'RouterInterfaceInUseByFloatingIP');
  await world.delete('Subnet', 'a');
  await world.wait(5 * MINUTE);
  expect(refused.length).toBeGreaterThan(5);
  expect(refused.length).toBeLessThan(20);
  relent(world);
});

habit('a create that was refused can be tried in another cloud', {}, async (world) => {
  refuse(world, /POST .*networks/, 400, 'InvalidInput');
  await world.manage('Network', 'a', {});
  await world.settle();
  relent(world);
  const other = await world.addCloud('other');
  await world.manage('Network', 'a', {}, { cloudCredentialsRef: other.member });
  await world.settle();
  expect(await networks.get(other.api, await idOf(world, 'Network', 'a'))).toMatchObject({ name: 'a' });
});

habit('a name is not pinned by a create that was refused', SWEEPING, async (world) => {
  const former = await networks.create(world.api, { name: 'theirs' });
  refuse(world, /POST .*ports/, 409, 'OverQuota');
  await world.manage('Port', 'a', { networkRef: 'name:theirs' });
  await world.wait(MINUTE);
  await networks.remove(world.api, former);
  const successor = await networks.create(world.api, { name: 'theirs' });
  relent(world);
  await world.wait(5 * MINUTE);
  expect((await ports.get(world.api, await idOf(world, 'Port', 'a'))).network_id).toBe(successor.id);
  await world.delete('Port', 'a');
  await world.wait(MINUTE);
  await networks.remove(world.api, successor);
});

habit(
  "an import's manifest, applied again as a managed object, does not take what it imported",
  {},
  async (world) => {
    const theirs = await networks.create(world.api, { name: 'a' });
    const spec = {
      cloudCredentialsRef: world.member,
      managementPolicy: 'unmanaged',
      import: { id: theirs.id },
    };
    await world.apply('Network', 'a', { spec });
    await world.settle();
    const { annotations } = (await world.get('Network', 'a')).metadata;
    await world.delete('Network', 'a');
    await world.settle();

    await world.apply(
      'Network',
      'a',
      { spec: { cloudCredentialsRef: world.member, resource: {} } },
      { annotations },
    );
    await world.settle();
    expect(await said(world, 'Network', 'a')).toMatchObject({ reason: 'Success' });
    expect(await networks.get(world.api, theirs.id)).toEqual(theirs);
    await networks.remove(world.api, theirs);
  },
);

habit("another user's credentials do not delete that user's key pair of the same name", {}, async (world) => {
  const theirs = await keyPairs.create(world.adminApi, { name: 'a', public_key: KEY });
  await world.manage('KeyPair', 'a', { publicKey: KEY });
  await world.settle();
  const signInAs = (cloudCredentialsRef) => world.patch('KeyPair', 'a', { spec: { cloudCredentialsRef } });
  await signInAs(world.admin);
  await world.delete('KeyPair', 'a');
  await world.wait(MINUTE);
  expect((await said(world, 'KeyPair', 'a')).message).toMatch(/^the resource was recorded for user/);
  expect(await keyPairs.get(world.adminApi, 'a')).toEqual(theirs);
  await keyPairs.remove(world.adminApi, theirs);
  await signInAs(world.member);
});

habit('a mark that was copied into a spec is refused', {}, async (world) => {
  await world.manage('Network', 'a', {});
  await world.manage('Network', 'old', {});
  await world.settle();
  const { mark } = (await world.get('Network', 'a')).status.ownership;
  await world.manage('Network', 'old', { tags: [mark] });
  await world.manage('Network', 'new', { description: mark });
  await world.settle();
  for (const name of ['old', 'new'])
    expect((await said(world, 'Network', name)).message).toContain(`holds the mark ${mark}`);
});

habit('adopting by name is spent once the object has made its own', SWEEPING, async (world) => {
  const spec = { cloudCredentialsRef: world.member, resource: {} };
  await world.apply('Network', 'a', { spec }, { annotations: { [ADOPT]: 'name' } });
  await world.wait(MINUTE);
  const theirs = await networks.create(world.api, { name: 'a' });
  await networks.remove(world.api, { id: await idOf(world, 'Network', 'a') });
  await world.wait(3 * MINUTE);
  expect((await said(world, 'Network', 'a')).message).toBe('resource has been deleted from OpenStack');
  expect(await networks.get(world.api, theirs.id)).toEqual(theirs);
  await networks.remove(world.api, theirs);
});

habit('going back to the former spec undoes a change that failed half way', {}, async (world) => {
  const before = { tags: ['before'], rules: [{ ethertype: 'IPv4', protocol: 'tcp' }] };
  await world.manage('SecurityGroup', 'rules', before);
  await world.manage('SecurityGroup', 'name', before);
  await world.settle();
  refuse(world, /POST .*security-group-rules|PUT .*security-groups\/[^/]+$/, 400, 'InvalidInput');
  await world.manage('SecurityGroup', 'rules', {
    ...before,
    rules: [{ ethertype: 'IPv4', protocol: 'udp' }],
  });
  await world.manage('SecurityGroup', 'name', { ...before, name: 'after', tags: ['after'] });
  await world.settle();
  relent(world);
  for (const name of ['rules', 'name']) {
    await world.manage('SecurityGroup', name, before);
    await world.settle();
    expect(await securityGroups.get(world.api, await idOf(world, 'SecurityGroup', name))).toMatchObject({
      tags: expect.arrayContaining(['before']),
      security_group_rules: [{ protocol: 'tcp' }],
    });
  }
});

habit('a server that never booted lets go of a port that it no longer names', {}, async (world) => {
  await world.manage('Network', 'net', {});
  await world.manage('Subnet', 'net', { networkRef: 'net', ipVersion: 4, cidr: '10.0.0.0/24' });
  for (const name of ['p', 'q'])
    await world.manage('Port', name, { networkRef: 'net', addresses: [{ subnetRef: 'net' }] });
  for (const port of ['p', 'q']) {
    await world.manage('Server', 'refused', serverOn([port], { availabilityZone: 'nowhere' }));
    await world.settle();
  }
  await world.manage('Server', 'next', serverOn(['p']));
  await world.settle();
  expect(await said(world, 'Server', 'refused')).toMatchObject({ reason: 'InvalidConfiguration' });
  expect(await said(world, 'Server', 'next')).toMatchObject({ reason: 'Success' });
});

habit('a redirect to a maintenance page is not final', SWEEPING, async (world) => {
  world.weather.call = ({ to }) => (to === 'cloud' ? (call) => call.answer(302) : undefined);
  await world.manage('Network', 'a', {});
  await world.wait(MINUTE);
  expect((await said(world, 'Network', 'a')).message).toContain('redirects are not followed');
  relent(world);
  await world.wait(15 * MINUTE);
  expect(await said(world, 'Network', 'a')).toMatchObject({ reason: 'Success' });
});

habit('a zone that was down is tried again', SWEEPING, async (world) => {
  const messages = {
    servers: 'The requested availability zone is not available',
    volumes: "Availability zone 'nova' is invalid.",
  };
  world.weather.call = ({ to, method, path }) => {
    const message = to === 'cloud' && method === 'POST' && messages[path.split('/').at(-1)];
    return message ? () => ({ status: 400, body: { badRequest: { code: 400, message } } }) : undefined;
  };
  await world.manage('Network', 'a', {});
  await world.manage('Subnet', 'a', { networkRef: 'a', ipVersion: 4, cidr: '10.0.0.0/24' });
  await world.manage('Port', 'a', { networkRef: 'a', addresses: [{ subnetRef: 'a' }] });
  await world.manage('Server', 'a', serverOn(['a'], { availabilityZone: 'nova' }));
  await world.manage('Volume', 'a', { size: 1, availabilityZone: 'nova' });
  await world.wait(3 * MINUTE);
  for (const kind of ['Server', 'Volume']) expect((await said(world, kind, 'a')).message).toContain(' zone ');
  relent(world);
  await world.wait(3 * MINUTE);
  for (const kind of ['Server', 'Volume'])
    expect(await said(world, kind, 'a')).toMatchObject({ reason: 'Success' });
});

habit(
  'an object that is asked to adopt a second resource says so, and changes neither',
  {},
  async (world) => {
    const theirs = await networks.create(world.api, { name: 'theirs' });
    const ask = (id, name) =>
      world.patch('Network', 'a', {
        metadata: { annotations: { [ADOPT]: id } },
        spec: { resource: { name } },
      });
    await world.manage('Network', 'a', {});
    await world.settle();
    const own = await networks.get(world.api, await idOf(world, 'Network', 'a'));
    await ask(theirs.id, 'theirs');
    await world.settle();
    expect((await said(world, 'Network', 'a')).message).toContain(`already has network ${own.id}`);
    expect(conditionOf(await world.get('Network', 'a'), 'Available').status).toBe('True');
    for (const each of [own, theirs]) expect(await networks.get(world.api, each.id)).toEqual(each);

    await ask(own.id, 'a');
    await world.settle();
    expect(await said(world, 'Network', 'a')).toMatchObject({ reason: 'Success' });
    await networks.remove(world.api, theirs);
  },
);

habit('so does one that ORC left with a resource', {}, async (world) => {
  const own = await networks.create(world.api, { name: 'a' });
  const spec = { cloudCredentialsRef: world.member, resource: {} };
  world.crash();
  await world.apply('Network', 'a', { spec }, { annotations: { [ADOPT]: crypto.randomUUID() } });
  await world.patch('Network', 'a', { status: { id: own.id } }, 'status');
  await world.settle();
  expect((await said(world, 'Network', 'a')).message).toContain(`already has network ${own.id}`);
});

test.each(['GET secrets', 'PATCH networks/a', 'PATCH networks/a/status'])(
  "a proxy's 404 for %s does not read as an object that has gone",
  (asked) =>
    trial(asked, {}, async (world) => {
      await world.settle();
      world.weather.call = ({ label }) =>
        [asked, `${asked}/cloud`, 'GET /apis'].includes(label) ? (call) => call.answer(404) : undefined;
      await world.manage('Network', 'a', {});
      await world.wait(MINUTE);
      relent(world);
      await world.settle();
      expect(await said(world, 'Network', 'a')).toMatchObject({ reason: 'Success' });
      await clear(world);
    }),
);

habit(
  'a server that shows as DELETED is waited for, since it still counts against the quota',
  {},
  async (world) => {
    await networkWithPorts(world, 'a');
    await world.manage('Server', 'a', serverOn(['a']));
    await world.settle();
    const path = ['servers', await idOf(world, 'Server', 'a')];
    await world.delete('Server', 'a');
    while (await world.get('Server', 'a')) await world.wait(10);
    await expect(world.api.request({ service: 'compute', method: 'GET', path })).rejects.toThrow('404');
  },
);

habit(
  'an object that loses both copies of its record while it is deleted is known by its mark',
  {},
  async (world) => {
    await networkWithPorts(world, 'a');
    await world.settle();
    world.kill();
    for (const { kind, metadata, status } of await world.objects()) {
      if (!status?.ownership) continue;
      await world.delete(kind, metadata.name);
      await world.patch(kind, metadata.name, { metadata: { annotations: { [OWNERSHIP]: null } } });
      await world.patch(kind, metadata.name, { status: null }, 'status');
    }
    world.start();
  },
);

habit('nothing is made with a Secret that is on its way out and cannot be held', {}, async (world) => {
  await world.manage('Network', 'holder', {});
  await world.settle();
  await world.delete('Secret', 'cloud');
  await world.manage('SecurityGroup', 'late', {});
  await world.settle();
  expect((await said(world, 'SecurityGroup', 'late')).message).toContain('which is being deleted');
  expect(await securityGroups.list(world.api, { name: 'late' })).toEqual([]);

  await world.delete('Network', 'holder');
  await world.settle();
  await world.secret('cloud', { 'clouds.yaml': world.cloudsYaml });
  await world.settle();
  expect(await said(world, 'SecurityGroup', 'late')).toMatchObject({ reason: 'Success' });
});
