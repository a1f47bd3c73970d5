import { describe, expect, test } from 'vitest';
import { endpointHost } from '../../../src/clusterapi/cluster/plan/endpoint.ts';
import { roles } from '../../../src/clusterapi/cluster/state.ts';
import { OWNERSHIP } from '../../../src/resources/ownership.ts';
import {
  balanced,
  balancer,
  bastion,
  identityRef,
  look,
  managed,
  network,
  progress,
  settled,
  unseen,
} from './cluster-fixtures.ts';

describe('the network', () => {
  test("has the Cluster's names, and is written all at once", () => {
    const { steps, name } = look(
      { ...managed, tags: ['a'], managedNetwork: { mtu: 1400, enablePortSecurity: false } },
      { found: { gatewayAddresses: [{ subnetId: 'es', ip: '203.0.113.9' }] } },
    );
    const common = { name: 'k8s-clusterapi-cluster-ns-demo', tags: ['a'] };
    expect(steps.network.spec).toEqual({
      cloudCredentialsRef: { secretName: 'cloud', cloudName: 'openstack' },
      resyncPeriod: '600s',
      managedOptions: { foreignItems: 'keep' },
      resource: { ...common, mtu: 1400, portSecurityEnabled: false },
    });
    expect(steps.router.spec.resource).toEqual({
      ...common,
      description: 'Created by cluster-api-provider-openstack cluster ns-demo',
      externalGateways: [{ networkRef: 'id:ext', fixedIPs: [{ subnetRef: 'id:es', ip: '203.0.113.9' }] }],
    });
    expect(steps['router-interface'].spec).toMatchObject({
      routerRef: name(roles.router),
      subnetRef: name(roles.subnet),
    });
  });

  test("keeps its children's names, which are part of their marks", () => {
    expect(Object.values(look(managed).steps).map(({ name }) => name)).toMatchInlineSnapshot(`
      [
        "infra-x7-network-cba25",
        "infra-x7-subnet-ea19f",
        "infra-x7-router-48f01",
        "infra-x7-router-interface-afad0",
        "infra-x7-api-address-3a23c",
      ]
    `);
  });

  test('makes nothing that it borrows, and no router without an external network', () => {
    const fixed = { apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.9' } };
    const rolesOf = (spec, found) => Object.keys(look({ ...spec, ...fixed }, { found }).steps);
    expect(rolesOf({}, { network: { id: 'n' }, router: { id: 'r' } })).toEqual([]);
    expect(rolesOf(managed, { router: { id: 'r' } })).toEqual(['network', 'subnet', 'router-interface']);
    expect(rolesOf(managed, { externalNetwork: undefined })).toEqual(['network', 'subnet']);
  });

  test('does without tags where Neutron has none', () => {
    const { steps } = look({ ...balanced(), tags: ['a'] }, { found: { tagless: true } });
    expect([steps.network.spec.resource.tags, steps.api.spec.resource.tags]).toEqual([undefined, ['a']]);
  });
});

describe('the endpoint', () => {
  const endpoint = { controlPlaneEndpoint: { host: '203.0.113.7', port: 6443 } };
  const named = { apiServer: { floatingIP: '203.0.113.7' } };
  const address = (spec, around) => look({ ...managed, ...spec }, around).steps['api-address']?.spec;
  const fate = (spec) => spec && [spec.resource.floatingIP, spec.managedOptions.onDelete];

  test('deletes only a floating IP that nobody named', () => {
    const own = [[roles.apiAddress, settled('ip', { floatingIP: '203.0.113.7' })]];
    expect(fate(address({}))).toEqual([undefined, 'delete']);
    expect(fate(address(endpoint, { children: own }))).toEqual(['203.0.113.7', 'delete']);
    expect(fate(address({ ...endpoint, ...named }, { children: own }))).toEqual(['203.0.113.7', 'detach']);
    expect(fate(address(named, { found: { apiAddress: { address: '203.0.113.7' } } }))).toEqual([
      '203.0.113.7',
      'detach',
    ]);
    expect(
      address(named, { found: { apiAddress: { address: '203.0.113.7', id: 'theirs' } } }),
    ).toBeUndefined();
  });

  test("tells its own floating IP from a user's endpoint, even when the child is lost", () => {
    expect(address(endpoint)).toBeUndefined();
    const annotations = { 'moorage.dev/allocated-host': '203.0.113.7' };
    expect(fate(address(endpoint, { annotations }))).toEqual(['203.0.113.7', 'delete']);
  });

  test('is the virtual IP where there is no floating IP', () => {
    const spec = { ...managed, apiServer: { ...balanced().apiServer, enableFloatingIP: false } };
    expect(endpointHost(look(spec).inputs)).toBeUndefined();
    expect(endpointHost(look(spec, { children: [balancer('amphora')] }).inputs)).toBe('10.6.0.5');
  });

  test('lets the cluster itself through allowedCIDRs, and says what has no effect', () => {
    const spec = balanced({ allowedCIDRs: ['192.0.2.1', '192.0.2.1/32', '2001:db8::/32', '10.0.0.0/33'] });
    const ready = [roles.apiAddress, roles.apiAssociation, roles.listener(6443), roles.pool(6443)];
    const rest = [...network, ...ready.map((role) => [role, settled('x', { floatingIP: '203.0.113.7' })])];
    rest[5][1].spec = { floatingIPRef: look(spec).name(roles.apiAddress), portRef: 'id:vip' };

    const amphora = look(spec, { children: [...rest, balancer('amphora')] });
    expect(amphora.steps['api-listener-6443'].spec.resource.allowedCIDRs).toEqual([
      '10.6.0.0/24',
      '192.0.2.1/32',
      '203.0.113.2/32',
    ]);
    expect(amphora.conditions.APIEndpointReady.message).toContain('2001:db8::/32, 10.0.0.0/33');
    const ovn = look(spec, { children: [...rest, balancer('ovn')] });
    expect(ovn.steps['api-listener-6443'].spec.resource.allowedCIDRs).toBeUndefined();
    expect(ovn.steps['api-pool-6443'].spec.resource.algorithm).toBe('SOURCE_IP_PORT');
    expect(ovn.conditions.APIEndpointReady.message).toContain('OVN');
  });

  test("shuts no node out while the router's address is unknown", () => {
    const children = [unseen(roles.router), balancer('amphora')];
    const listener = (more) => look(balanced(more), { children }).steps['api-listener-6443'].spec;
    expect(listener({ allowedCIDRs: ['192.0.2.0/24'] })).toBeUndefined();
    expect(listener({})).toMatchObject({ resource: { port: 6443 } });
  });

  test('leaves the load balancer where it is when the primary subnet changes', () => {
    const spec = { ...balanced(), primarySubnet: { id: 'new' } };
    const found = { primarySubnetId: 'new' };
    const child = { spec: { resource: { vipSubnetRef: 'id:old' } } };
    const object = `LoadBalancer/ns/${look(spec).name(roles.loadBalancer)}`;
    const record = JSON.stringify({ format: 1, object, revision: 1, mark: 'm', id: 'lb' });
    const made = { ...child, metadata: { annotations: { [OWNERSHIP]: record } } };
    const planned = (fields) => look(spec, { found, children: [[roles.loadBalancer, fields]] }).steps.api;
    expect(planned(made)).toMatchObject({ replaces: false, spec: { resource: { vipSubnetRef: 'id:old' } } });
    expect(planned(child)).toMatchObject({ replaces: true, spec: { resource: { vipSubnetRef: 'id:new' } } });
  });
});

describe('the bastion', () => {
  const spec = { ...managed, bastion, tags: ['a'] };
  const first = look(spec, { children: network }).steps.bastion;
  const running = [roles.bastion, { spec: first.spec, metadata: { annotations: first.annotations } }];
  const again = (changed, children = [running]) =>
    look({ ...spec, ...changed }, { children: [...network, ...children] }).steps;

  test("is an OpenStackServer with the Cluster's name, on its network", () => {
    expect(first).toMatchObject({
      name: 'demo-bastion',
      spec: { tags: ['a'], ports: [{ network: { id: 'net' } }] },
    });
  });

  test('is replaced for a new spec, and not for new credentials or for how CAPO spelled it', () => {
    const moved = again({ bastion: { ...bastion, availabilityZone: 'b' } });
    expect([
      moved.bastion.replaces,
      moved['bastion-association'].replaces,
      moved['bastion-address'].replaces,
    ]).toEqual([true, true, undefined]);
    const rotated = { ...identityRef, name: 'other' };
    expect(again({ identityRef: rotated }).bastion).toMatchObject({
      replaces: false,
      spec: { identityRef: rotated },
    });
    const theirs = { ...first.spec, configDrive: false, ports: [{}] };
    expect(again({}, [[roles.bastion, { spec: theirs }]]).bastion).toMatchObject({
      replaces: false,
      spec: theirs,
    });
  });

  test('is replaced when somebody deletes it', () => {
    const metadata = { annotations: first.annotations, deletionTimestamp: '2026-01-01T00:00:00Z' };
    expect(again({}, [[roles.bastion, { spec: first.spec, metadata }]]).bastion.replaces).toBe(true);
  });

  test('keeps an address that may be the one that is asked for', () => {
    const steps = again({ bastion: { ...bastion, floatingIP: '203.0.113.8' } }, [
      running,
      unseen(roles.bastionAddress),
    ]);
    expect(steps['bastion-address'].replaces).toBe(false);
  });

  test('gives up its address for another, but not for the same', () => {
    const children = [running, [roles.bastionAddress, settled('ip', { floatingIP: '203.0.113.8' })]];
    const withAddress = (floatingIP) =>
      again({ bastion: { ...bastion, floatingIP } }, children)['bastion-address'];
    expect(withAddress('203.0.113.9').replaces).toBe(true);
    expect(withAddress('203.0.113.8').spec.managedOptions.onDelete).toBe('detach');
  });
});

describe('the status', () => {
  const fixed = { ...managed, apiServer: { enableFloatingIP: false, fixedIP: '10.6.0.9' } };

  test('lets nothing go while a move has left every status empty', () => {
    const spec = {
      ...balanced(),
      managedSecurityGroups: {},
      bastion: { ...bastion, floatingIP: '203.0.113.8' },
    };
    const { steps } = look(spec);
    const places = [
      roles.bastion,
      roles.bastionAddress,
      roles.bastionAssociation,
      roles.apiAssociation,
      roles.pool(6443),
    ];
    const moved = look(spec, { children: places.map((role) => [role, {}]) }).steps;
    expect(Object.keys(moved)).toEqual(Object.keys(steps));
    expect(Object.values(moved).filter(({ replaces }) => replaces)).toEqual([]);
  });

  test('keeps what it knew until a child knows better', () => {
    const status = { network: { id: 'n0', name: 'n', subnets: [{ id: 's0' }] }, router: { id: 'r0' } };
    expect(look(managed, { status, children: [[roles.network, {}]] }).inputs.status).toMatchObject(status);
    expect(look(managed, { status, children: network }).inputs.status.network.id).toBe('net');
  });

  test('sorts the failure domains, and says which the control plane may use', () => {
    const usable = (spec) =>
      look(spec, { found: { zones: ['b', 'a'] } })
        .inputs.status.failureDomains.map(Object.values)
        .join(' ');
    expect(usable({})).toBe('a,true b,true');
    expect(usable({ controlPlaneOmitAvailabilityZone: true })).toBe('a,false b,false');
    expect(usable({ controlPlaneOmitAvailabilityZone: true, controlPlaneAvailabilityZones: ['b'] })).toBe(
      'a,false b,true',
    );
  });

  test("tells of a child's failure in the cloud's words, never as terminal", () => {
    const failed = [
      roles.subnet,
      { status: { conditions: progress('InvalidConfiguration', 'Invalid CIDR') } },
    ];
    const { conditions, ready } = look(fixed, { children: [network[0], failed] });
    expect(ready).toBe(false);
    expect(conditions.NetworkReady).toMatchObject({ status: false, reason: 'SubnetCreateFailed' });
    expect(conditions.Ready).toMatchObject({ status: false, reason: 'OpenStackError' });
    expect(conditions.Ready.message).toMatch(/^Subnet\/.*: Invalid CIDR$/);
  });

  test('is ready without its bastion, and stays so while a change is applied', () => {
    const { conditions } = look({ ...fixed, bastion }, { children: network });
    expect([conditions.Ready.status, conditions.BastionReady.status]).toEqual([true, false]);
    const status = { conditions: [{ type: 'Ready', status: 'True', observedGeneration: 7 }] };
    expect(look(fixed, { status, children: network.slice(1) }).conditions.Ready).toMatchObject({
      status: true,
      generation: 7,
      message: expect.stringContaining('Network'),
    });
  });
});
