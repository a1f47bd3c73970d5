// Nova deletes, with a server, the volumes that have `delete_on_termination` and the ports that it made itself.
// A server that Moorage booted has neither. One that was adopted, or added to by hand, may have both.
import { cloudAtWork } from '../../causes/index.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import type { Resource } from '../../openstack/collection.ts';
import { markOf } from '../../openstack/marks.ts';
import { ports, type Port } from '../../openstack/services/ports.ts';
import { detachVolume, KEEPS_VOLUMES, keepVolume } from '../../openstack/services/server-actions.ts';
import { servers, volumesOf, type Server } from '../../openstack/services/servers.ts';
import { isAttachedTo, volumes } from '../../openstack/services/volumes.ts';
import type { Env, Manager } from '../env.ts';
import { ownershipOf } from '../ownership.ts';
import { attachedPorts, volumesInOrder } from './holds.ts';

/** What has an object is kept unless that is going too. What has none is kept if it is marked, or was borrowed. */
function mustStay(
  manager: Manager | undefined,
  resource: Resource | undefined,
  isBorrowed: boolean,
): boolean {
  return manager ? !manager.isLeavingToo : isBorrowed || markOf(resource ?? {}) !== undefined;
}

/** Makes sure that deleting the server takes along nothing that is to stay, or ends the run. */
export async function spareAttachments(server: Server, env: Env): Promise<void> {
  const [volumeIds, atRisk] = await Promise.all([volumesAtRisk(server, env), portsAtRisk(server, env)]);
  if (volumeIds.length + atRisk.length === 0) return;
  // What follows disrupts the server, so the deletion must be able to follow it.
  if ((await env.cloud.refresh(servers, server.id, env.reader))?.locked)
    waitFor({ code: 'ServerLocked', id: server.id });
  await spareVolumes(server, volumeIds, env);
  // Nova would delete such a port on detaching it too. It finds its ports by their device, and cannot find these.
  for (const port of atRisk) {
    const { id } = port;
    await env.recordHolds({ port: [...env.held('port'), id] });
    const freed = await ports.update(env.api, port, { device_id: '', device_owner: '' });
    env.cloud.absorb(ports, id, freed, env.reader);
    env.event({
      type: 'Normal',
      reason: 'Spared',
      message: `Took port ${id} off the server, so that it stays`,
    });
  }
}

async function volumesAtRisk(server: Server, env: Env): Promise<string[]> {
  const atRisk = [];
  for (const { id, delete_on_termination } of server['os-extended-volumes:volumes_attached'] ?? []) {
    if (!delete_on_termination) continue;
    const [manager, volume] = [await env.managerOf('Volume', id), await env.read(volumes, id)];
    if (mustStay(manager, volume, env.held('volume').includes(id))) atRisk.push(id);
  }
  return atRisk;
}

/**
 * Nova does not say which ports it made. One that was free when its object got it is not one. A record of release 0.1, or
 * one that was erased, does not tell that, but Nova makes a port only after its server.
 */
function mayBeNovas(port: Port, server: Server, { record }: Manager): boolean {
  const isNoYounger = Date.parse(port.created_at ?? '') <= Date.parse(server.created ?? '');
  return record?.usedBefore ?? (record?.adopted !== undefined || !isNoYounger);
}

/** A port that we booted with is not Nova's either. */
async function portsAtRisk(server: Server, env: Env): Promise<Port[]> {
  const isOwnBoot = ownershipOf(env.object)?.usedBefore === false;
  const atRisk = [];
  for (const port of await attachedPorts(server, env)) {
    const manager = await env.managerOf('Port', port.id);
    const isBorrowed = env.held('port').includes(port.id);
    const isSafe = manager ? !mayBeNovas(port, server, manager) : isOwnBoot && isBorrowed;
    if (!isSafe && mustStay(manager, port, isBorrowed)) atRisk.push(port);
  }
  return atRisk;
}

async function spareVolumes(server: Server, ids: string[], env: Env): Promise<void> {
  const { api } = env;
  if (await api.hasMicroversion('compute', KEEPS_VOLUMES)) {
    for (const id of ids) {
      await keepVolume(api, server, id);
      env.event({ type: 'Normal', reason: 'Spared', message: `Told Nova to keep volume ${id}` });
    }
    return;
  }
  // An older Nova keeps only what has been detached, and a root volume cannot be.
  const root = server.image ? undefined : (await volumesInOrder(server, env))[0];
  if (root !== undefined && ids.includes(root)) refuse({ code: 'WouldDestroyVolume', id: root });
  for (const id of ids) {
    const label = `detach volume ${id}`;
    if (env.cloud.mirror(servers).isExpecting(server.id, label)) continue;
    if ((await env.cloud.refresh(volumes, id, env.reader))?.status === 'in-use')
      await detachVolume(api, server, id);
    env.cloud.expect(servers, server.id, { label, until: (now) => !now || !volumesOf(now).includes(id) });
    env.cloud.expect(volumes, id, { label, until: (now) => !isAttachedTo(now, server.id) });
  }
  if (ids.length > 0) waitFor(...ids.map((id) => cloudAtWork(`Waiting for volume ${id} to be detached`)));
}

/** Ends the run if detaching this port could delete what another object manages. */
export async function requireSurvivesDetach(server: Server, port: Port, env: Env): Promise<void> {
  const manager = await env.managerOf('Port', port.id);
  if (!manager || manager.isLeavingToo) return;
  // Release 0.1 did not record whether a port was in use when it was adopted.
  const { adopted, usedBefore = adopted !== undefined } = manager.record ?? {};
  const isYounger = !(Date.parse(port.created_at ?? '') < Date.parse(server.created ?? ''));
  if (usedBefore && isYounger)
    waitFor({ code: 'DetachWouldDelete', kind: 'Port', name: manager.object.metadata.name });
}
