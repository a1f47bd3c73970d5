// Finding what CAPO made for a server: by the IDs that it recorded, and else by the names that it gives.
import { invalidSpec } from '../../causes/index.ts';
import { Interruption, refuse } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import type { Api } from '../../openstack/api.ts';
import type { Attributes, Collection, Resource } from '../../openstack/collection.ts';
import { markOf } from '../../openstack/marks.ts';
import { findExactly } from '../../openstack/searches.ts';
import { ports } from '../../openstack/services/ports.ts';
import { servers } from '../../openstack/services/servers.ts';
import { trunks } from '../../openstack/services/trunks.ts';
import { volumes } from '../../openstack/services/volumes.ts';
import { openStackMachines, type ResolvedInstance } from '../api/kinds.ts';
import {
  hasFailed,
  isLeftByCapo,
  isObjectOf,
  isResource,
  ownerOf,
  type Inheritance,
} from '../family/index.ts';
import { partsOf, type ServerRun } from '../server/parts.ts';
import { childrenIn, planServer, type Part, type ServerPlan } from '../server/plan.ts';
import { resolveServer, traitsOf } from '../server/resolve.ts';

export async function takeOverServer(run: ServerRun): Promise<Inheritance | undefined> {
  const { ctx, self } = run;
  const parts = partsOf(run);
  if (parts.server && !isLeftByCapo(self)) return undefined;
  const instanceId = await knownInstanceId(run);
  // One that has booted and has no Server child is found in the same way, so that it is never made twice.
  const hasLostChild = instanceId !== undefined && !isDeleting(self);
  if (!isLeftByCapo(self) && !hasLostChild) return undefined;

  const cloud = await run.openCloud();
  const { resolved, problems } = await resolveServer(cloud, ctx, self, parts);
  const passing = problems.find((problem) => hasFailed(problem) && problem.retry);
  if (passing && isDeleting(self)) throw new Interruption(passing);
  // What it was made from may be gone, and a child that only deletes never looks at that.
  const {
    imageID = 'unknown',
    flavorID = 'unknown',
    serverGroupID = self.spec.serverGroup && 'unknown',
  } = resolved;
  const assumed = isDeleting(self)
    ? { imageID, flavorID, serverGroupID, ports: resolved.ports ?? [] }
    : resolved;
  const plan = planServer(self, assumed, await traitsOf(cloud, resolved, parts));
  const portIds = self.status?.resources?.ports?.map(({ id }) => id) ?? [];
  const leftovers = await findLeftovers(cloud.api, plan, { instanceId, portIds, resolved });
  const found = childrenIn(plan)
    .filter(({ name }) => leftovers.has(name))
    .map((part) => ({ ...part, adopt: leftovers.get(part.name) }));
  if (!isDeleting(self)) return { children: found, isPartial: problems.length > 0 };
  const working = run.children.filter(
    (child) => !isDeleting(child) || (isResource(child) && child.status?.id),
  );
  return {
    children: found.filter((part) => part.adopt && !working.some((child) => isObjectOf(part, child))),
  };
}

/** The Nova server that this object is known to have had. A machine's `providerID` outlives a move. */
async function knownInstanceId({ ctx, self }: ServerRun): Promise<string | undefined> {
  if (self.status?.instanceID) return self.status.instanceID;
  const machine = await ownerOf(ctx, openStackMachines);
  return machine?.spec?.providerID?.match(/^openstack:\/\/[^/]*\/(.+)$/)?.[1] ?? machine?.status?.instanceID;
}

interface Records {
  instanceId: string | undefined;
  /** CAPO makes ports one after another, so these are the first of the spec's. */
  portIds: readonly string[];
  resolved: ResolvedInstance;
}

/** The IDs to adopt, by child. A resource with a mark has none here: if it is the child's, the child finds it. */
type Leftovers = Map<string, string | undefined>;

async function findLeftovers(api: Api, plan: ServerPlan, records: Records): Promise<Leftovers> {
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
        invalidSpec(
          `more than one ${collection.noun} could be ${name} (${ids.join(', ')}): rename the others`,
        ),
      );
    }
    if (namesakes.length > 0) found.set(part.name, ids[0]);
    return ids[0];
  }
  const recorded = (part: Part, id: string) => found.set(part.name, id).get(part.name);
  const sameName = ({ spec }: Part) => ({ name: spec.resource.name });
  const isOurs = (serverId: string) => !serverId || serverId === (records.instanceId ?? serverId);

  const portIds = await Promise.all(
    plan.ports.map(async (port, n) => {
      const known = records.portIds[n];
      const wanted = { ...sameName(port), network_id: records.resolved.ports?.[n]?.networkID };
      const id = known
        ? recorded(port, known)
        : await search(port, ports, wanted, (each) => isOurs(each.device_id));
      const trunk = plan.trunks[n];
      const isOnPort = () => id !== undefined;
      if (trunk && id) await search(trunk, trunks, { port_id: id }, isOnPort, isOnPort);
      else if (trunk) await search(trunk, trunks, sameName(trunk), (each) => Boolean(markOf(each)));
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
    instanceId = await search(plan.server, servers, sameName(plan.server), fits);
  }
  await Promise.all(
    plan.volumes.map((volume) =>
      search(
        volume,
        volumes,
        sameName(volume),
        ({ attachments }) => attachments.every(({ server_id }) => server_id === instanceId),
        ({ attachments }) => attachments.length > 0,
      ),
    ),
  );
  return found;
}
