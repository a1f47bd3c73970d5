import { expect, test } from 'vitest';
import { stopped } from './harness.ts';

test('a port gets its device after the boot call, and turns ACTIVE later still', async () => {
  const { call, create, subnet, boot, pass } = await stopped();
  const { id } = await create('port', { network_id: (await subnet()).network_id });
  const port = async () => (await call('GET', `/network/v2.0/ports/${id}`)).port;
  const { server, read } = await boot({ networks: [{ port: id }] });
  expect(await port()).toMatchObject({ device_id: '', status: 'DOWN' });
  pass(20);
  expect(await port()).toMatchObject({ device_id: server.id, status: 'DOWN' });
  pass(10);
  expect([(await port()).status, (await read()).status]).toEqual(['ACTIVE', 'BUILD']);
});

test("a server's addresses lag behind Neutron, and do not count as a change", async () => {
  const { call, create, subnet, boot, pass } = await stopped();
  const { id } = await create('port', { network_id: (await subnet()).network_id });
  const { read } = await boot({ networks: [{ port: id }] });
  pass(5000);
  const { updated } = await read();
  await call('PUT', `/network/v2.0/ports/${id}`, { port: { fixed_ips: [{ ip_address: '10.0.0.77' }] } });
  expect((await read()).addresses.inside[0].addr).toBe('10.0.0.2');
  pass(1000);
  expect(await read()).toMatchObject({ updated, addresses: { inside: [{ addr: '10.0.0.77' }] } });
});

test('of two servers that race for a port, the second fails', async () => {
  const { create, subnet, boot, pass } = await stopped();
  const networks = [{ port: (await create('port', { network_id: (await subnet()).network_id })).id }];
  const [first, second] = [await boot({ networks }), await boot({ networks })];
  pass(1000);
  expect((await first.read()).status).toBe('ACTIVE');
  expect(await second.read()).toMatchObject({
    status: 'ERROR',
    fault: { message: expect.stringContaining('still in use') },
  });
});

test('a volume passes through each state of an attach and a detach', async () => {
  const { call, boot, pass } = await stopped();
  const { path } = await boot();
  const { id } = (await call('POST', '/volume/v3/volumes', { volume: { size: 1 } })).volume;
  pass(1000);
  async function nextThreeStates() {
    const states = [];
    for (let step = 0; step < 3; step++, pass(20)) {
      const { status, attachments } = (await call('GET', `/volume/v3/volumes/${id}`)).volume;
      states.push(`${status} ${attachments.length}`);
    }
    return states;
  }
  await call('POST', `${path}/os-volume_attachments`, { volumeAttachment: { volumeId: id } });
  expect(await nextThreeStates()).toEqual(['reserved 0', 'attaching 0', 'in-use 1']);
  await call('DELETE', `${path}/os-volume_attachments/${id}`);
  expect(await nextThreeStates()).toEqual(['detaching 1', 'detaching 1', 'available 0']);
});

test.each([0, 10, 25, 45, 60])(
  'a server deleted %i ms into its build leaves nothing behind',
  async (delay) => {
    const { cloud, call, subnet, boot, pass } = await stopped();
    const networks = [{ uuid: (await subnet()).network_id }];
    const disk = {
      source_type: 'blank',
      destination_type: 'volume',
      volume_size: 1,
      delete_on_termination: true,
    };
    const { path } = await boot({ networks, block_device_mapping_v2: [disk] });
    pass(delay);
    await call('DELETE', path);
    pass(1000);
    expect(Object.keys(cloud.inventory())).toEqual(['networks', 'subnets']);
  },
);

test('a token lasts an hour', async () => {
  const { call, pass } = await stopped();
  pass(3_599_000);
  expect((await call('GET', '/network/v2.0/ports')).status).toBe(200);
  pass(1000);
  expect((await call('GET', '/network/v2.0/ports')).status).toBe(401);
});

test('20,000 ports have addresses of their own, and a freed address is used again', async () => {
  const { call, create, subnet } = await stopped();
  const { network_id } = await subnet('10.0.0.0/16');
  const { ports } = await call('POST', '/network/v2.0/ports?fields=fixed_ips', {
    ports: Array.from({ length: 20_000 }, () => ({ network_id })),
  });
  expect(new Set(ports.map((port) => port.fixed_ips[0].ip_address)).size).toBe(20_000);

  const tiny = { network_id: (await subnet('10.1.0.0/30')).network_id };
  await call('DELETE', `/network/v2.0/ports/${(await create('port', tiny)).id}`);
  expect((await create('port', tiny)).fixed_ips[0].ip_address).toBe('10.1.0.2');
});

test('changes-since has every build request, then loses a scheduled server until its host takes it up', async () => {
  const { call, boot, pass } = await stopped();
  await boot();
  const queries = [
    'changes-since=2000-01-01T00:00:00Z',
    'changes-since=2999-01-01T00:00:00Z',
    'status=BUILD',
  ];
  const listedAfter = (ms) => {
    pass(ms);
    return Promise.all(
      queries.map(async (query) => (await call('GET', `/compute/v2.1/servers?${query}`)).servers.length),
    );
  };
  expect(await listedAfter(0)).toEqual([1, 1, 1]);
  expect(await listedAfter(15)).toEqual([0, 0, 1]);
  expect(await listedAfter(10)).toEqual([1, 0, 1]);
});
