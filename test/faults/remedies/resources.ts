// How each cause of a resource is brought about, and its remedy followed.
import { networks } from '../../../src/openstack/services/networks.ts';
import { ports } from '../../../src/openstack/services/ports.ts';
import { act, attachVolume, detachVolume } from '../../../src/openstack/services/server-actions.ts';
import { volumes } from '../../../src/openstack/services/volumes.ts';
import { ADOPT } from '../../../src/resources/ownership.ts';
import { adoptServer, bootByHand } from '../../support/by-hand.ts';
import { networkWithPorts, serverOn } from '../../support/stacks.ts';
import { DISK } from '../rig/wires.ts';
import { HUSH, MINUTE } from '../rig/world.ts';
import { edit } from './admitted.ts';
import {
  NOBODY,
  PUBLIC_KEY,
  ZONE,
  WATCHING,
  named,
  idOf,
  change,
  annotate,
  credentials,
  imageWithHashOf,
  twins,
  importing,
  adopting,
  made,
  booted,
  remake,
} from './steps.ts';

export const RESOURCE_STORIES = {
  CredentialsUnusable: {
    kind: 'Network',
    cause: (world) =>
      made(world, 'Network', 'it', {}, { cloudCredentialsRef: { ...world.member, cloudName: 'dmeo' } }),
    remedy: (world) => edit(world, 'Network', 'it', { spec: { cloudCredentialsRef: world.member } }),
  },
  CredentialsRefused: {
    kind: 'Network',
    async cause(world) {
      await credentials(world, world.cloudsYaml.replaceAll(HUSH, `${HUSH}wrong`));
      await world.manage('Network', 'it', {});
    },
    remedy: (world) => credentials(world),
  },
  OtherProject: {
    kind: 'Network',
    async cause(world) {
      await made(world, 'Network', 'it', {});
      await credentials(world, world.cloudsYaml.replace(/(name":)"demo"/g, '$1"admin"'));
      await change('Network', { description: 'new' })(world);
    },
    remedy: (world) => credentials(world),
  },
  OtherUser: {
    kind: 'KeyPair',
    async cause(world) {
      await made(world, 'KeyPair', 'it', { publicKey: PUBLIC_KEY });
      await credentials(world, world.cloudsYaml.replace('"username":"demo"', '"username":"admin"'));
    },
    remedy: (world) => credentials(world),
  },
  SecretBeingDeleted: {
    kind: 'Network',
    async cause(world) {
      await world.patch('Secret', 'cloud', { metadata: { finalizers: ['example.org/slow'] } });
      await world.delete('Secret', 'cloud');
      await world.manage('Network', 'it', {});
    },
    async remedy(world) {
      await world.secret('another', { 'clouds.yaml': world.cloudsYaml });
      await edit(world, 'Network', 'it', { spec: { cloudCredentialsRef: { secretName: 'another' } } });
    },
  },
  SecretLacksKey: {
    kind: 'Server',
    async cause(world) {
      await world.secret('data', { 'user-data.txt': HUSH });
      await booted(world, 'it', { userData: { secretRef: 'data' } });
    },
    remedy: (world) => world.secret('data', { value: HUSH }),
  },
  QuotaExceeded: {
    kind: 'Server',
    options: { profile: { quotas: { compute: { ram: 512 } } } },
    async cause(world) {
      await booted(world, 'first');
      await booted(world, 'it');
    },
    remedy: (world) => world.delete('Server', 'first'),
  },
  NoFreeAddress: {
    kind: 'Port',
    async cause(world) {
      await world.manage('Network', 'net', {});
      const allocationPools = [{ start: '10.1.0.9', end: '10.1.0.9' }];
      await world.manage('Subnet', 'net', {
        networkRef: 'net',
        ipVersion: 4,
        cidr: '10.1.0.0/24',
        enableDHCP: false,
        allocationPools,
      });
      for (const name of ['first', 'it'])
        await made(world, 'Port', name, { networkRef: 'net', addresses: [{ subnetRef: 'net' }] });
    },
    remedy: (world) => world.delete('Port', 'first'),
  },
  Forbidden: {
    kind: 'Network',
    cause: (world) => world.manage('Network', 'it', { external: true }),
    remedy: change('Network', { external: null }),
  },
  CloudRefused: {
    kind: 'Port',
    async cause(world) {
      await networkWithPorts(world);
      await world.manage('Port', 'it', {
        networkRef: 'net',
        addresses: [{ subnetRef: 'net', ip: '10.9.0.9' }],
      });
    },
    remedy: change('Port', { addresses: [{ subnetRef: 'net', ip: '10.1.0.9' }] }),
  },
  AmbiguousName: {
    kind: 'Port',
    async cause(world) {
      const both = await twins(world);
      await world.manage('Port', 'it', { networkRef: 'name:it' });
      return both;
    },
    remedy: (world, [{ id }]) => change('Port', { networkRef: `id:${id}` })(world),
  },
  NoMatch: {
    kind: 'Network',
    cause: (world) => importing(world, named('pubilc')),
    remedy: (world) => edit(world, 'Network', 'it', { spec: { import: named('public') } }),
  },
  AmbiguousImport: {
    kind: 'Network',
    async cause(world) {
      const both = await twins(world);
      await importing(world, named('it'));
      return both;
    },
    remedy: (world, [{ id }]) => edit(world, 'Network', 'it', { spec: { import: { id, filter: null } } }),
  },
  HeldByObject: {
    kind: 'Server',
    async cause(world) {
      await world.manage('Volume', 'disk', { size: 1 });
      for (const name of ['first', 'it']) await booted(world, name, { volumes: [{ volumeRef: 'disk' }] });
    },
    remedy: (world) => edit(world, 'Server', 'first', { spec: { resource: { volumes: null } } }),
  },
  HeldInCloud: {
    kind: 'Server',
    options: WATCHING,
    async cause(world) {
      const volume = await made(world, 'Volume', 'disk', { size: 1 });
      const holder = await booted(world, 'first', {}, { managedOptions: { onDelete: 'detach' } });
      await world.delete('Server', 'first');
      await attachVolume(world.api, holder, volume.id);
      await world.wait(2 * MINUTE);
      await booted(world, 'it', { volumes: [{ volumeRef: 'disk' }] });
      return { holder, volume };
    },
    remedy: (world, { holder, volume }) => detachVolume(world.api, holder, volume.id),
  },
  NoValidHost: {
    kind: 'Server',
    options: { profile: { hostCores: 1 } },
    cause: (world) => booted(world, 'it', { flavorRef: 'name:m1.medium' }),
    remedy: (world) => remake(world, 'Server', serverOn(['it'])),
  },
  SomebodysResize: {
    kind: 'Server',
    options: WATCHING,
    async cause(world) {
      const server = await booted(world, 'it', {}, { managedOptions: { allowDisruption: ['Resize'] } });
      await act(world.api, server, { resize: { flavorRef: '2' } });
      await world.wait(2 * MINUTE);
      await change('Server', { flavorRef: 'name:m1.medium' })(world);
      return server;
    },
    remedy: (world, server) => act(world.api, server, { revertResize: null }),
  },
  NextHopNotConnected: {
    kind: 'Router',
    async cause(world) {
      await networkWithPorts(world);
      await world.manage('Router', 'it', { routes: [{ destination: '10.9.0.0/24', nextHop: '10.1.0.9' }] });
    },
    remedy: (world) =>
      world.manage('RouterInterface', 'plug', { type: 'Subnet', routerRef: 'it', subnetRef: 'net' }),
  },
  NoRegisteredLimit: {
    kind: 'Limit',
    async cause(world) {
      const more = { cloudCredentialsRef: world.admin };
      const what = { serviceRef: 'dns', resourceName: 'zones' };
      await world.manage('Service', 'dns', { type: 'dns' }, more);
      await world.manage('Limit', 'it', { ...what, projectRef: 'name:demo', resourceLimit: 2 }, more);
      return { what, more };
    },
    remedy: (world, { what, more }) =>
      world.manage('RegisteredLimit', 'usual', { ...what, defaultLimit: 1 }, more),
  },
  Vanished: {
    kind: 'Volume',
    options: WATCHING,
    cause: async (world) => volumes.remove(world.api, await made(world, 'Volume', 'it', { size: 1 })),
    remedy: (world) => remake(world, 'Volume', { size: 1 }),
  },
  NoSuchID: {
    kind: 'Network',
    cause: (world) => importing(world, { id: NOBODY }),
    async remedy(world) {
      const { id } = await networks.create(world.api, { name: 'it' });
      await edit(world, 'Network', 'it', { spec: { import: { id } } });
    },
  },
  NothingToAdopt: {
    kind: 'Network',
    cause: (world) => adopting(world, NOBODY),
    remedy: async (world) =>
      annotate(world, 'Network', { [ADOPT]: (await networks.create(world.api, { name: 'it' })).id }),
  },
  NameTaken: {
    kind: 'KeyPair',
    async cause(world) {
      await made(world, 'KeyPair', 'first', { name: 'it', publicKey: PUBLIC_KEY });
      await world.manage('KeyPair', 'it', { publicKey: PUBLIC_KEY });
    },
    remedy: change('KeyPair', { name: 'another' }),
  },
  AlreadyManaged: {
    kind: 'Network',
    cause: async (world) => adopting(world, (await made(world, 'Network', 'first', {})).id),
    async remedy(world) {
      await edit(world, 'Network', 'first', { spec: { managedOptions: { onDelete: 'detach' } } });
      await world.delete('Network', 'first');
    },
  },
  AlreadyHasOne: {
    kind: 'Network',
    async cause(world) {
      await made(world, 'Network', 'it', {});
      await annotate(world, 'Network', { [ADOPT]: NOBODY });
    },
    remedy: (world) => annotate(world, 'Network', { [ADOPT]: null }),
  },
  AmbiguousAdoption: {
    kind: 'Network',
    async cause(world) {
      const both = await twins(world);
      await adopting(world, 'name');
      return both;
    },
    remedy: (world, [{ id }]) => annotate(world, 'Network', { [ADOPT]: id }),
  },
  MarkInSpec: {
    kind: 'Network',
    async cause(world) {
      const { description, tags } = await networks.get(
        world.api,
        (await made(world, 'Network', 'first', {})).id,
      );
      await world.manage('Network', 'it', { description: description || undefined, tags });
    },
    remedy: change('Network', { description: null, tags: null }),
  },
  InUse: {
    kind: 'SecurityGroup',
    goes: true,
    async cause(world) {
      await networkWithPorts(world);
      await world.manage('SecurityGroup', 'it', {});
      await made(world, 'Port', 'user', { networkRef: 'net', securityGroupRefs: ['it'] });
      await world.delete('SecurityGroup', 'it');
    },
    remedy: (world) => edit(world, 'Port', 'user', { spec: { resource: { securityGroupRefs: [] } } }),
  },
  InUseByMany: {
    kind: 'Network',
    goes: true,
    async cause(world) {
      await world.manage('Network', 'it', {});
      for (const name of ['a', 'b']) await made(world, 'Port', name, { networkRef: 'it' });
      await world.delete('Network', 'it');
    },
    remedy: (world) => Promise.all(['a', 'b'].map((name) => world.delete('Port', name))),
  },
  ForeignFinalizer: {
    kind: 'Network',
    goes: true,
    async cause(world) {
      const fields = { spec: { cloudCredentialsRef: world.member, resource: {} } };
      await world.apply('Network', 'it', fields, { finalizers: ['example.org/gone'] });
      await world.wait(MINUTE);
      await world.delete('Network', 'it');
    },
    async remedy(world) {
      const { finalizers } = (await world.get('Network', 'it')).metadata;
      await edit(world, 'Network', 'it', {
        metadata: { finalizers: finalizers.filter((each) => each !== 'example.org/gone') },
      });
    },
  },
  DeletionBlocked: {
    kind: 'Network',
    goes: true,
    async cause(world) {
      const port = await ports.create(world.api, { network_id: (await made(world, 'Network', 'it', {})).id });
      await world.delete('Network', 'it');
      return port;
    },
    remedy: (world, port) => ports.remove(world.api, port),
  },
  DomainEnabled: {
    kind: 'Domain',
    goes: true,
    async cause(world) {
      await made(world, 'Domain', 'it', {}, { cloudCredentialsRef: world.admin });
      await world.delete('Domain', 'it');
    },
    remedy: change('Domain', { enabled: false }),
  },
  WayOut: {
    kind: 'Network',
    goes: true,
    async cause(world) {
      await made(world, 'Network', 'it', {});
      await credentials(world, 'clouds: {}');
      await world.wait(MINUTE);
      await world.delete('Network', 'it');
    },
    remedy: (world) => credentials(world),
  },
  InvalidSpec: {
    kind: 'RecordSet',
    async cause(world) {
      await world.manage('DNSZone', 'zone', ZONE);
      const record = { zoneRef: 'zone', type: 'A', records: ['192.0.2.1'] };
      await world.manage('RecordSet', 'it', { ...record, name: 'www.example.test' });
    },
    remedy: change('RecordSet', { name: 'www' }),
  },
  NoAddressToFollow: {
    kind: 'RecordSet',
    async cause(world) {
      await networkWithPorts(world, 'addressed');
      await world.manage('Port', 'bare', { networkRef: 'net' });
      await world.manage('DNSZone', 'zone', ZONE);
      await world.manage('RecordSet', 'it', {
        zoneRef: 'zone',
        type: 'A',
        addressesFrom: [{ portRef: 'bare' }],
      });
    },
    remedy: change('RecordSet', { addressesFrom: [{ portRef: 'addressed' }] }),
  },
  Unsupported: {
    kind: 'ServerGroup',
    options: { profile: 'old-nova' },
    cause: (world) =>
      world.manage('ServerGroup', 'it', { policy: 'anti-affinity', rules: { maxServerPerHost: 2 } }),
    remedy: change('ServerGroup', { rules: null }),
  },
  DownloadFailed: {
    kind: 'Image',
    cause: (world) => world.manage('Image', 'it', imageWithHashOf(Buffer.from('another'))),
    remedy: (world) => remake(world, 'Image', imageWithHashOf(DISK)),
  },
  DetachWouldDelete: {
    kind: 'Server',
    name: 'vm',
    async cause(world) {
      await networkWithPorts(world);
      await world.wait(MINUTE);
      const later = (check) => world.wait(MINUTE).then(check);
      await adoptServer(world, await bootByHand(world.api, await idOf(world, 'Network', 'net'), later));
      await world.wait(MINUTE);
      await edit(world, 'Server', 'vm', { spec: { resource: { ports: [] } } });
    },
    remedy: (world) => world.delete('Port', 'nic'),
  },
  Circle: {
    kind: 'Volume',
    isOnlyInCommands: true,
    async cause(world) {
      await world.manage('Volume', 'it', { size: 1, snapshotRef: 'then' });
      await world.manage('VolumeSnapshot', 'then', { volumeRef: 'it' });
    },
    remedy: change('Volume', { snapshotRef: null }),
  },
};
