import { expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { act } from '../../src/openstack/services/server-actions.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { commandsFor, manifest } from '../support/commands.ts';
import { eventually } from '../support/eventually.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { test } from '../support/world.ts';

const ALLOWED = { managedOptions: { allowDisruption: ['Resize'] } };

test('a server is resized as planned, stays as it was if Nova finds no host, and stays off if it was off', async ({
  createWorld,
}) => {
  const world = await createWorld({ operator: { observePeriodMs: 1000 } });
  const sized = (flavorRef) => world.manage('Server', 'a', serverOn(['a'], { flavorRef }), ALLOWED);
  await networkWithPorts(world, 'a');
  await world.manage(
    'Flavor',
    'huge',
    { name: world.namespace, vcpus: 200_000, ram: 64, disk: 20 },
    { cloudCredentialsRef: world.admin },
  );
  await sized('name:m1.tiny');
  const { id } = (await world.settled('Server', 'a')).status;

  const edited = manifest(world, 'Server', 'a', serverOn(['a'], { flavorRef: 'name:m1.small' }));
  const { json } = await commandsFor(world).plan([{ ...edited, spec: { ...edited.spec, ...ALLOWED } }]);
  expect(json.steps).toMatchObject([
    {
      action: 'update',
      disruptions: ['Resize'],
      changes: [{ field: 'flavor', from: '"m1.tiny"', to: '"m1.small"' }],
      drift: [],
    },
  ]);
  await sized('name:m1.small');
  expect((await world.settled('Server', 'a')).status).toMatchObject({
    id,
    resource: { status: 'ACTIVE', flavor: { name: 'm1.small' } },
  });

  await sized('huge');
  const failed = await world.says(
    'Server',
    'a',
    /^Resize failed: Nova's step \w+ failed, most often because no host has room \(request req-/,
  );
  expect(conditionOf(failed, 'Available').status).toBe('True');

  await act(world.api, { id }, { 'os-stop': null });
  await eventually(async () => expect((await servers.get(world.api, id)).status).toBe('SHUTOFF'));
  await sized('name:m1.medium');
  await world.until('Server', 'a', ({ status }) => {
    expect(status.resource).toMatchObject({ status: 'SHUTOFF', flavor: { name: 'm1.medium' } });
    expect(status.ownership.operation).toBeUndefined();
  });
});

test('a plan counts what a resize adds against the quota', async ({ createWorld }) => {
  const world = await createWorld({ simulator: { profile: { quotas: { compute: { ram: 1024 } } } } });
  await networkWithPorts(world, 'a');
  await world.manage('Server', 'a', serverOn(['a'], { flavorRef: 'name:m1.tiny' }), ALLOWED);
  await world.settled('Server', 'a');
  const edited = manifest(world, 'Server', 'a', serverOn(['a'], { flavorRef: 'name:m1.small' }));
  const { json } = await commandsFor(world).plan([{ ...edited, spec: { ...edited.spec, ...ALLOWED } }]);
  // m1.small has 2048 MiB to m1.tiny's 512.
  expect(json.quotas).toMatchObject([{ name: 'ram', needed: 1536, fits: false }]);
});
