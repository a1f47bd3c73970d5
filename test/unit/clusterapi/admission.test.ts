import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { admit, admittedKinds, warningsAbout } from '../../../src/clusterapi/admission/index.ts';
import { objectsOf } from './generated-objects.ts';

const identityRef = { type: 'Secret', name: 'cloud', cloudName: 'openstack' };
const machine = { image: { filter: { name: 'ubuntu' } }, flavor: { id: '1' }, ports: [{}] };
const server = { ...machine, flavor: 'small', identityRef, sshKeyName: '' };
const paired = { ports: [{ allowedAddressPairs: [{ ipAddress: '10.0.0.9' }] }] };
const byName = (name) => ({ filter: { name } });

const fields = (refusals) => refusals.map((refusal) => refusal.split(': ')[0]);

function create(kind, spec) {
  return fields(admit({ operation: 'CREATE', object: { kind, metadata: {}, spec }, dryRun: false }));
}

function update(kind, before, after, { status, annotations, dryRun = false } = {}) {
  const oldObject = { kind, metadata: {}, spec: before, status };
  return fields(
    admit({
      operation: 'UPDATE',
      object: { kind, metadata: { annotations }, spec: after },
      oldObject,
      dryRun,
    }),
  );
}

describe.each([
  ['OpenStackMachine', machine],
  ['OpenStackServer', server],
])('%s', (kind, base) => {
  const device = (name, type = 'Volume') => ({
    additionalBlockDevices: [{ name, sizeGiB: 1, storage: { type } }],
  });
  const securityGroups = [byName('web')];

  test.each([
    [device('root'), []],
    [{ ...device('root'), rootVolume: { sizeGiB: 1 } }, ['spec.additionalBlockDevices[0].name']],
    [device(''), ['spec.additionalBlockDevices[0].name']],
    [device('etcd', 'volume'), ['spec.additionalBlockDevices[0].storage.type']],
    [{ ports: [{ securityGroups }, { enablePortSecurity: false, securityGroups: [] }] }, []],
    [{ ports: [{}, { enablePortSecurity: false, securityGroups }] }, ['spec.ports[1].securityGroups']],
    [
      { ports: [{ allowedAddressPairs: [{ ipAddress: '' }] }] },
      ['spec.ports[0].allowedAddressPairs[0].ipAddress'],
    ],
    [
      {
        serverMetadata: [
          { key: 'a', value: '' },
          { key: '', value: 'b' },
        ],
      },
      ['spec.serverMetadata[1].key'],
    ],
    [{ image: { imageRef: { name: '' } } }, ['spec.image.imageRef.name']],
    [kind === 'OpenStackServer' ? { flavorID: '' } : { flavor: byName('') }, ['spec.flavor']],
  ])('creating with %j refuses %j', (more, refused) => {
    expect(create(kind, { ...base, ...more })).toEqual(refused);
  });

  test.each([
    [{ identityRef: { ...identityRef, name: 'rotated' }, ...paired }, []],
    [{ trunk: false, configDrive: false, tags: [], sshKeyName: '' }, []],
    [{ trunk: true, image: byName('debian') }, ['spec.image.filter.name', 'spec.trunk']],
    [{ ports: [{ trunk: false }] }, ['spec.ports[0].trunk']],
    [{ ports: [{}, {}] }, ['spec.ports']],
  ])('changing %j refuses %j', (change, refused) => {
    expect(update(kind, base, { ...base, ...change })).toEqual(refused);
  });

  test('one stored without a required field can still be written', () => {
    const stored = { additionalBlockDevices: [{ name: 'etcd', sizeGiB: 1 }] };
    expect(update(kind, stored, { ...stored, identityRef })).toEqual([]);
  });

  test('the spec cannot be taken away and given anew', () => {
    expect(update(kind, base, undefined)).toEqual(['spec']);
  });
});

test("a server's port security has two spellings, which must agree", () => {
  const withPort = (port) => ({ ...server, ports: [port] });
  const [older, newer] = [{ disablePortSecurity: true }, { enablePortSecurity: false }];
  expect(create('OpenStackServer', withPort({ ...older, ...newer }))).toEqual([]);
  expect(create('OpenStackServer', withPort({ ...older, enablePortSecurity: true }))).toEqual([
    'spec.ports[0].disablePortSecurity',
  ]);
  expect(create('OpenStackServer', withPort({ ...older, securityGroups: [byName('web')] }))).toHaveLength(1);
  expect(update('OpenStackServer', withPort(older), withPort(newer))).toEqual([]);
  expect(update('OpenStackServer', withPort(older), withPort({}))).toHaveLength(1);
});

test('a machine takes a provider ID, and its template does not', () => {
  const spec = { ...machine, providerID: 'openstack:///1' };
  expect(update('OpenStackMachine', machine, spec)).toEqual([]);
  expect(create('OpenStackMachineTemplate', { template: { spec } })).toEqual([
    'spec.template.spec.providerID',
  ]);
});

describe.each([
  ['OpenStackMachineTemplate', machine, { spec: { ...machine, ...paired } }],
  ['OpenStackClusterTemplate', { identityRef }, { spec: { identityRef }, metadata: { labels: { a: 'b' } } }],
])('%s', (kind, spec, allowed) => {
  const annotations = { 'topology.cluster.x-k8s.io/dry-run': '' };
  const retag = (request) =>
    update(kind, { template: { spec } }, { template: { spec: { ...spec, tags: ['a'] } } }, request);

  test('changes only in a dry run that a ClusterClass asks for', () => {
    expect(retag({ annotations, dryRun: true })).toEqual([]);
    expect(retag({ annotations })).toEqual(['spec.template.spec.tags']);
    expect(retag({ dryRun: true })).toEqual(['spec.template.spec.tags']);
  });

  test('has one exception', () => {
    expect(update(kind, { template: { spec } }, { template: allowed })).toEqual([]);
  });
});

test('a manifest can be applied again to what CAPO stored of it, without its zeros', () => {
  const monitored = (monitor) => ({
    template: { spec: { apiServer: { managedLoadBalancer: { monitor } } } },
  });
  expect(update('OpenStackClusterTemplate', monitored({}), monitored({ delay: 0 }))).toEqual([]);
  const withItem = (item) => ({ ...machine, serverMetadata: [item] });
  expect(update('OpenStackMachine', withItem({}), withItem({ key: '', value: '' }))).toEqual([]);
});

describe('OpenStackCluster', () => {
  const status = {
    network: {
      id: 'net',
      subnets: [
        { id: 'sub', name: 'nodes' },
        { id: 'sub6', name: 'nodes6' },
      ],
    },
    apiServerManagedLoadBalancer: { ip: '203.0.113.5' },
  };
  const balanced = (more) => ({ apiServer: { managedLoadBalancer: { enabled: true, ...more } } });
  const fixed = (more) => ({ apiServer: { enableFloatingIP: false, ...more } });
  const subnet = (more) => ({ managedSubnets: [{ cidr: '10.0.0.0/24', ...more }] });
  const groups = (...rules) => ({ managedSecurityGroups: { workerNodesSecurityGroupRules: rules } });
  const endpoint = (host, port = 6443) => ({ controlPlaneEndpoint: { host, port } });
  const twoRemotes = groups({ name: 'a', remoteGroupID: 'id', remoteManagedGroups: ['worker'] });
  const bastion = { enabled: true, spec: machine };

  test.each([
    [{}, { identityRef, primarySubnet: byName('b'), controlPlaneAvailabilityZones: ['a'] }],
    [{}, { controlPlaneOmitAvailabilityZone: true, apiServer: {} }],
    [{}, endpoint('a')],
    [endpoint('', 0), endpoint('a')],
    [fixed({}), fixed({ fixedIP: '10.0.0.5', port: 443 })],
    [{ bastion }, { bastion: { ...bastion, spec: { ...machine, flavor: { id: '2' } } } }],
    [{ bastion: { enabled: false } }, {}],
    [{}, groups({ name: 'a', remoteIPPrefix: '10.0.0.0/8' })],
    [twoRemotes, { ...twoRemotes, ...endpoint('a') }],
    [subnet({}), subnet({ dnsNameservers: ['10.0.0.2'] })],
    [balanced({}), balanced({ allowedCIDRs: ['10.0.0.0/8'], monitor: { delay: 5 } })],
    [{}, { apiServer: { floatingIP: '203.0.113.5' } }],
    [{ network: byName('n') }, { network: { id: 'net' } }],
    [{ subnets: [byName('nodes'), byName('nodes6')] }, { subnets: [{ id: 'sub' }, byName('nodes6')] }],
  ])('%j may become %j', (before, after) => {
    expect(update('OpenStackCluster', before, after, { status })).toEqual([]);
  });

  test.each([
    ['spec.controlPlaneEndpoint.host', endpoint('a'), endpoint('b')],
    ['spec.controlPlaneEndpoint.port', {}, endpoint('a', 70_000)],
    ['spec.apiServer.fixedIP', fixed({ fixedIP: '10.0.0.5' }), fixed({ fixedIP: '10.0.0.6' })],
    ['spec.apiServer.fixedIP', {}, { apiServer: { fixedIP: '10.0.0.5' } }],
    ['spec.apiServer.port', fixed({ port: 443 }), fixed({ port: 6443 })],
    ['spec.apiServer.floatingIP', {}, { apiServer: { floatingIP: '203.0.113.6' } }],
    ['spec.apiServer.managedLoadBalancer.enabled', {}, balanced({})],
    ['spec.bastion', { bastion }, {}],
    [
      'spec.bastion.spec.serverGroup.policy',
      {},
      { bastion: { ...bastion, spec: { ...machine, serverGroup: { policy: 'affinity' } } } },
    ],
    ['spec.bastion.spec.flavor', {}, { bastion: { ...bastion, spec: { ...machine, flavor: { id: '' } } } }],
    ['spec.managedSecurityGroups', groups(), {}],
    ['spec.managedSecurityGroups.workerNodesSecurityGroupRules[0]', groups(), twoRemotes],
    ['spec.managedSubnets', subnet({}), {}],
    ['spec.managedSubnets[0].cidr', subnet({}), subnet({ cidr: '10.1.0.0/24' })],
    ['spec.network.id', { network: { id: 'net' } }, { network: { id: 'another' } }],
    ['spec.network.id', {}, { network: { id: 'net' } }],
    ['spec.subnets[0].id', { subnets: [byName('nodes')] }, { subnets: [{ id: 'sub6' }] }],
    ['spec.subnets[0].id', { subnets: [{ id: 'sub' }] }, { subnets: [{ id: 'sub6' }] }],
    ['spec.subnets', { subnets: [byName('nodes'), byName('nodes6')] }, { subnets: [{ id: 'sub' }] }],
    ['spec.enableExternalNetwork', {}, { enableExternalNetwork: false }],
  ])('%s is refused when %j becomes %j', (field, before, after) => {
    expect(update('OpenStackCluster', before, after, { status })).toContain(field);
  });

  test('a new one is searched for faults', () => {
    expect(create('OpenStackCluster', { ...twoRemotes, ...subnet({ cidr: '' }) })).toEqual([
      'spec.managedSecurityGroups.workerNodesSecurityGroupRules[0]',
      'spec.managedSubnets[0].cidr',
    ]);
  });
});

describe('a value that a child would refuse', () => {
  const balanced = (more) => ({ apiServer: { managedLoadBalancer: { enabled: true, ...more } } });
  const subnet = (more) => ({ managedSubnets: [{ cidr: '10.0.0.0/24', ...more }] });
  const pool = (start, end) => subnet({ allocationPools: [{ start, end }] });
  const rule = (protocol, portRangeMin, portRangeMax, more) => ({
    managedSecurityGroups: {
      workerNodesSecurityGroupRules: [{ name: 'r', protocol, portRangeMin, portRangeMax, ...more }],
    },
  });
  const port = (options) => ({ bastion: { enabled: true, spec: { ...machine, ports: [options] } } });

  test.each([
    ['allowedCIDRs[0]', balanced({ allowedCIDRs: ['10.1.0.0/33'] })],
    ['allowedCIDRs[0]', balanced({ allowedCIDRs: ['10.1.0/24'] })],
    ['allowedCIDRs[0]', balanced({ allowedCIDRs: ['10.1.0.0/24, 10.2.0.0/24'] })],
    ['additionalPorts[0]', balanced({ additionalPorts: [0] })],
    ['fixedIP', { apiServer: { ...balanced().apiServer, fixedIP: '10.0.0.256' } }],
    ['floatingIP', { apiServer: { floatingIP: '203.0.113.5/32' } }],
    ['cidr', subnet({ cidr: '10.0.0.0' })],
    ['dnsNameservers[0]', subnet({ dnsNameservers: ['8.8.8.8,1.1.1.1'] })],
    ['dnsNameservers', subnet({ dnsNameservers: ['192.0.2.1', '192.0.2.1'] })],
    ['start', pool('10.0.1.5', '10.0.0.9')],
    ['end', pool('10.0.0.10', '10.0.0.9')],
    ['mtu', { managedNetwork: { mtu: 15_000 } }],
    ['filter.cidr', { subnets: [{ filter: { cidr: '10.0.0.0/' } }] }],
    ['tags[0]', { tags: ['example.com/team'] }],
    ['portRangeMax', rule('tcp', 443, 80)],
    ['portRangeMax', rule('6', 80, 70_000)],
    ['portRangeMin', rule('icmp', 256)],
    ['protocol', rule('tpc')],
    ['protocol', rule('constructor')],
    ['protocol', rule(undefined, 80, 80)],
    ['remoteIPPrefix', rule('tcp', 80, 80, { remoteIPPrefix: '0.0.0.0/O' })],
    ['etherType', rule('tcp', 80, 80, { remoteIPPrefix: '::/0', etherType: 'IPv4' })],
    ['macAddress', port({ macAddress: 'fa:16:3e:00:00' })],
    ['fixedIPs[0].ipAddress', port({ fixedIPs: [{ ipAddress: '10.0.0.0/24' }] })],
    ['allowedAddressPairs[0].ipAddress', port({ allowedAddressPairs: [{ ipAddress: '10.0.0.0/40' }] })],
    ['nameSuffix', port({ nameSuffix: 'a,b' })],
  ])('%s is refused in %j', (field, spec) => {
    expect(create('OpenStackCluster', spec).map((path) => path.slice(-field.length))).toEqual([field]);
  });

  test.each([
    balanced({ allowedCIDRs: ['192.0.2.1', '10.1.2.3/8', '2001:db8::/32'] }),
    { apiServer: { fixedIP: 'api.example', floatingIP: '' }, managedNetwork: { mtu: 0 } },
    pool('10.0.0.9', '10.0.0.10'),
    rule('TCP', 0, 1023),
    rule('tcp', 80, 0),
    rule('ICMP', 8, 0),
    rule('4', 0, 0),
    port({ macAddress: 'FA-16-3E-00-00-01', tags: ['a/b'], allowedAddressPairs: [{ ipAddress: '::/0' }] }),
  ])('%j is not one', (spec) => expect(create('OpenStackCluster', spec)).toEqual([]));

  test("is refused among a pool's addresses", () => {
    expect(create('OpenStackFloatingIPPool', { preAllocatedFloatingIPs: ['203.0.113'], maxIPs: -1 })).toEqual(
      ['spec.preAllocatedFloatingIPs[0]'],
    );
  });

  test('may stay where it is stored, with a warning, but may not become another', () => {
    const allowing = (...allowedCIDRs) => balanced({ allowedCIDRs });
    const edited = allowing('192.0.2.0/24', '10.1.0.0/33');
    expect(update('OpenStackCluster', allowing('10.1.0.0/33'), edited)).toEqual([]);
    expect(warningsAbout({ kind: 'OpenStackCluster', spec: edited })).toEqual([
      expect.stringContaining('"10.1.0.0/33" is not'),
    ]);
    expect(update('OpenStackCluster', allowing('10.1.0.0/33'), allowing('10.1.0.0/34'))).toHaveLength(1);
  });

  test('gets a template a warning, since a ClusterClass may patch it', () => {
    const spec = { template: { spec: subnet({ cidr: 'patched' }) } };
    expect(create('OpenStackClusterTemplate', spec)).toEqual([]);
    expect(fields(warningsAbout({ kind: 'OpenStackClusterTemplate', spec }))).toEqual([
      'spec.template.spec.managedSubnets[0].cidr',
    ]);
  });
});

test.each(admittedKinds)('any stored $kind can lose its finalizer', ({ kind, version }) => {
  const property = fc.property(objectsOf(kind, version), (oldObject) => {
    const object = { ...structuredClone(oldObject), metadata: { name: 'x', finalizers: [] } };
    expect(admit({ operation: 'UPDATE', object, oldObject, dryRun: false })).toEqual([]);
  });
  fc.assert(property, { seed: 7, numRuns: 30 });
});
