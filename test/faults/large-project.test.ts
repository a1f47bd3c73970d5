// In a project of many servers, finding ours must be both cheap and sure.
import { expect, test } from 'vitest';
import { times } from '../../bench/workloads.ts';
import { images } from '../../src/openstack/services/images.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { FAULTS } from './rig/faults.ts';
import { trial } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';

const STRANGERS = 120;

async function boot(world, name, port = name, more = {}) {
  await world.manage('Port', port, { networkRef: 'net', addresses: [{ subnetRef: 'net' }] });
  await world.manage('Server', name, {
    imageRef: 'name:cirros',
    flavorRef: 'name:m1.tiny',
    ports: [{ portRef: port }],
    ...more,
  });
  await world.settle();
  return (await world.get('Server', name)).status.id;
}

const named = async (world, name) => (await servers.find(world.api, { name })).map(({ id }) => id);

/** The strangers' servers are old, and the operator has read them once, for its server `first`. */
function amongStrangers(title, work, options = {}) {
  test(title, () =>
    trial(title, options, async (world) => {
      const [{ id: imageRef }] = await images.find(world.api, { name: 'cirros' });
      const stranger = { name: 'stranger', imageRef, flavorRef: '1', networks: 'none' };
      await Promise.all(times(STRANGERS, () => servers.create(world.api, stranger)));
      await world.wait(MINUTE);
      await world.manage('Network', 'net', {});
      await world.manage('Subnet', 'net', { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/24' });
      await boot(world, 'first');
      await boot(world, 'second');
      await work(world);
    }),
  );
}

/** How many servers the operator lists in order to boot one. */
async function listedForBoot(world, name) {
  let listed = 0;
  world.weather.call = () => async (call) => {
    const reply = await call.perform();
    listed += reply.body?.servers?.length ?? 0;
    return reply;
  };
  await boot(world, name);
  return listed;
}

async function forceOut(world, name) {
  await world.patch('Server', name, { metadata: { finalizers: null } });
  await world.delete('Server', name);
  await world.settle();
}

amongStrangers('a new server reads only itself, and once an hour the whole', async (world) => {
  expect(await listedForBoot(world, 'third')).toBe(0);
  await world.wait(60 * MINUTE);
  expect(await listedForBoot(world, 'fourth')).toBeGreaterThan(STRANGERS);
});

amongStrangers('a mark that release 0.1 left in metadata alone is found', async (world) => {
  const [old] = await servers.find(world.api, { name: 'first' });
  await servers.update(world.api, old, { tags: [] });
  world.crash();
  await boot(world, 'third');
  await forceOut(world, 'first');
  expect(await boot(world, 'first')).toBe(old.id);
  expect((await servers.get(world.api, old.id)).tags).toEqual([]);
});

amongStrangers('a server with no room for the tag is found', async (world) => {
  const tags = times(50, (n) => `tag${n}`);
  const id = await boot(world, 'full', 'full', { tags });
  expect((await servers.get(world.api, id)).tags).toHaveLength(50);
  await forceOut(world, 'full');
  expect(await boot(world, 'full', 'full', { tags })).toBe(id);
});

amongStrangers('an object that was forced out and applied again finds its server', async (world) => {
  await boot(world, 'third');
  for (const name of ['first', 'third']) {
    const before = await named(world, name);
    await forceOut(world, name);
    expect([await boot(world, name)]).toEqual(before);
    expect(await named(world, name)).toEqual(before);
  }
});

amongStrangers('a lost reply makes no twin', async (world) => {
  world.weather.call = ({ label }) => (/POST .*\/servers$/.test(label) ? FAULTS['lost reply'] : undefined);
  expect([await boot(world, 'third')]).toEqual(await named(world, 'third'));
});

amongStrangers(
  'a server in the recycle bin is not found again',
  async (world) => {
    const [binned] = await servers.find(world.api, { name: 'first' });
    await servers.remove(world.api, binned);
    await forceOut(world, 'first');
    expect(await boot(world, 'first', 'spare')).not.toBe(binned.id);
    expect(await named(world, 'first')).toHaveLength(1);
  },
  { profile: 'soft-delete' },
);

amongStrangers('a server that an edit leaves without its tag is found', async (world) => {
  const tags = times(50, (n) => `tag${n}`);
  const id = await boot(world, 'first', 'first', { tags });
  await forceOut(world, 'first');
  expect(await boot(world, 'first', 'first', { tags })).toBe(id);
});
