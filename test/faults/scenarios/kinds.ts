// Each resource kind's create, update and delete, on top of what it needs.
import { TLS } from '../../support/certificates.ts';
import { hashOf } from '../../support/disks.ts';
import { DISK, IMAGE_SITE } from '../rig/wires.ts';
import { HUSH } from '../rig/world.ts';
import { NAMES_AND_STORAGE } from './names-and-storage.ts';

const PUBLIC_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDUsWuhuZkMAJRAKyAZpDQgKuYAbTxOJxyYyaP0R6xHo';
const ADMINS =
  'Flavor VolumeType Domain Project User Group Role RoleAssignment GroupMembership Region RegisteredLimit Limit QosPolicy ApplicationCredential Service Endpoint Quota'.split(
    ' ',
  );

async function put(world, [kind, name, fields, more]) {
  if (kind === 'Secret') await world.secret(name, fields);
  else
    await world.manage(kind, name, fields, {
      ...(ADMINS.includes(kind) && { cloudCredentialsRef: world.admin }),
      ...more,
    });
}

/** Objects are written as `[kind, name, spec.resource]`, and then perhaps the rest of `spec`. */
export const putAll = (objects) => async (world) => {
  for (const object of objects) await put(world, object);
};

/** The object `it` is created, changed once for each entry of `changes`, and deleted. */
function life(name, needs, created, changes = {}, more = {}) {
  const [kind] = name.split(' ');
  const stages = { create: created, ...changes };
  return {
    name,
    given: putAll(needs),
    stages: {
      ...Object.fromEntries(
        Object.entries(stages).map(([stage, fields]) => [
          stage,
          putAll([[kind, 'it', { ...created, ...fields }, more]]),
        ]),
      ),
      delete: (world) => world.delete(kind, 'it'),
    },
  };
}

const network = ['Network', 'net', {}];
const subnet = [network, ['Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/24' }]];
const onSubnet = { networkRef: 'net', addresses: [{ subnetRef: 'sub' }] };
const ports = (...names) => names.map((name) => ['Port', name, onSubnet]);
const gateway = { externalGateways: [{ networkRef: 'name:public' }] };
const router = ['Router', 'router', gateway];
const plug = { type: 'Subnet', routerRef: 'router', subnetRef: 'sub' };
const routed = [...subnet, router, ['RouterInterface', 'plug', plug]];
const address = { floatingNetworkRef: 'name:public' };
const balancer = [...subnet, ['LoadBalancer', 'lb', { vipSubnetRef: 'sub' }]];
const listener = { loadBalancerRef: 'lb', protocol: 'TCP', port: 443 };
const pool = { loadBalancerRef: 'lb', protocol: 'TCP', algorithm: 'ROUND_ROBIN' };
const http = [
  ...balancer,
  ['Listener', 'web', { ...listener, protocol: 'HTTP' }],
  ['Pool', 'pool', { ...pool, protocol: 'HTTP' }],
];
const path = (value) => ({ type: 'PATH', compareType: 'STARTS_WITH', value });
const rejecting = { listenerRef: 'web', action: 'REJECT', rules: [path('/a')] };
const monitor = { type: 'TCP', delay: 5, timeout: 3, maxRetries: 2 };
const password = (name, key = 'password') => ['Secret', name, { [key]: HUSH + name }];
const tcp = (port) => ({
  direction: 'ingress',
  ethertype: 'IPv4',
  protocol: 'tcp',
  portRange: { min: port, max: port },
});
const vlan = (portRef, segmentationID) => ({ portRef, segmentationType: 'vlan', segmentationID });
const extraSpecs = (...names) => ({ extraSpecs: names.map((name) => ({ name, value: name })) });
const content = (more) => ({
  content: { diskFormat: 'raw', download: { url: `${IMAGE_SITE}/disk`, ...more } },
});
const portRefs = (...names) => ({ ports: names.map((portRef) => ({ portRef })) });
const boot = { imageRef: 'name:cirros', flavorRef: 'name:m1.tiny', ...portRefs('a') };
const disk = ['Volume', 'disk', { size: 1, imageRef: 'name:cirros' }];
const servers = { serviceRef: 'name:nova', resourceName: 'servers' };
const labelled = { description: 'before', tags: ['a'] };
const relabel = { update: { name: 'new', description: 'after', tags: ['b'] } };
const rename = { update: { name: 'new', description: 'after' } };

export const kindScenarios = [
  life('Network', [], labelled, relabel),
  life('Subnet', [network], { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/24' }, relabel),
  life('Subnet on a router', [network, router], {
    networkRef: 'net',
    ipVersion: 4,
    cidr: '10.1.0.0/24',
    routerRef: 'router',
  }),
  life(
    'Port',
    [...subnet, ['SecurityGroup', 'web', {}]],
    { ...onSubnet, ...labelled },
    { update: { name: 'new', securityGroupRefs: ['web'] } },
  ),
  life('Router', [], gateway, relabel),
  life('RouterInterface', [...subnet, router], plug),
  life(
    'SecurityGroup',
    [],
    { rules: [tcp(22), tcp(80)] },
    { update: { rules: [tcp(22), { ...tcp(443), remoteGroupRef: 'it' }] } },
  ),
  life(
    'FloatingIP',
    [...routed, ...ports('a', 'b')],
    { ...address, portRef: 'a' },
    { update: { portRef: 'b', ...labelled } },
  ),
  life('FloatingIPAssociation', [...routed, ...ports('a'), ['FloatingIP', 'ip', address]], {
    floatingIPRef: 'ip',
    portRef: 'a',
  }),
  life(
    'Trunk',
    [...subnet, ...ports('a', 'b', 'c')],
    { portRef: 'a', subports: [vlan('b', 10)] },
    { update: { name: 'new', subports: [vlan('c', 10)] } },
  ),
  life('AddressScope', [], { ipVersion: 4 }, { update: { name: 'new' } }),
  life(
    'SubnetPool',
    [],
    { prefixes: ['10.4.0.0/24'], minPrefixLength: 24, maxPrefixLength: 28, description: 'before' },
    { update: { description: 'after', prefixes: ['10.4.0.0/24', '10.4.1.0/24'] } },
  ),
  life('SecurityGroupRule', [['SecurityGroup', 'web', {}]], { securityGroupRef: 'web', ...tcp(22) }),
  life(
    'QosPolicy',
    [],
    { bandwidthLimitRules: [{ direction: 'egress', maxKbps: 100 }], dscpMark: 8 },
    { update: { bandwidthLimitRules: [{ direction: 'egress', maxKbps: 200 }], dscpMark: undefined } },
  ),
  life('RBACPolicy', [network, ['Project', 'guest', {}]], { networkRef: 'net', targetProjectRef: 'guest' }),
  life(
    'PortForwarding',
    [...routed, ...ports('a', 'b'), ['FloatingIP', 'ip', address]],
    { floatingIPRef: 'ip', protocol: 'tcp', externalPort: 2222, portRef: 'a', internalPort: 22 },
    { update: { externalPort: 2223, portRef: 'b' } },
  ),
  {
    name: 'Router with routes, on a port',
    given: putAll([
      ...subnet,
      ['Port', 'leg', { networkRef: 'net', addresses: [{ ip: '10.1.0.9', subnetRef: 'sub' }] }],
    ]),
    stages: {
      create: putAll([
        ['Router', 'it', { routes: [{ destination: '10.8.0.0/24', nextHop: '10.1.0.5' }] }],
        ['RouterInterface', 'it', { type: 'Port', routerRef: 'it', portRef: 'leg' }],
      ]),
      update: putAll([['Router', 'it', { routes: [{ destination: '10.9.0.0/24', nextHop: '10.1.0.5' }] }]]),
      async delete(world) {
        await world.delete('RouterInterface', 'it');
        await world.delete('Router', 'it');
        await world.delete('Port', 'leg');
      },
    },
  },

  life('Flavor', [], { vcpus: 1, ram: 64, disk: 1, ...extraSpecs('a') }, { update: extraSpecs('b') }),
  life('KeyPair', [], { publicKey: PUBLIC_KEY }),
  life('ServerGroup', [], { policy: 'soft-anti-affinity' }),
  life(
    'Server',
    [...subnet, ...ports('a'), password('data', 'value')],
    { ...boot, userData: { secretRef: 'data' }, tags: ['a'] },
    { update: { name: 'new', tags: ['b'], metadata: [{ key: 'role', value: 'web' }] } },
  ),
  life(
    'Server from a volume',
    [...subnet, ...ports('a'), ['Volume', 'root', { size: 1, imageRef: 'name:cirros' }]],
    {
      ...boot,
      imageRef: undefined,
      bootVolume: { volumeRef: 'root' },
    },
  ),
  life(
    'Server that attaches and detaches',
    [...subnet, ...ports('a', 'b'), ['Volume', 'disk', { size: 1 }]],
    boot,
    {
      attach: { ...portRefs('a', 'b'), volumes: [{ volumeRef: 'disk' }] },
      detach: {},
    },
  ),

  life(
    'Server that is resized',
    [...subnet, ...ports('a')],
    boot,
    { resize: { flavorRef: 'name:m1.small' } },
    { managedOptions: { allowDisruption: ['Resize'] } },
  ),

  life(
    'Server that is rebuilt, stopped and started',
    [...subnet, ...ports('a'), ['Image', 'new', content()]],
    boot,
    {
      rebuild: { imageRef: 'new' },
      stop: { imageRef: 'new', powerState: 'Off' },
      start: { imageRef: 'new', powerState: 'On' },
    },
    { managedOptions: { allowDisruption: ['Rebuild'] } },
  ),

  life('Image', [], { ...content(), tags: ['a'] }, { update: { name: 'new', tags: ['b'] } }),
  life('Image that is uploaded', [], content({ hash: hashOf(DISK) })),
  life('VolumeType', [], extraSpecs('a'), { update: { description: 'after', ...extraSpecs('b') } }),
  life('Volume', [], { size: 1 }, rename),
  life(
    'VolumeSnapshot',
    [disk],
    { volumeRef: 'disk' },
    { update: { name: 'new', metadata: [{ name: 'a', value: 'b' }] } },
  ),
  life('Volume from a snapshot', [disk, ['VolumeSnapshot', 'then', { volumeRef: 'disk' }]], {
    size: 2,
    snapshotRef: 'then',
  }),
  life('ImageMember', [['Image', 'ours', { ...content(), visibility: 'shared' }]], {
    imageRef: 'ours',
    projectRef: 'id:theirs',
  }),
  life(
    'Quota',
    [['Project', 'team', {}]],
    { projectRef: 'team', compute: { cores: 4, ram: 512 }, volume: { volumes: 2 } },
    { update: { compute: { cores: 8 }, volume: undefined } },
  ),
  life(
    'Volume that grows and is retyped',
    [['VolumeType', 'fast', {}]],
    { size: 1 },
    {
      change: { size: 2, volumeTypeRef: 'fast', metadata: [{ name: 'a', value: 'b' }] },
    },
  ),

  life('Domain', [], { enabled: false }, rename),
  life('Project', [], labelled, relabel),
  life(
    'User',
    [password('old'), password('new')],
    { passwordRef: 'old' },
    { update: { description: 'after', passwordRef: 'new' } },
  ),
  life('Group', [], {}, rename),
  life('Role', [], {}, rename),
  life(
    'RoleAssignment',
    [
      ['Group', 'team', {}],
      ['Project', 'home', {}],
    ],
    { roleRef: 'name:member', groupRef: 'team', projectRef: 'home' },
  ),
  life('ApplicationCredential', [password('key', 'value')], { userRef: 'name:admin', secretRef: 'key' }),
  life('GroupMembership', [['Group', 'team', {}]], { groupRef: 'team', userRef: 'name:demo' }),
  life('EC2Credential', [], { secretName: 'keys' }),
  life('Region', [], {}, { update: { description: 'after' } }),
  life('RegisteredLimit', [], { ...servers, defaultLimit: 5 }, { update: { defaultLimit: 6 } }),
  life(
    'Limit',
    [['RegisteredLimit', 'usual', { ...servers, defaultLimit: 5 }]],
    { ...servers, projectRef: 'name:demo', resourceLimit: 7 },
    { update: { resourceLimit: 8, description: 'after' } },
  ),
  life('Service', [], { type: 'dns' }, rename),
  life(
    'Endpoint',
    [['Service', 'dns', { type: 'dns' }]],
    { serviceRef: 'dns', interface: 'public', url: 'https://a.invalid' },
    { update: { url: 'https://b.invalid' } },
  ),

  life('LoadBalancer', subnet, { vipSubnetRef: 'sub' }, relabel),
  life('LoadBalancer with cascade', subnet, { vipSubnetRef: 'sub', cascade: true }),
  life('Listener', balancer, listener, { update: { connectionLimit: 9 } }),
  life(
    'Pool',
    balancer,
    { ...pool, monitor },
    { update: { name: 'new', monitor: { ...monitor, delay: 9 } } },
  ),
  life(
    'Member',
    [...balancer, ['Pool', 'pool', pool]],
    { poolRef: 'pool', address: '10.1.0.50', port: 443 },
    { update: { weight: 5 } },
  ),
  life(
    'Member that follows a port',
    [...balancer, ['Pool', 'pool', pool], ...ports('a', 'b')],
    { poolRef: 'pool', portRef: 'a', port: 443 },
    { move: { portRef: 'b' } },
  ),
  life(
    'FloatingIP on a load balancer',
    [...routed, balancer.at(-1)],
    { ...address, loadBalancerRef: 'lb' },
    { release: { loadBalancerRef: undefined } },
  ),
  life(
    'L7Policy',
    [...http, ['L7Policy', 'other', { ...rejecting, position: 20 }]],
    { ...rejecting, position: 10, rules: [path('/a'), path('/a/b')] },
    { update: { action: 'REDIRECT_TO_POOL', redirectPoolRef: 'pool', position: 30, rules: [path('/c')] } },
  ),
  life('Certificate', [['Secret', 'tls', TLS.a]], { secretRef: 'tls' }),
  {
    name: 'Certificate that is renewed under a listener',
    given: putAll([...balancer, ['Secret', 'tls', TLS.a], ['Certificate', 'it', { secretRef: 'tls' }]]),
    stages: {
      create: putAll([
        ['Listener', 'web', { ...listener, protocol: 'TERMINATED_HTTPS', certificateRef: 'it' }],
      ]),
      renew: putAll([['Secret', 'tls', TLS.b]]),
    },
  },
  life('ShareNetwork', subnet, { networkRef: 'net', subnetRef: 'sub' }, rename),
  ...NAMES_AND_STORAGE.map((row) => life(...row)),
];

/** These ask for what only some clouds give. */
export const demandingScenarios = [
  life('Network without port security', [], { portSecurityEnabled: false }),
  life('Port without port security', subnet, { ...onSubnet, portSecurity: 'Disabled' }),
  life('Port with address pairs', subnet, { ...onSubnet, allowedAddressPairs: [{ ip: '10.1.0.200' }] }),
  life('Listener with allowed networks', balancer, { ...listener, allowedCIDRs: ['10.2.0.0/16'] }),
  life('ServerGroup with rules', [], { policy: 'anti-affinity', rules: { maxServerPerHost: 2 } }),
  life('Server with a tagged disk', [...subnet, ...ports('a'), ['Volume', 'disk', { size: 1 }]], {
    ...boot,
    blockDevices: [{ volumeRef: 'disk', tag: 'data' }],
  }),
];

/** All at once, so that creates are gathered and each object waits for another. */
const stack = [
  ...routed,
  ...ports('a', 'b', 'c'),
  ['Volume', 'disk', { size: 1 }],
  ['Server', 'one', { ...boot, volumes: [{ volumeRef: 'disk' }] }],
  ['Server', 'two', { ...boot, ...portRefs('b') }],
  ['FloatingIP', 'ip', { ...address, portRef: 'a' }],
];

export const stackScenario = {
  name: 'A stack',
  stages: {
    create: putAll(stack),
    async delete(world) {
      for (const [kind, name] of stack) await world.delete(kind, name);
    },
  },
};

export const scenarioNamed = (name) => kindScenarios.find((scenario) => scenario.name === name);
