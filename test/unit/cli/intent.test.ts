// What --replace and --prune take, and what they leave.
import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { replacementOf } from '../../../src/cli/local/replacement.ts';
import { holdsData, straysAmong } from '../../../src/cli/local/strays.ts';
import { labelOf } from '../../../src/cli/shared/apply.ts';
import { readManifests } from '../../../src/cli/shared/manifests.ts';
import { apiVersionOf } from '../../../src/kube/objects.ts';
import { resourceKinds } from '../../../src/resources/index.ts';
import { ADOPT } from '../../../src/resources/ownership.ts';

const objectOf = (kind, name, resource, more = {}, annotations = {}) => ({
  apiVersion: apiVersionOf(resourceKinds.find((each) => each.kind === kind)),
  kind,
  metadata: { name, namespace: 'default', annotations },
  spec: { resource, ...more },
});
const stored = (...objects) =>
  objects.map((object) => ({
    object: { ...object, status: { id: `${object.metadata.name}-id` } },
    isFromFiles: true,
  }));
const written = (...objects) => objects.map((object) => ({ object, where: () => 'a.yaml:1' }));
const labels = (all) => all.map(({ object }) => labelOf(object));

const DETACH = { managedOptions: { onDelete: 'detach' } };
const network = objectOf('Network', 'lan', {});
const subnet = objectOf('Subnet', 'sub', { networkRef: 'lan', ipVersion: 4, cidr: '10.0.0.0/24' });
const port = objectOf('Port', 'eth', { networkRef: 'lan', addresses: [{ subnetRef: 'sub' }] });
const volume = objectOf('Volume', 'data', { size: 1 });
const server = objectOf('Server', 'web', {
  imageRef: 'name:cirros',
  flavorRef: 'name:m1.tiny',
  ports: [{ portRef: 'eth' }, { portRef: 'other' }],
  volumes: [{ volumeRef: 'data' }],
});
const stack = [network, subnet, port, volume, server];

describe('--replace', () => {
  const replace = (targets, objects = stack) =>
    replacementOf(targets, stored(...objects), written(...objects));

  test('a network takes its subnet and ports, and their server only lets go of them', () => {
    const { remade, interrupted } = replace(['network/lan']);
    expect(labels(remade)).toEqual(['Network/lan', 'Subnet/sub', 'Port/eth']);
    expect(interrupted).toMatchObject([{ object: { kind: 'Server' }, loses: ['Port/eth'] }]);
    expect(interrupted[0].manifest.object.spec.resource).toEqual({
      ...server.spec.resource,
      ports: [{ portRef: 'other' }],
    });
  });

  test('a server leaves its port and its volume', () => {
    expect(labels(replace(['server/web']).remade)).toEqual(['Server/web']);
  });

  test('data is lost only where its holder is named', () => {
    const objects = [volume, objectOf('VolumeSnapshot', 'then', { volumeRef: 'data' })];
    expect(() => replace(['volume/data'], objects)).toThrow('give --replace VolumeSnapshot/then too');
    expect(replace(['volume/data', 'volumesnapshot/then'], objects).remade).toHaveLength(2);
  });

  test('what could not be made again, or would be left behind, is refused', () => {
    expect(() => replacementOf(['network/lan'], stored(network, subnet), written(network))).toThrow(
      'Subnet/sub cannot outlive Network/lan, and is not in the files',
    );
    expect(() => replace(['volume/data'], [objectOf('Volume', 'data', { size: 1 }, DETACH)])).toThrow(
      'would be left behind',
    );
  });
});

describe('strays', () => {
  const keepers = (...given) =>
    Object.fromEntries(
      straysAmong(...given).map(({ object, namedBy }) => [labelOf(object), namedBy.toSorted()]),
    );

  test('one that is still named stays, and keeps what it names', () => {
    expect(keepers(stored(network, subnet, port, volume), written(port))).toEqual({
      'Network/lan': ['Port/eth', 'Subnet/sub'],
      'Subnet/sub': ['Port/eth'],
      'Volume/data': [],
    });
  });

  test('what kubectl applied is none', () => {
    expect(keepers([{ object: volume, isFromFiles: false }], [])).toEqual({});
  });

  test('a server that is spared keeps its port and its network', () => {
    expect(keepers(stored(...stack), [], holdsData)).toMatchObject({
      'Server/web': [],
      'Port/eth': ['Server/web'],
      'Subnet/sub': ['Port/eth'],
    });
  });

  test.for([
    objectOf('Volume', 'new', { size: 1 }, {}, { [ADOPT]: 'data-id' }),
    objectOf('Volume', 'new', undefined, { managementPolicy: 'unmanaged', import: { id: 'data-id' } }),
    objectOf('VolumeSnapshot', 'new', { volumeRef: 'id:data-id' }),
  ])('a resource that the files name by its ID does not go with its former object: %#', (heir) => {
    expect(keepers(stored(volume), written(heir))).toEqual({ 'Volume/data': [labelOf(heir)] });
    const detached = objectOf('Volume', 'data', { size: 1 }, DETACH);
    expect(keepers(stored(detached), written(heir))).toEqual({ 'Volume/data': [] });
  });

  test('a machine holds data, and so does an image that has no URL to come from', () => {
    const machine = { apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta1', kind: 'OpenStackMachine' };
    const image = (content) => objectOf('Image', 'golden', { content });
    const objects = [machine, image(undefined), image({ download: { url: 'https://a.invalid' } }), network];
    expect(objects.map(holdsData)).toEqual([true, true, false, false]);
  });
});

test('a file in a Windows code page is refused, and not applied with its letters lost', async () => {
  const bytes = Buffer.from('apiVersion: v1\nkind: Secret\nstringData: {password: café}\n', 'latin1');
  await expect(readManifests({ filename: ['-'] }, Readable.from([bytes]))).rejects.toThrow(
    '<stdin>:3: this is not UTF-8',
  );
});
