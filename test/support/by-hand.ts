// A server as Horizon and Terraform boot one: Nova makes its port and its volumes, and deletes them with it.
import { expect } from 'vitest';
import { images } from '../../src/openstack/services/images.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { ADOPT } from '../../src/resources/ownership.ts';

/** `wait(check)` returns once the check passes. Gives the IDs of the server, its two volumes and its port. */
export async function bootByHand(api, networkId, wait) {
  const [image] = await images.find(api, { name: 'cirros' });
  const disk = { destination_type: 'volume', volume_size: 1, delete_on_termination: true };
  const { id: server } = await servers.create(api, {
    name: 'vm',
    flavorRef: '1',
    networks: [{ uuid: networkId }],
    block_device_mapping_v2: [
      { ...disk, source_type: 'image', uuid: image.id, boot_index: 0 },
      { ...disk, source_type: 'blank', boot_index: -1 },
    ],
  });
  await wait(async () => expect((await servers.get(api, server)).status).toBe('ACTIVE'));
  const attached = (await servers.get(api, server))['os-extended-volumes:volumes_attached'];
  const disks = await Promise.all(attached.map(({ id }) => volumes.get(api, id)));
  const [root, data] = ['true', 'false'].map((flag) => disks.find(({ bootable }) => bootable === flag).id);
  const [port] = await ports.list(api, { device_id: server });
  return { server, root, data, port: port.id };
}

/** As `moorage import --adopt` writes them: Volume/root, Volume/data, Port/nic and Server/vm, on `networkWithPorts`. */
export async function adoptServer(world, { server, root, data, port }, more = {}) {
  const adopt = (kind, name, id, resource) =>
    world.apply(
      kind,
      name,
      { spec: { cloudCredentialsRef: world.member, resource, ...more[name] } },
      { annotations: { [ADOPT]: id } },
    );
  await adopt('Volume', 'root', root, { size: 1, imageRef: 'name:cirros' });
  await adopt('Volume', 'data', data, { size: 1 });
  await adopt('Port', 'nic', port, { networkRef: 'net', addresses: [{ subnetRef: 'net' }] });
  await adopt('Server', 'vm', server, {
    flavorRef: 'name:m1.tiny',
    bootVolume: { volumeRef: 'root' },
    volumes: [{ volumeRef: 'data' }],
    ports: [{ portRef: 'nic' }],
  });
}
