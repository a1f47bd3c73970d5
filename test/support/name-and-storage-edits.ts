// The rows of field-edits.ts for Designate's, Swift's and Manila's kinds.
const email = 'admin@example.org';
const zone = (name) => ['DNSZone', name, { name: `${name}.test.`, email }];
const metadata = [{ key: 'key', value: 'value' }];

export const nameAndStorageEdits = (along, networks) => ({
  DNSZone: [
    [],
    { name: 'a.test.', email, ttl: 300 },
    {
      name: 'b.test.',
      description: 'other',
      type: along('SECONDARY', { email: undefined, ttl: undefined, masters: ['127.0.0.1'] }),
      email: 'other@example.org',
      ttl: 60,
      masters: ['127.0.0.2:53', '127.0.0.3:5353'],
      deleteForeignRecords: true,
    },
  ],
  RecordSet: [
    [zone('a'), zone('b'), ['FloatingIP', 'a', { floatingNetworkRef: 'name:public' }]],
    { zoneRef: 'a', type: 'A', records: ['192.0.2.1'] },
    {
      zoneRef: 'b',
      name: 'other',
      type: 'TXT',
      description: 'other',
      records: ['192.0.2.2'],
      addressesFrom: [{ floatingIPRef: 'a' }],
      ttl: 60,
    },
  ],
  SwiftContainer: [
    [],
    {},
    {
      name: 'other',
      readACL: ['.r:*'],
      writeACL: ['p:*'],
      metadata,
      versioning: true,
      storagePolicy: 'gold',
    },
  ],
  Share: [
    [...networks, ['ShareNetwork', 'a', { networkRef: 'a', subnetRef: 'a' }]],
    { size: 1, shareProto: 'NFS' },
    {
      name: 'other',
      description: 'other',
      size: 2,
      shareProto: 'CIFS',
      shareType: 'networked',
      shareNetworkRef: 'a',
      availabilityZone: 'elsewhere',
      metadata,
      accessRules: [{ accessType: 'ip', accessTo: '10.1.0.0/24' }],
    },
  ],
});
