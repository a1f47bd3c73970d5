import { describe, expect, test } from 'vitest';
import * as kinds from '../../../src/clusterapi/child-kinds.ts';
import { backendAddress, ingressOf } from '../../../src/clusterapi/machine/ingress.ts';
import { firstServerSpec, laterServerSpec, providerIdOf } from '../../../src/clusterapi/machine/plan.ts';
import { childrenIn, dueChildren, planServer } from '../../../src/clusterapi/server/plan.ts';
import { resolvedPort } from '../../../src/clusterapi/server/resolve.ts';

const identityRef = { type: 'Secret', name: 'cloud', cloudName: 'openstack' };
const cluster = {
  spec: {
    identityRef,
    tags: ['fleet', 'both'],
    managedSecurityGroups: {},
    subnets: [{ id: 's1' }, { id: 's2' }],
  },
  status: {
    network: { id: 'net' },
    workerSecurityGroup: { id: 'workers' },
    controlPlaneSecurityGroup: { id: 'cp' },
  },
};
const owner = { metadata: {}, spec: { failureDomain: 'az1', bootstrap: { dataSecretName: 'data' } } };
const basics = { flavor: { id: 'f' }, image: { id: 'i' } };
const specOf = (more, around = cluster) => firstServerSpec({ spec: { ...basics, ...more } }, owner, around);

describe("a machine's server spec", () => {
  test("takes the cluster's network, subnets, group, tags and credentials", () => {
    expect(specOf({ tags: ['both', 'own'] })).toEqual({
      identityRef,
      flavorID: 'f',
      image: { id: 'i' },
      sshKeyName: '',
      availabilityZone: 'az1',
      userDataRef: { name: 'data' },
      tags: ['both', 'own', 'fleet'],
      ports: [
        {
          network: { id: 'net' },
          fixedIPs: [{ subnet: { id: 's1' } }, { subnet: { id: 's2' } }],
          securityGroups: [{ id: 'workers' }],
        },
      ],
    });
  });

  test("prefers the primary subnet, and a port's own addresses to that", () => {
    const ports = [
      {},
      { fixedIPs: [{ ipAddress: '10.0.0.5' }] },
      { fixedIPs: [{ subnet: { id: 'other' } }] },
    ];
    const around = { ...cluster, spec: { identityRef, primarySubnet: { id: 's2' } } };
    expect(specOf({ ports }, around).ports).toEqual([
      { network: { id: 'net' }, fixedIPs: [{ subnet: { id: 's2' } }] },
      { network: { id: 'net' }, ...ports[1] },
      ports[2],
    ]);
  });

  test("adds the machine's groups to every port that has port security", () => {
    const ports = [{}, { securityGroups: [{ id: 'own' }] }, { enablePortSecurity: false }];
    const groups = specOf({ ports, securityGroups: [{ id: 'all' }] }).ports.map((port) =>
      port.securityGroups?.map(({ id }) => id),
    );
    expect(groups).toEqual([['workers', 'all'], ['own', 'all'], undefined]);
  });

  test('is refused without any network', () => {
    expect(() => specOf({}, { spec: { identityRef } })).toThrow(/no network configured/);
  });

  test('later follows only credentials, address pairs and tags', () => {
    const first = specOf({});
    const allowedAddressPairs = [{ ipAddress: '10.0.0.9' }];
    const changed = { spec: { identityRef: { ...identityRef, name: 'rotated' }, tags: ['new'] } };
    expect(laterServerSpec({ spec: { ports: [{ allowedAddressPairs }] } }, first, changed)).toEqual({
      ...first,
      identityRef: changed.spec.identityRef,
      tags: ['new'],
      ports: [{ ...first.ports[0], allowedAddressPairs }],
    });
  });
});

test("providerID has a region only where the machine's own identity names one", () => {
  expect(providerIdOf({}, 'id')).toBe('openstack:///id');
  expect(providerIdOf({ identityRef: { region: 'north' } }, 'id')).toBe('openstack://north/id');
});

test.each([
  [{}, 'floating IP'],
  [{ apiServer: { managedLoadBalancer: { enabled: false } } }, 'floating IP'],
  [{ apiServer: { managedLoadBalancer: { enabled: true }, enableFloatingIP: false } }, 'members'],
  [{ apiServer: { enableFloatingIP: false } }, undefined],
  [{ enableExternalNetwork: false }, undefined],
])('the control plane of %j is reached by %s', (spec, by) => expect(ingressOf(spec)).toBe(by));

describe("a control-plane machine's address", () => {
  const port = (ip) => ({
    metadata: { name: ip },
    status: { resource: { networkID: 'net', fixedIPs: [{ ip }] } },
  });

  test('is the first on the network, unless another already gets the traffic', () => {
    const ports = [port('10.0.0.1'), port('10.0.0.2')];
    expect(backendAddress(cluster, ports, []).ip).toBe('10.0.0.1');
    expect(backendAddress(cluster, ports, [{ spec: { resource: { address: '10.0.0.2' } } }]).ip).toBe(
      '10.0.0.2',
    );
  });

  test("is in the load balancer's IP version", () => {
    const status = { ...cluster.status, apiServerManagedLoadBalancer: { internalIP: 'fd00::9' } };
    expect(backendAddress({ status }, [port('10.0.0.1'), port('fd00::1')], []).ip).toBe('fd00::1');
  });

  test('is not chosen while a move has left a port without status', () => {
    expect(() => backendAddress(cluster, [{ kind: 'Port', metadata: {} }, port('10.0.0.2')], [])).toThrow(
      "Waiting for the machine's ports",
    );
  });
});

describe("a server's plan", () => {
  function planOf(more, { resolved, ...traits } = {}) {
    const metadata = { name: 'web', labels: { 'cluster.x-k8s.io/cluster-name': 'c' } };
    const object = { kind: 'OpenStackServer', metadata, spec: specOf(more) };
    const ports = object.spec.ports.map((port, n) => resolvedPort(object, port, n, { networkID: 'net' }));
    return planServer(object, { imageID: 'i', flavorID: 'f', ports, ...resolved }, traits);
  }
  const cloudNames = (children) => children.map(({ kind, spec }) => `${kind.kind} ${spec.resource.name}`);
  const nothing = { ports: [], trunks: [], volumes: [] };

  test('has names that never change', () => {
    const plan = planOf({ trunk: true, rootVolume: { sizeGiB: 1 } });
    expect(childrenIn(plan).map(({ name }) => name)).toMatchInlineSnapshot(`
      [
        "web-port-0-a80c7",
        "web-trunk-0-6d792",
        "web-volume-root-479ea",
        "web-server-21e57",
      ]
    `);
  });

  test('passes on every option of a port', () => {
    const options = {
      nameSuffix: 'fast',
      description: 'mine',
      tags: ['port', 'fleet'],
      adminStateUp: false,
      macAddress: 'fa:16:3e:00:00:01',
      allowedAddressPairs: [{ ipAddress: '10.0.0.0/8', macAddress: 'fa:16:3e:00:00:02' }],
      hostID: 'compute-0123.rack-45.north.cloud.example.com',
      vnicType: 'direct',
      profile: { ovsHWOffload: true, trustedVF: true },
      enablePortSecurity: true,
      propagateUplinkStatus: true,
      valueSpecs: [{ name: 'n', key: 'k', value: 'v' }],
    };
    const { resource } = planOf({ ports: [options] }).ports[0].spec;
    expect(kinds.port.definition.spec.parse(resource)).toEqual({
      name: 'web-fast',
      description: 'mine',
      tags: ['fleet', 'both', 'port'],
      networkRef: 'id:net',
      defaultAddresses: true,
      defaultSecurityGroups: true,
      adminStateUp: false,
      macAddress: options.macAddress,
      allowedAddressPairs: [{ ip: '10.0.0.0/8', mac: 'fa:16:3e:00:00:02' }],
      hostID: { id: options.hostID },
      vnicType: 'direct',
      bindingProfile: { capabilities: ['switchdev'], trusted: true },
      portSecurity: 'Enabled',
      propagateUplinkStatus: true,
      valueSpecs: [{ key: 'k', value: 'v' }],
      deleteForeignTrunk: true,
    });
    const modern = planOf({ ports: [{ profile: { trustedVF: true } }] }, { hasTrustedVif: true });
    expect(modern.ports[0].spec.resource).toMatchObject({ trustedVIF: true, bindingProfile: undefined });
  });

  test('tags only the server where Neutron has no tags', () => {
    const tags = childrenIn(planOf({ trunk: true }, { tagless: true })).map(({ spec }) => spec.resource.tags);
    expect(tags).toEqual([undefined, undefined, ['fleet', 'both']]);
  });

  test("gives volumes CAPO's names, and their type and zone", () => {
    const type = '0b1e5f52-3f0c-4b8e-9d55-2c1f6f0a7e11';
    const volume = { type, availabilityZone: { from: 'Name', name: 'cold' } };
    const { volumes } = planOf({
      rootVolume: { sizeGiB: 20, type: 'ssd', availabilityZone: { from: 'Machine' } },
      additionalBlockDevices: [
        { name: 'etcd', sizeGiB: 5, storage: { type: 'Volume', volume } },
        { name: 'tmp', sizeGiB: 1, storage: { type: 'Local' } },
      ],
    });
    expect(volumes.map(({ spec }) => spec.resource)).toEqual([
      {
        name: 'web-root',
        description: 'Root volume for web',
        size: 20,
        imageRef: 'id:i',
        volumeTypeRef: 'name:ssd',
        availabilityZone: 'az1',
      },
      {
        name: 'web-etcd',
        description: 'Additional block device for web',
        size: 5,
        volumeTypeRef: `id:${type}`,
        availabilityZone: 'cold',
      },
    ]);
  });

  test('keeps the key pair and the type of each hint, and never re-creates the server', () => {
    const values = [{ bool: false }, { number: 0 }, { string: '0' }];
    const schedulerHintAdditionalProperties = values.map((value, n) => ({ name: `h${n}`, value }));
    expect(planOf({ sshKeyName: 'ops', schedulerHintAdditionalProperties }).server.spec).toMatchObject({
      managedOptions: { onLoss: 'fail', foreignItems: 'keep' },
      resource: {
        keypairRef: 'id:ops',
        schedulerHints: { typedProperties: { h0: 'false', h1: '0', h2: '"0"' } },
      },
    });
  });

  test('has the ports while the image is unknown', () => {
    const plan = planOf({ rootVolume: { sizeGiB: 1 } }, { resolved: { imageID: undefined } });
    expect(cloudNames(childrenIn(plan))).toEqual(['Port web-0']);
  });

  test("writes everything at once, but holds the boot for trunks and the pool's address", () => {
    const due = (plan, awaitsAddress) => cloudNames(dueChildren(plan, nothing, [], awaitsAddress));
    expect(due(planOf({ rootVolume: { sizeGiB: 1 } }), false)).toEqual([
      'Port web-0',
      'Volume web-root',
      'Server web',
    ]);
    expect(due(planOf({}), true)).toEqual(['Port web-0']);
    expect(due(planOf({ trunk: true, ports: [{}, { trunk: false }] }), false)).toEqual([
      'Port web-0',
      'Port web-1',
      'Trunk web-0',
    ]);
  });

  test('makes nothing for a server that has already booted', () => {
    const plan = planOf({ rootVolume: { sizeGiB: 1 } });
    expect(dueChildren(plan, nothing, [{ ...plan.server, adopt: 'old' }], true)).toEqual([plan.server]);
  });
});
