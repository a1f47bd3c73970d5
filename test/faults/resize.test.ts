// A resize among other events. The explorer has its crashes and lost replies.
import { expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { act } from '../../src/openstack/services/server-actions.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { habit } from './rig/habit.ts';
import { MINUTE } from './rig/world.ts';

const ALLOWED = { managedOptions: { allowDisruption: ['Resize'] } };

const sized = (world, flavor, { name, ...more } = ALLOWED) =>
  world.manage('Server', 'a', serverOn(['a'], { flavorRef: `name:${flavor}`, name }), more);
const resizes = (world) => world.trace.filter(([, text]) => /^POST .*\/action/.test(text)).length;
const said = async (world) => conditionOf(await world.get('Server', 'a'), 'Progressing').message;

async function boot(world, more) {
  await networkWithPorts(world, 'a');
  await sized(world, 'm1.tiny', more);
  await world.wait(MINUTE);
  return { id: (await world.get('Server', 'a')).status.id };
}

async function expectServer(world, { id }, original_name, more = {}) {
  expect(await servers.get(world.api, id)).toMatchObject({
    status: 'ACTIVE',
    flavor: { original_name },
    ...more,
  });
}

habit('a cloud that confirms by itself', { profile: 'confirms-resizes' }, async (world) => {
  const server = await boot(world);
  await sized(world, 'm1.small');
  await world.settle();
  await expectServer(world, server, 'm1.small');
  expect(await said(world)).toBe('OpenStack resource is up to date');
});

habit('a cloud that tells flavors by ID', { profile: 'old-nova' }, async (world) => {
  const { id } = await boot(world);
  await sized(world, 'm1.small');
  await world.settle();
  expect(await servers.get(world.api, id)).toMatchObject({ status: 'ACTIVE', flavor: { id: '2' } });
  expect(await said(world)).toBe('OpenStack resource is up to date');
});

habit('edits halfway wait their turn', {}, async (world) => {
  const server = await boot(world);
  await sized(world, 'm1.small');
  await world.wait(2000);
  expect(await said(world)).toContain('Waiting for Nova to resize the server');
  await sized(world, 'm1.medium', { ...ALLOWED, name: 'renamed' });
  await world.settle();
  await expectServer(world, server, 'm1.medium', { name: 'renamed' });
  expect(resizes(world)).toBe(4);
});

for (const ms of [500, 3000, 5500]) {
  habit(`a deletion ${ms} ms into it leaves nothing`, {}, async (world) => {
    await boot(world);
    await sized(world, 'm1.small');
    await world.wait(ms);
    expect((await world.get('Server', 'a')).status.ownership.operation).toMatchObject({ name: 'Resize' });
  });
}

habit(
  "a refusal gives Nova's reason, is not tried again, and can be taken back",
  { profile: { quotas: { compute: { ram: 1024 } } } },
  async (world) => {
    const server = await boot(world);
    await sized(world, 'm1.small');
    await world.settle();
    await sized(world, 'm1.small', { ...ALLOWED, name: 'renamed', resyncPeriod: '1m' });
    await world.wait(5 * MINUTE);
    expect(await said(world)).toMatch(/^Resize failed: Nova answered 403 .*Quota exceeded for ram/);
    await expectServer(world, server, 'm1.tiny', { name: 'renamed' });

    await sized(world, 'm1.tiny');
    await world.settle();
    expect([await said(world), resizes(world)]).toEqual(['OpenStack resource is up to date', 1]);
  },
);

habit(
  'a resize that failed while the operator was away is not sent again',
  { profile: { hostCores: 2 } },
  async (world) => {
    const server = await boot(world, { ...ALLOWED, cloudCredentialsRef: world.admin });
    world.weather.call = ({ label }) =>
      /POST .*action/.test(label)
        ? (call) => call.perform().then(() => (world.crash(MINUTE), new Promise(() => {})))
        : undefined;
    await sized(world, 'm1.medium', { ...ALLOWED, cloudCredentialsRef: world.admin });
    await world.settle();
    expect([await said(world), resizes(world)]).toEqual([
      expect.stringMatching(/^Resize failed: No valid host/),
      1,
    ]);
    await expectServer(world, server, 'm1.tiny');
  },
);

habit(
  'a resize by hand is drift, which no resync, restart or move undoes',
  { operator: { observePeriodMs: MINUTE } },
  async (world) => {
    const server = await boot(world, { ...ALLOWED, resyncPeriod: '1m' });
    await act(world.api, server, { resize: { flavorRef: '2' } });
    await world.wait(MINUTE);
    await act(world.api, server, { confirmResize: null });
    await world.wait(3 * MINUTE);
    world.crash();
    await world.patch('Server', 'a', { status: null }, 'status');
    await world.wait(3 * MINUTE);
    await expectServer(world, server, 'm1.small');
    expect(await said(world)).toBe('OpenStack resource differs from the spec in flavor');

    await sized(world, 'm1.small', {});
    await world.wait(MINUTE);
    expect([await said(world), resizes(world)]).toEqual(['OpenStack resource is up to date', 0]);
  },
);

habit('an edit without consent is not carried out when consent comes later', {}, async (world) => {
  const server = await boot(world, {});
  await sized(world, 'm1.small', {});
  await world.settle();
  await sized(world, 'm1.small');
  await world.settle();
  await expectServer(world, server, 'm1.tiny');
});

habit('a Flavor that is made again under its name resizes nothing', {}, async (world) => {
  const flavor = (ram) =>
    world.manage('Flavor', 'f', { vcpus: 1, ram, disk: 1 }, { cloudCredentialsRef: world.admin });
  await networkWithPorts(world, 'a');
  await flavor(64);
  await world.manage('Server', 'a', serverOn(['a'], { flavorRef: 'f' }), ALLOWED);
  await world.settle();
  await world.delete('Flavor', 'f');
  await world.settle();
  await flavor(128);
  await world.settle();
  expect([(await world.get('Server', 'a')).status.resource.flavor.ram, resizes(world)]).toEqual([64, 0]);
});
