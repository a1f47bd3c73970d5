// Changes to what is running, among other events. The explorer has their crashes and lost replies.
import { expect } from 'vitest';
import { conditionOf } from '../../src/engine/conditions.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { routers } from '../../src/openstack/services/routers.ts';
import { act } from '../../src/openstack/services/server-actions.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { networkWithPorts, serverOn } from '../support/stacks.ts';
import { habit } from './rig/habit.ts';
import { IMAGE_SITE } from './rig/wires.ts';
import { MINUTE } from './rig/world.ts';

const RESYNCED = { resyncPeriod: '1m' };
const content = { diskFormat: 'raw', download: { url: `${IMAGE_SITE}/disk` } };
const said = async (world, kind) => conditionOf(await world.get(kind, 'a'), 'Progressing').message;
const idOf = async (world, kind, name = 'a') => (await world.get(kind, name)).status.id;

async function put(world, kind, fields, more) {
  await world.manage(kind, 'a', fields, more);
  await world.wait(3 * MINUTE);
  return { id: await idOf(world, kind) };
}

function countActions(world) {
  const sent = [];
  world.weather.call = ({ path, body }) => {
    if (path.endsWith('/action')) sent.push(...Object.keys(body));
  };
  return sent;
}

habit('a resync starts a server that should run, and never stops one', {}, async (world) => {
  await networkWithPorts(world, 'a');
  const server = await put(world, 'Server', serverOn(['a'], { powerState: 'Off' }), RESYNCED);
  const state = async () => (await servers.get(world.api, server.id)).status;
  expect([await state(), await said(world, 'Server')]).toEqual([
    'SHUTOFF',
    'OpenStack resource is up to date',
  ]);

  await act(world.api, server, { 'os-start': null });
  await world.wait(3 * MINUTE);
  expect([await state(), await said(world, 'Server')]).toEqual([
    'ACTIVE',
    'OpenStack resource differs from the spec in power_state',
  ]);

  await put(world, 'Server', serverOn(['a'], { powerState: 'On' }), RESYNCED);
  await act(world.api, server, { 'os-stop': null });
  await world.wait(3 * MINUTE);
  expect(await state()).toBe('ACTIVE');

  await put(world, 'Server', serverOn(['a']), RESYNCED);
  await act(world.api, server, { 'os-stop': null });
  await world.wait(3 * MINUTE);
  expect(await state()).toBe('SHUTOFF');
});

habit('only an edit of imageRef, with consent, wipes a disk', {}, async (world) => {
  const allowing = (...allowDisruption) => ({ ...RESYNCED, managedOptions: { allowDisruption } });
  await networkWithPorts(world, 'a');
  await world.manage('Image', 'new', { content });
  const server = await put(world, 'Server', serverOn(['a']), allowing('Rebuild'));
  const sent = countActions(world);

  // Somebody else's rebuild is drift.
  await act(world.api, server, { rebuild: { imageRef: await idOf(world, 'Image', 'new') } });
  await world.wait(3 * MINUTE);
  expect(await said(world, 'Server')).toBe('OpenStack resource differs from the spec in image');
  await put(world, 'Server', serverOn(['a'], { imageRef: 'new' }), allowing('Rebuild'));
  // Consent to one operation is none to the other, and does not lose it.
  await put(world, 'Server', serverOn(['a'], { flavorRef: 'name:m1.small' }), allowing('Resize'));
  expect(sent).toEqual(['resize', 'confirmResize']);

  await put(
    world,
    'Server',
    serverOn(['a'], { imageRef: 'new', flavorRef: 'name:m1.small' }),
    allowing('Rebuild'),
  );
  await put(world, 'Server', serverOn(['a'], { flavorRef: 'name:m1.medium' }), allowing('Resize', 'Rebuild'));
  expect(sent.slice(2)).toEqual(['resize', 'confirmResize', 'rebuild']);
  expect(await said(world, 'Server')).toBe('OpenStack resource is up to date');
});

habit('a rebuild that Nova refuses leaves the server, and says why', {}, async (world) => {
  const allowed = { managedOptions: { allowDisruption: ['Rebuild'] } };
  await networkWithPorts(world, 'a');
  await world.manage('Image', 'huge', { content, properties: { minMemoryMB: 65536 } });
  await put(world, 'Server', serverOn(['a']), allowed);
  await put(world, 'Server', serverOn(['a'], { imageRef: 'huge' }), allowed);
  expect(await said(world, 'Server')).toMatch(/^Rebuild failed: .*memory is too small/);
  expect(conditionOf(await world.get('Server', 'a'), 'Available').status).toBe('True');
});

habit('a size that Cinder refuses is asked for once, and can be taken back', {}, async (world) => {
  const { projectId } = await world.api.scope();
  const body = { quota_set: { gigabytes: 10 } };
  await world.adminApi.request({
    service: 'volume',
    method: 'PUT',
    path: ['os-quota-sets', projectId],
    body,
  });
  const { id } = await put(world, 'Volume', { size: 1 }, RESYNCED);
  const sent = countActions(world);
  await put(world, 'Volume', { size: 200 }, RESYNCED);
  expect([sent, await said(world, 'Volume')]).toEqual([
    ['os-extend'],
    expect.stringMatching(/^Extend failed: .*quota/),
  ]);
  await put(world, 'Volume', { size: 2 }, RESYNCED);
  expect([(await volumes.get(world.api, id)).size, await said(world, 'Volume')]).toEqual([
    2,
    'OpenStack resource is up to date',
  ]);
});

habit("an edit of a port's addresses keeps the one that Neutron chose", {}, async (world) => {
  await networkWithPorts(world, 'a');
  const { id } = await put(world, 'Port', { networkRef: 'net', addresses: [{ subnetRef: 'net' }] });
  const [chosen] = (await ports.get(world.api, id)).fixed_ips;
  const ip = chosen.ip_address.replace(/\d+$/, '251');
  await put(world, 'Port', {
    networkRef: 'net',
    addresses: [{ subnetRef: 'net' }, { subnetRef: 'net', ip }],
  });
  const addresses = (await ports.get(world.api, id)).fixed_ips.map(({ ip_address }) => ip_address);
  expect(new Set(addresses)).toEqual(new Set([chosen.ip_address, ip]));
});

habit('neither a resync nor another edit applies an edit-only field', {}, async (world) => {
  const externalGateways = [{ networkRef: 'name:public' }];
  const router = await put(world, 'Router', { externalGateways }, RESYNCED);
  await routers.update(world.api, router, { external_gateway_info: null });
  await put(world, 'Router', { externalGateways, name: 'renamed' }, RESYNCED);
  expect(await routers.get(world.api, router.id)).toMatchObject({
    name: 'renamed',
    external_gateway_info: null,
  });
  expect(await said(world, 'Router')).toBe(
    'OpenStack resource differs from the spec in external_gateway_info',
  );
});
