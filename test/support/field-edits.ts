// For every field of every resource kind: an edit of it. A kind or a field that is missing here fails the walks.
import { frozenFieldsOf } from '../../src/resources/freezing.ts';
import { resourceKinds } from '../../src/resources/index.ts';
import { along, described, named, networks, ports, projects, two } from './edit-parts.ts';
import { octaviaEdits } from './octavia-edits.ts';
import { storageAndQuotaEdits } from './storage-and-quota-edits.ts';
import { nameAndStorageEdits } from './name-and-storage-edits.ts';

const KEYS = [
  'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDUsWuhuZkMAJRAKyAZpDQgKuYAbTxOJxyYyaP0R6xHo',
  'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl',
];
const content = (path) => ({ diskFormat: 'raw', download: { url: `http://127.0.0.1:1/${path}` } });
const gateway = { externalGateways: [{ networkRef: 'name:public' }] };
const routed = [
  ...ports,
  ['Router', 'a', gateway],
  ['RouterInterface', 'a', { type: 'Subnet', routerRef: 'a', subnetRef: 'a' }],
];
const secrets = (key) => two('Secret', (name) => ({ [key]: `hush!!${name}` }));

const tagged = { ...described, tags: ['other'] };
const neutron = { ...tagged, projectRef: 'b' };
const specs = [{ name: 'key', value: 'value' }];

/** By kind: the objects that it needs, its spec, and for each field another value. Undefined removes the field. */
const TABLE = {
  Network: [
    projects,
    {},
    {
      ...neutron,
      adminStateUp: false,
      dnsDomain: 'example.org.',
      mtu: 1300,
      portSecurityEnabled: false,
      external: true,
      shared: true,
      availabilityZoneHints: ['nova'],
    },
  ],
  Subnet: [
    [...two('Network'), ...two('Router'), ...projects],
    {
      networkRef: 'a',
      ipVersion: 4,
      cidr: '10.1.0.0/24',
      routerRef: 'a',
      allocationPools: [{ start: '10.1.0.10', end: '10.1.0.20' }],
    },
    {
      ...neutron,
      networkRef: 'b',
      ipVersion: 6,
      cidr: '10.9.0.0/24',
      subnetPoolRef: 'id:11111111-1111-4111-8111-111111111111',
      prefixLength: { $along: { cidr: undefined, subnetPoolRef: 'name:pool' }, value: 26 },
      allocationPools: [{ start: '10.1.0.10', end: '10.1.0.30' }],
      gateway: { type: 'None' },
      enableDHCP: false,
      dnsNameservers: ['192.0.2.1'],
      dnsPublishFixedIP: true,
      hostRoutes: [{ destination: '10.8.0.0/24', nextHop: '10.1.0.2' }],
      ipv6: { raMode: 'slaac' },
      routerRef: 'b',
    },
  ],
  Port: [
    [...networks, ['SecurityGroup', 'a', {}], ...projects],
    { networkRef: 'a' },
    {
      ...neutron,
      networkRef: 'b',
      addresses: [{ subnetRef: 'a' }],
      defaultAddresses: true,
      securityGroupRefs: ['a'],
      defaultSecurityGroups: true,
      portSecurity: 'Disabled',
      allowedAddressPairs: [{ ip: '10.1.0.200' }],
      adminStateUp: false,
      macAddress: 'FA:16:3E:00:00:01',
      vnicType: 'direct',
      hostID: { id: 'elsewhere' },
      bindingProfile: { trusted: true },
      trustedVIF: true,
      propagateUplinkStatus: false,
      qosPolicyRef: 'id:11111111-1111-4111-8111-111111111111',
      valueSpecs: [{ key: 'a', value: 'b' }],
      deleteForeignTrunk: true,
    },
  ],
  Router: [
    projects,
    gateway,
    {
      ...neutron,
      adminStateUp: false,
      externalGateways: undefined,
      distributed: true,
      availabilityZoneHints: ['nova'],
    },
  ],
  RouterInterface: [
    [...networks, ...two('Router')],
    { type: 'Subnet', routerRef: 'a', subnetRef: 'a' },
    { type: 'Subnet', routerRef: 'b', subnetRef: 'b' },
  ],
  SecurityGroup: [projects, {}, { ...neutron, rules: [{ ethertype: 'IPv4' }], stateful: false }],
  FloatingIP: [
    [
      ...routed,
      ['Port', 'two', { networkRef: 'a', addresses: [{ ip: '10.1.0.101' }, { ip: '10.1.0.102' }] }],
      ...two('LoadBalancer', { vipSubnetRef: 'a' }),
      ...projects,
    ],
    { floatingNetworkRef: 'name:public', portRef: 'two', fixedIP: '10.1.0.101' },
    {
      description: 'other',
      tags: ['other'],
      projectRef: 'b',
      floatingNetworkRef: 'b',
      floatingSubnetRef: along('b', { floatingNetworkRef: undefined }),
      floatingIP: '127.77.9.9',
      portRef: along('a', { fixedIP: undefined }),
      loadBalancerRef: along('a', { portRef: undefined, fixedIP: undefined }),
      fixedIP: '10.1.0.102',
    },
  ],
  FloatingIPAssociation: [
    [
      ...routed,
      ['Port', 'two', { networkRef: 'a', addresses: [{ ip: '10.1.0.101' }, { ip: '10.1.0.102' }] }],
      ...two('FloatingIP', { floatingNetworkRef: 'name:public' }),
    ],
    { floatingIPRef: 'a', portRef: 'two', fixedIP: '10.1.0.101' },
    { floatingIPRef: 'b', portRef: 'b', fixedIP: '10.1.0.102' },
  ],
  Trunk: [
    [...ports, ...projects],
    { portRef: 'a' },
    {
      ...neutron,
      portRef: 'b',
      adminStateUp: false,
      subports: [{ portRef: 'b', segmentationType: 'vlan', segmentationID: 7 }],
      deleteForeignSubports: true,
    },
  ],
  AddressScope: [
    projects,
    { ipVersion: 4, shared: false },
    { ...named, ipVersion: 6, shared: true, projectRef: 'b' },
  ],

  Flavor: [
    [],
    { vcpus: 1, ram: 64, disk: 1 },
    {
      ...described,
      id: 'other',
      vcpus: 2,
      ram: 128,
      disk: 2,
      swap: 64,
      ephemeral: 1,
      isPublic: false,
      extraSpecs: specs,
    },
  ],
  KeyPair: [[], { publicKey: KEYS[0] }, { ...named, publicKey: KEYS[1], type: 'x509' }],
  ServerGroup: [
    [],
    { policy: 'anti-affinity' },
    { ...named, policy: 'affinity', rules: { maxServerPerHost: 2 } },
  ],
  Server: [
    [
      ...ports,
      ...two('Volume', { size: 1 }),
      ['Image', 'b', { content: content('disk') }],
      ['ServerGroup', 'a', { policy: 'affinity' }],
      ['KeyPair', 'a', { publicKey: KEYS[0] }],
      ...secrets('value'),
    ],
    { imageRef: 'name:cirros', flavorRef: 'name:m1.tiny', ports: [{ portRef: 'a' }] },
    {
      ...named,
      tags: ['other'],
      imageRef: 'b',
      bootVolume: along({ volumeRef: 'a' }, { imageRef: undefined }),
      flavorRef: 'name:m1.small',
      ports: [{ portRef: 'a' }, { portRef: 'b' }],
      volumes: [{ volumeRef: 'b' }],
      blockDevices: [{ volumeRef: 'a' }],
      schedulerHints: { serverGroupRef: 'a' },
      serverGroupRef: 'a',
      keypairRef: 'a',
      userData: { secretRef: 'a' },
      availabilityZone: 'elsewhere',
      configDrive: true,
      powerState: 'Off',
      metadata: [{ key: 'key', value: 'value' }],
    },
  ],

  Image: [
    [],
    { content: content('disk'), visibility: 'private' },
    {
      ...named,
      tags: ['other'],
      visibility: 'community',
      protected: true,
      properties: { architecture: 'aarch64' },
      content: content('other'),
    },
  ],
  VolumeType: [[], { extraSpecs: [] }, { ...described, isPublic: false, extraSpecs: specs }],
  Volume: [
    [
      ['VolumeType', 'a', {}],
      ['Volume', 'a', { size: 1 }],
      ['VolumeSnapshot', 'a', { volumeRef: 'a' }],
    ],
    { size: 1 },
    {
      ...described,
      size: 2,
      volumeTypeRef: 'a',
      imageRef: 'name:cirros',
      snapshotRef: 'a',
      sourceVolumeRef: 'a',
      availabilityZone: 'elsewhere',
      metadata: specs,
    },
  ],

  Domain: [[], { enabled: false }, { ...described, enabled: true }],
  Project: [[['Domain', 'a', { enabled: false }]], {}, { ...tagged, domainRef: 'a', enabled: false }],
  User: [
    [['Domain', 'a', { enabled: false }], ...projects, ...secrets('password')],
    { passwordRef: 'a' },
    { ...described, domainRef: 'a', defaultProjectRef: 'a', enabled: false, passwordRef: 'b' },
  ],
  Group: [[['Domain', 'a', { enabled: false }]], {}, { ...described, domainRef: 'a' }],
  Role: [[['Domain', 'a', { enabled: false }]], {}, { ...described, domainRef: 'a' }],
  RoleAssignment: [
    [...two('Role'), ...two('Group'), ...two('User'), ...projects, ['Domain', 'a', { enabled: false }]],
    { roleRef: 'a', groupRef: 'a', projectRef: 'a' },
    {
      roleRef: 'b',
      groupRef: 'b',
      projectRef: 'b',
      userRef: along('a', { groupRef: undefined }),
      domainRef: along('a', { projectRef: undefined }),
    },
  ],
  ApplicationCredential: [
    [['User', 'a', {}], ['Role', 'a', {}], ...secrets('value')],
    { userRef: 'name:admin', secretRef: 'a' },
    {
      ...described,
      userRef: 'a',
      roleRefs: ['a'],
      roleNames: ['a'],
      accessRules: [{ method: 'GET', path: '/' }],
      secretRef: 'b',
      unrestricted: true,
      expiresAt: '2099-01-01T00:00:00Z',
    },
  ],
  Service: [[], { type: 'dns' }, { ...described, type: 'other', enabled: false }],
  Endpoint: [
    two('Service', { type: 'dns' }),
    { serviceRef: 'a', interface: 'public', url: 'https://a.invalid', enabled: true },
    { serviceRef: 'b', interface: 'admin', url: 'https://b.invalid', description: 'other', enabled: false },
  ],

  ...octaviaEdits,
  ...storageAndQuotaEdits,
  ...nameAndStorageEdits(along, networks),
  ShareNetwork: [
    networks,
    { networkRef: 'a', subnetRef: 'a' },
    { ...described, networkRef: 'b', subnetRef: 'b' },
  ],
};

/** For each kind, `edits` gives every field of its schema with the whole spec after that field's edit. */
export const fieldEdits = resourceKinds.map((kind) => {
  const [needs, spec, values] = TABLE[kind.kind];
  const edits = Object.keys(kind.definition.spec.shape).map((field) => {
    if (!(field in values)) throw new Error(`no edit of ${kind.kind}.${field} is given`);
    const { $along, value } = values[field]?.$along ? values[field] : { value: values[field] };
    const isImmutable = frozenFieldsOf(kind).includes(field);
    return { field, isImmutable, edited: JSON.parse(JSON.stringify({ ...spec, ...$along, [field]: value })) };
  });
  return { kind, name: kind.kind, needs, spec, edits };
});
