// For every field of every resource kind: an edit of it. A kind or a field that is missing here fails the walks.
import { frozenFieldsOf } from '../../src/resources/freezing.ts';
import { resourceKinds } from '../../src/resources/index.ts';
import { along, described, named, networks, ports, projects, two } from './edit-parts.ts';
import { keystoneEdits } from './keystone-edits.ts';
import { neutronEdits } from './neutron-edits.ts';
import { octaviaEdits } from './octavia-edits.ts';
import { storageAndQuotaEdits } from './storage-and-quota-edits.ts';
import { nameAndStorageEdits } from './name-and-storage-edits.ts';

const KEYS = [
  'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDUsWuhuZkMAJRAKyAZpDQgKuYAbTxOJxyYyaP0R6xHo',
  'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl',
];
const content = (path) => ({ diskFormat: 'raw', download: { url: `http://127.0.0.1:1/${path}` } });
const secrets = (key) => two('Secret', (name) => ({ [key]: `hush!!${name}` }));

const tagged = { ...described, tags: ['other'] };
const specs = [{ name: 'key', value: 'value' }];

/** By kind: the objects that it needs, its spec, and for each field another value. Undefined removes the field. */
const TABLE = {
  ...neutronEdits,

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
  ...keystoneEdits,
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
