import { describe, expect } from 'vitest';
import { ids, nowhere } from './client.ts';
import { expectRefusals, reaches, test, vanishes } from './cloud.ts';

const active = { provisioning_status: 'ACTIVE' };
const balancers = 'loadbalancer/loadbalancers';

describe.concurrent('Octavia', () => {
  test('a load balancer that cannot work is refused at once', async ({ member, subnet }) => {
    const cases = [
      [{ vip_subnet_id: undefined }, /^400.*VIP must contain one of/],
      [{ vip_subnet_id: nowhere }, /^400.*Subnet .* not found/],
      [{ colour: 'red' }, /^400.*Unknown attribute/],
      [{ provider: 'ovn' }, /^400.*not enabled/],
      [{ flavor_id: nowhere }, /^400.*Invalid flavor_id/],
      [{ availability_zone: 'moon' }, /^400.*Invalid availability zone/],
    ];
    await expectRefusals(
      (attributes) =>
        member.refusal('POST', balancers, {
          loadbalancer: { vip_subnet_id: subnet.id, ...attributes },
        }),
      cases,
    );
    expect(await member.refusal('GET', `${balancers}?colour=red`)).toMatch(/^400/);
  });

  test("what keeps a VIP from its port is the provider's 500", async ({
    member,
    admin,
    subnet,
    port,
    defer,
  }) => {
    const create = (attributes?) =>
      member.refusal('POST', balancers, { loadbalancer: { vip_subnet_id: subnet.id, ...attributes } });
    const { fixed_ips } = await port();
    expect(await create({ vip_address: fixed_ips[0].ip_address })).toMatch(
      /^500.*Provider 'amphora' reports error: ConflictException: 409"/,
    );
    const quotas = `network/quotas/${member.projectId}`;
    await admin.ok('PUT', quotas, { quota: { port: 1, force: true } });
    defer(() => admin.ok('DELETE', quotas));
    expect(await create()).toMatch(/^500.*reports error: ConflictException: 409"/);
    await member.ok('PUT', `network/networks/${subnet.network_id}`, {
      network: { port_security_enabled: false },
    });
    expect(await create()).toMatch(/^500.*reports error: Port security must be enabled on the VIP network/);
  });

  test('a load balancer takes one change at a time, and holds its network', async ({
    member,
    make,
    subnet,
  }) => {
    const { id, vip_port_id, provisioning_status } = await make(balancers, {
      loadbalancer: { vip_subnet_id: subnet.id, tags: ['a'] },
    });
    const path = `${balancers}/${id}`;
    const listener = { loadbalancer_id: id, protocol: 'TCP', protocol_port: 6443 };
    expect(provisioning_status).toBe('PENDING_CREATE');
    expect(await member.refusal('POST', 'loadbalancer/listeners', { listener })).toMatch(
      /^409.*is immutable/,
    );
    await reaches(member, path, active);
    expect(await member.get(`network/ports/${vip_port_id}`)).toMatchObject({
      status: 'DOWN',
      admin_state_up: false,
      device_owner: 'Octavia',
    });
    expect(await member.get(`network/ports?network_id=${subnet.network_id}`)).toHaveLength(2);

    /** Adds a part, and shows that the same again is a conflict. */
    async function addOnce(target, body, conflict) {
      const part = await member.ok('POST', `loadbalancer/${target}`, body);
      expect(part.provisioning_status).toBe('PENDING_CREATE');
      await reaches(member, path, active);
      expect(await member.refusal('POST', `loadbalancer/${target}`, body)).toMatch(conflict);
      return part.id;
    }
    const listener_id = await addOnce('listeners', { listener }, /^409.*already using protocol TCP/);
    const pool_id = await addOnce(
      'pools',
      { pool: { listener_id, protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' } },
      /^409.*already has a default pool/,
    );
    const members = `pools/${pool_id}/members`;
    await addOnce(
      members,
      { member: { address: '10.0.0.9', protocol_port: 6443 } },
      /^409.*already using ip/,
    );
    const healthmonitor = { pool_id, type: 'TCP', delay: 5, timeout: 3, max_retries: 3 };
    const healthmonitor_id = await addOnce(
      'healthmonitors',
      { healthmonitor },
      /^409.*already has a health monitor/,
    );
    expect(await member.get(`loadbalancer/pools/${pool_id}`)).toMatchObject({
      ...active,
      healthmonitor_id,
      listeners: [{ id: listener_id }],
    });

    await member.ok('PUT', `loadbalancer/${members}`, {
      members: [{ address: '10.0.0.10', protocol_port: 6443 }],
    });
    await reaches(member, path, active);
    expect(await member.get(`loadbalancer/${members}`)).toMatchObject([{ address: '10.0.0.10', weight: 1 }]);
    expect(ids(await member.get(`${balancers}?tags-any=a,b`))).toEqual([id]);
    expect(await member.get(`${balancers}?tags=a,b`)).toEqual([]);
    expect(ids(await member.get(`loadbalancer/listeners?load_balancer_id=${id}`))).toEqual([listener_id]);
    expect(
      (await member.call('GET', `${balancers}?tags=a&limit=1`)).body.loadbalancers_links[0].href,
    ).not.toContain('tags');

    expect(await member.refusal('DELETE', path)).toMatch(/^400.*has children/);
    await member.ok('DELETE', `${path}?cascade=true`);
    await vanishes(member, path);
    expect(await member.get(`network/ports?network_id=${subnet.network_id}`)).toEqual([]);
  });

  test('only an administrator may fail a load balancer over', async ({ member, admin, make, subnet }) => {
    const { id } = await make(balancers, { loadbalancer: { vip_subnet_id: subnet.id } });
    const path = `${balancers}/${id}`;
    await reaches(member, path, active);
    expect(await member.refusal('PUT', `${path}/failover`)).toMatch(/^403/);
    await admin.ok('PUT', `${path}/failover`);
    expect(await admin.refusal('PUT', `${path}/failover`)).toMatch(/^409.*Invalid state PENDING_UPDATE/);
    await reaches(member, path, active);
  });

  test('an amphora that gets no address fails its member, a failover, or a new load balancer', async ({
    member,
    admin,
    make,
    subnet,
  }) => {
    const failed = { provisioning_status: 'ERROR' };
    const { id: network_id } = await make('network/networks', { network: { name: 'tiny' } });
    const upTo = (end) => ({ allocation_pools: [{ start: '10.8.0.2', end }] });
    const tiny = await make('network/subnets', {
      subnet: { network_id, ip_version: 4, cidr: '10.8.0.0/29', enable_dhcp: false, ...upTo('10.8.0.2') },
    });
    const stillborn = await make(balancers, { loadbalancer: { vip_subnet_id: tiny.id } });
    await reaches(member, `${balancers}/${stillborn.id}`, { ...failed, vip_address: '10.8.0.2' });
    expect(await member.refusal('GET', `network/ports/${stillborn.vip_port_id}`)).toMatch(/^404/);

    await make('network/ports', { port: { network_id } });
    const { id, pools, vip_port_id } = await make(balancers, {
      loadbalancer: {
        vip_subnet_id: subnet.id,
        pools: [{ name: 'api', protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' }],
      },
    });
    const [path, members] = [`${balancers}/${id}`, `loadbalancer/pools/${pools[0].id}/members`];
    await reaches(member, path, active);
    await member.ok('POST', members, {
      member: { address: '10.8.0.2', protocol_port: 80, subnet_id: tiny.id },
    });
    await reaches(member, members, [failed]);
    await reaches(member, path, active);

    await admin.ok('PUT', `${path}/failover`);
    await reaches(member, path, failed);
    expect(await member.get(`network/ports/${vip_port_id}`)).toMatchObject({ device_owner: 'Octavia' });
    await member.ok('PUT', `network/subnets/${tiny.id}`, { subnet: upTo('10.8.0.6') });
    await admin.ok('PUT', `${path}/failover`);
    await reaches(member, path, { ...active, vip_port_id });
    expect(await member.get(members)).toMatchObject([active]);
  });

  test('a load balancer can be made whole in one request', async ({ member, make, subnet }) => {
    const second = await make('network/subnets', {
      subnet: { network_id: subnet.network_id, ip_version: 4, cidr: '10.1.0.0/24' },
    });
    const default_pool = {
      name: 'api',
      protocol: 'TCP',
      lb_algorithm: 'ROUND_ROBIN',
      members: [{ address: '10.0.0.9', protocol_port: 80 }],
    };
    const listeners = [{ name: 'api', protocol: 'TCP', protocol_port: 80, default_pool }];
    const additional_vips = [{ subnet_id: second.id, ip_address: '10.1.0.7' }];
    const { id } = await make(balancers, {
      loadbalancer: { vip_subnet_id: subnet.id, additional_vips, listeners },
    });
    await reaches(member, `${balancers}/${id}`, { ...active, additional_vips });
    const { loadbalancer } = await member.get(`${balancers}/${id}/status`);
    expect(loadbalancer.listeners).toMatchObject([
      { ...active, pools: [{ ...active, members: [{ ...active, address: '10.0.0.9' }] }] },
    ]);
  });
});
