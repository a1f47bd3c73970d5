// The lives of Designate's, Swift's and Manila's kinds, as arguments for `life`.
const zone = { name: 'example.test.', email: 'admin@example.org' };
const port = (ip) => ['Port', 'web', { networkRef: 'net', addresses: [{ subnetRef: 'sub', ip }] }];
const subnet = [
  ['Network', 'net', {}],
  ['Subnet', 'sub', { networkRef: 'net', ipVersion: 4, cidr: '10.1.0.0/24' }],
];
const allow = (accessTo, accessLevel?) => ({ accessType: 'ip', accessTo, accessLevel });
const metadata = (key) => [{ key, value: key }];

export const NAMES_AND_STORAGE = [
  ['DNSZone', [], zone, { update: { description: 'after', ttl: 60 } }],
  [
    'RecordSet',
    [['DNSZone', 'zone', zone], ...subnet, port('10.1.0.10')],
    { zoneRef: 'zone', type: 'A', records: ['192.0.2.1'] },
    { update: { records: undefined, addressesFrom: [{ portRef: 'web' }], ttl: 60 } },
  ],
  [
    'SwiftContainer',
    [],
    { readACL: ['.r:*'], metadata: metadata('a') },
    { update: { readACL: undefined, metadata: metadata('b'), versioning: true } },
  ],
  [
    'Share',
    [],
    {
      size: 1,
      shareProto: 'NFS',
      metadata: metadata('a'),
      accessRules: [allow('10.1.0.0/24'), allow('10.2.0.1')],
    },
    {
      update: {
        size: 2,
        metadata: metadata('b'),
        accessRules: [allow('10.1.0.0/24', 'ro'), allow('10.3.0.1')],
      },
    },
  ],
];
