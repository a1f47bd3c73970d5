// The ports and volumes that a server has taken, and what they should come to show.
import { sortBy } from '../../common/collections.ts';
import { isList, isRecord } from '../../common/json.ts';
import { isDeleting } from '../../kube/objects.ts';
import { devicePorts, ports } from '../../openstack/services/ports.ts';
import { servers, volumesOf, type Server } from '../../openstack/services/servers.ts';
import { isAttachedTo, volumes } from '../../openstack/services/volumes.ts';
import type { Env } from '../env.ts';
import type { Hold } from '../holds.ts';
import { ORC_GROUP } from '../kind.ts';
import type { Ref } from '../refs.ts';
import type { ServerSpec } from './server-spec.ts';

export function portRefs(spec: ServerSpec): Ref[] {
  return spec.ports.flatMap(({ portRef }) => portRef ?? []);
}

export function bootVolumeRefs({ bootVolume, blockDevices = [] }: ServerSpec): Ref[] {
  return [bootVolume, ...blockDevices].flatMap((device) => device?.volumeRef ?? []);
}

export async function portHold(env: Env, { id, name }: Ref, serverId?: string): Promise<Hold> {
  const device = (await env.read(ports, id))?.device_id;
  const takenBy = device && device !== serverId ? { holder: 'the OpenStack device', id: device } : undefined;
  return { kind: 'port', id, label: `Port/${name}`, takenBy };
}

export async function volumeHold(env: Env, { id, name }: Ref, serverId?: string): Promise<Hold> {
  const volume = await env.read(volumes, id);
  const other = volume?.attachments.find((attachment) => attachment.server_id !== serverId);
  const takenBy = other && { holder: 'the OpenStack server', id: String(other.server_id) };
  return { kind: 'volume', id, label: `Volume/${name}`, shared: volume?.multiattach, takenBy };
}

export function holdsForBoot(spec: ServerSpec, env: Env): Promise<Hold[]> {
  const allVolumes = [...bootVolumeRefs(spec), ...(spec.volumes ?? []).map(({ volumeRef }) => volumeRef)];
  return Promise.all([
    ...portRefs(spec).map((port) => portHold(env, port)),
    ...allVolumes.map((volume) => volumeHold(env, volume)),
  ]);
}

/**
 * Ends the run while another server has one of these and means to keep it, so that nothing is given up for what cannot
 * be had. Two servers can still swap theirs.
 */
export async function requireObtainable(
  env: Env,
  refs: Ref[],
  holdOf: (ref: Ref) => Promise<Hold>,
): Promise<void> {
  for (const ref of refs) {
    const hold = await holdOf(ref);
    if (!hold.takenBy || hold.shared) continue;
    const holder = (await env.managerOf('Server', hold.takenBy.id))?.object;
    const named = holder?.spec.resource?.[`${hold.kind}s`];
    const keeps =
      isList(named) && named.some((each) => isRecord(each) && each[`${hold.kind}Ref`] === ref.name);
    if (!holder || keeps) await env.hold([hold]);
  }
}

/** Empty while it builds: Nova is still plugging them in. */
export async function attachedPorts(server: Server, env: Env) {
  return server.status === 'BUILD' ? [] : ((await env.read(devicePorts, server.id)) ?? []);
}

/** By their device names, so a root volume comes first. */
export async function volumesInOrder(server: Server, env: Env): Promise<string[]> {
  const disks = volumesOf(server).map(async (id) => {
    const attachment = (await env.read(volumes, id))?.attachments.find(
      (each) => each.server_id === server.id,
    );
    return { id, device: attachment?.device ?? '' };
  });
  return sortBy(await Promise.all(disks), ({ device }) => device).map(({ id }) => id);
}

/** Once the server is gone it cannot be asked what it had, so that goes on record first. */
export async function rememberAttachments(server: Server, env: Env): Promise<void> {
  const attached = (await attachedPorts(server, env)).map(({ id }) => id);
  await env.recordHolds({
    port: [...env.held('port'), ...attached],
    volume: [...env.held('volume'), ...volumesOf(server)],
  });
}

const JUST_SEEN_MS = 1000;

/** A Port's own, and the guard of its Server. */
const LAST_FINALIZERS = [`${ORC_GROUP}/port`, `${ORC_GROUP}/server`];

/** Whether the port is deleted as soon as the server has gone, so that nobody needs to see it come free. */
async function goesNext(portId: string, env: Env): Promise<boolean> {
  const port = await env.managerOf('Port', portId);
  const finalizers = port?.object.metadata.finalizers ?? [];
  return (
    port?.isLeavingToo === true &&
    isDeleting(port.object) &&
    finalizers.every((finalizer) => LAST_FINALIZERS.includes(finalizer))
  );
}

/** None while the server builds or is being deleted: looks at them would double those at the server, and gain little. */
async function portsToFollow(
  server: Server | undefined,
  id: string | undefined,
  env: Env,
): Promise<string[]> {
  if (server?.status === 'BUILD' || (server && servers.isDeleting?.(server))) return [];
  const held: string[] = [];
  for (const each of env.held('port')) if (server || !(await goesNext(each, env))) held.push(each);
  if (server?.status === 'ACTIVE') {
    // Its holds include what it has yet to attach or has just detached. Those have their own watch.
    const plugged = await attachedPorts(server, env);
    return held.filter((each) => plugged.some((port) => port.id === each));
  }
  // A port that was never seen on the server may be known only from before the build.
  await Promise.all(
    held.map(
      async (each) => (await env.read(ports, each))?.device_id === id || env.read(ports, each, JUST_SEEN_MS),
    ),
  );
  return held;
}

/** Says what the server's state means for each thing that it holds. Nothing here depends on how it got there. */
export async function touchHeld(server: Server | undefined, env: Env): Promise<unknown> {
  const id = server?.id ?? env.object.status?.id;
  const leaving = !server || servers.isDeleting?.(server) === true;
  const label = `server ${id} ${server && leaving ? 'deleting' : server?.status}`;
  const letsGo = leaving || server.status === 'ERROR';
  const isUp = server?.status === 'ACTIVE';
  if (!letsGo && !isUp && server.status !== 'BUILD') return;

  const portIds = await portsToFollow(server, id, env);
  const volumeIds = env.held('volume').filter((volume) => letsGo || volumesOf(server).includes(volume));
  return Promise.all([
    ...portIds.map((portId) =>
      env.touch(ports, portId, {
        label,
        until: (port) =>
          !port ||
          (letsGo
            ? port.device_id !== id
            : port.device_id === id && (port.status === 'ACTIVE' || !port.admin_state_up)),
      }),
    ),
    ...volumeIds.map((volumeId) =>
      env.touch(volumes, volumeId, {
        label,
        until: (volume) => !volume || (letsGo ? !isAttachedTo(volume, id) : isAttachedTo(volume, id)),
      }),
    ),
  ]);
}
