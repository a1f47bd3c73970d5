import type { Server } from '../../openstack/services/servers.ts';
import type { Env } from '../env.ts';
import { attachedPorts, volumesInOrder } from './holds.ts';

/** What an existing server was made from, and what is attached to it. */
export async function serverSpecOf(server: Server, env: Env) {
  const { flavor, image, key_name, server_groups } = server;
  const attached = (await volumesInOrder(server, env)).map((volumeRef) => ({ volumeRef }));
  return {
    flavorRef: flavor?.id ?? `name:${flavor?.original_name}`,
    keypairRef: key_name,
    powerState: server.status === 'SHUTOFF' ? 'Off' : undefined,
    ports: (await attachedPorts(server, env)).map(({ id }) => ({ portRef: id })),
    bootVolume: image ? undefined : attached[0],
    volumes: attached.slice(image ? 0 : 1),
    schedulerHints: { serverGroupRef: server_groups?.[0] },
  };
}
