// Finding what CAPO made for a server: by the IDs that it recorded, and else by the names that it gives.
import type { Context } from '../../engine/controller.ts';
import { refuse } from '../../engine/outcome.ts';
import type { Api } from '../../openstack/api.ts';
import type { Attributes, Collection, Resource } from '../../openstack/collection.ts';
import { markOf } from '../../openstack/marks.ts';
import { findExactly } from '../../openstack/searches.ts';
import { ports } from '../../openstack/services/ports.ts';
import { servers } from '../../openstack/services/servers.ts';
import { trunks } from '../../openstack/services/trunks.ts';
import { volumes } from '../../openstack/services/volumes.ts';
import { INVALID } from '../../resources/messages.ts';
import { openStackMachines, type OpenStackServer, type ResolvedInstance } from '../api/kinds.ts';
import type { Leftovers, Part, ServerPlan } from './plan.ts';

/** The Nova server that this object is known to have had. A machine's `providerID` outlives a move. */
export async function knownInstanceId(ctx: Context<OpenStackServer>): Promise<string | undefined> {
  const { metadata, status } = ctx.self;
  if (status?.instanceID) return status.instanceID;
  const owner = metadata.ownerReferences?.find(({ kind }) => kind === openStackMachines.kind);
  const machine = owner && (await ctx.get(openStackMachines, owner.name));
  return machine?.spec?.providerID?.match(/^openstack:\/\/[^/]*\/(.+)$/)?.[1] ?? machine?.status?.instanceID;
}

export interface Records {
  instanceId: string | undefined;
  /** CAPO makes ports one after another, so these are the first of the spec's. */
  portIds: readonly string[];
  resolved: ResolvedInstance;
}

export async function findLeftovers(api: Api, plan: ServerPlan, records: Records): Promise<Leftovers> {
  const found: Leftovers = new Map();
  const { projectId } = await api.scope();

  async function search<W extends Resource>(
    part: Part,
    collection: Collection<W>,
    wanted: Attributes,
    fits: (resource: W) => boolean,
    /** What hangs on our port or server is ours, even with the mark of an earlier installation. */
    isTied: (resource: W) => boolean = () => false,
  ): Promise<string | undefined> {
    const namesakes = (await findExactly(api, collection, wanted)).filter(
      (resource) => (collection.projectOf?.(resource) ?? projectId) === projectId && fits(resource),
    );
    const ids = namesakes.filter((resource) => isTied(resource) || !markOf(resource)).map(({ id }) => id);
    if (ids.length > 1) {
      const { name } = part.spec.resource;
      refuse(
        INVALID,
        `more than one ${collection.noun} could be ${name} (${ids.join(', ')}): rename the others`,
      );
    }
    if (namesakes.length > 0) found.set(part.name, ids[0]);
    return ids[0];
  }
  const recorded = (part: Part, id: string) => found.set(part.name, id).get(part.name);
  const nameOf = ({ spec }: Part) => ({ name: spec.resource.name });
  const isOurs = (serverId: string) => !serverId || serverId === (records.instanceId ?? serverId);

  const portIds = await Promise.all(
    plan.ports.map(async (port, n) => {
      const known = records.portIds[n];
      const wanted = { ...nameOf(port), network_id: records.resolved.ports?.[n]?.networkID };
      const id = known
        ? recorded(port, known)
        : await search(port, ports, wanted, (each) => isOurs(each.device_id));
      const trunk = plan.trunks[n];
      const isOnPort = () => id !== undefined;
      if (trunk && id) await search(trunk, trunks, { port_id: id }, isOnPort, isOnPort);
      else if (trunk) await search(trunk, trunks, nameOf(trunk), (each) => Boolean(markOf(each)));
      return id;
    }),
  );

  // CAPO makes volumes and the server only once it has all the ports. Without them, a namesake is another's.
  if (!records.instanceId && !portIds.every(Boolean)) return found;
  let instanceId = records.instanceId;
  if (plan.server && instanceId) recorded(plan.server, instanceId);
  else if (plan.server) {
    const device = portIds[0] && (await ports.get(api, portIds[0]))?.device_id;
    // A server that has ever come up without our port is another's.
    const fits = ({ id, status }: Resource & { status: string }) =>
      device ? id === device : ['BUILD', 'ERROR'].includes(status);
    instanceId = await search(plan.server, servers, nameOf(plan.server), fits);
  }
  await Promise.all(
    plan.volumes.map((volume) =>
      search(
        volume,
        volumes,
        nameOf(volume),
        ({ attachments }) => attachments.every(({ server_id }) => server_id === instanceId),
        ({ attachments }) => attachments.length > 0,
      ),
    ),
  );
  return found;
}
