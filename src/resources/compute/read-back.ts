import { sortBy } from '../../common/collections.ts';
import { volumesOf, type Server } from '../../openstack/services/servers.ts';
import { volumes } from '../../openstack/services/volumes.ts';
import type { Env } from '../definition.ts';
import { attachedPorts } from './holds.ts';

/** What an existing server was made from, and what is attached to it. */
export async function serverSpecOf(server: Server, env: Env) {
  const { flavor, image, key_name, server_groups } = server;
  const disks = volumesOf(server).map(async (id) => {
    const attachment = (await env.read(volumes, id))?.attachments.find(
      (each) => each.server_id === server.id,
    );
    return { volumeRef: id, device: attachment?.device ?? '' };
  });
  const attached = sortBy(await Promise.all(disks), ({ device }) => device).map(({ volumeRef }) => ({
    volumeRef,
  }));
  return {
    flavorRef: flavor?.id ?? `name:${flavor?.original_name}`,
    keypairRef: key_name,
    ports: (await attachedPorts(server, env)).map(({ id }) => ({ portRef: id })),
    bootVolume: image ? undefined : attached[0],
    volumes: attached.slice(image ? 0 : 1),
    schedulerHints: { serverGroupRef: server_groups?.[0] },
  };
}
