// The ServerGroup that the machines of one control plane or MachineDeployment share.
//
// Its members are its owners, so a move and the garbage collector carry it along, and every change of membership is one
// conditional write. It is open while it has MEMBERS_FINALIZER. The last member takes that off before it deletes the
// group, so nobody joins a group that is about to go.
import { awaitsObject, type Cause } from '../../causes/index.ts';
import { digest } from '../../common/json.ts';
import type { Context, Index } from '../../engine/controller.ts';
import { Interruption, waitFor, waiting } from '../../engine/outcome.ts';
import { hasStatus } from '../../kube/client.ts';
import {
  apiVersionOf,
  hasFinalizer,
  isDeleting,
  withFinalizer,
  withMetadata,
  withoutFinalizers,
  type KubeObject,
  type ObjectOf,
} from '../../kube/objects.ts';
import { serverGroup } from '../../resources/compute/server-group.ts';
import { WATCH_FILTER } from '../../resources/labels.ts';
import { openStackMachines, type IdentityRef, type OpenStackMachineSpec } from '../api/kinds.ts';
import {
  CHILD_OF,
  CLUSTER_NAME,
  deletionWaits,
  envelope,
  idOf,
  isChild,
  isLost,
  passOnIdentity,
  problemOf,
} from '../family/index.ts';
import { identityOf, preconditionOf, serverOf, type MachineRun } from './plan.ts';

export const MEMBERS_FINALIZER = 'moorage.dev/members';

type Group = ObjectOf<typeof serverGroup>;
type Policy = NonNullable<NonNullable<OpenStackMachineSpec['serverGroup']>['policy']>;

/** Cluster API's labels for what has made a machine. A MachineDeployment's machines have their MachineSet's too. */
const MAKERS = ['deployment-name', 'pool-name', 'set-name'];

/** What a machine shares its group by. One that nothing has made is alone. */
export function setOf({ metadata: { name, labels = {} } }: KubeObject): { kind: string; name: string } {
  if (labels['cluster.x-k8s.io/control-plane'] !== undefined)
    return { kind: 'control-plane', name: 'controlplane' };
  const sets = MAKERS.map((kind) => ({ kind, name: labels[`cluster.x-k8s.io/${kind}`] ?? '' }));
  return sets.find((set) => set.name) ?? { kind: 'machine', name };
}

export function membersOf({ metadata }: KubeObject) {
  return (metadata.ownerReferences ?? []).filter(({ kind }) => kind === openStackMachines.kind);
}

/** Only the newest member gives the group its credentials, so that members with different ones do not take turns. */
const byMember: Index<Group> = {
  keysOf(group) {
    const keys = isChild(group)
      ? membersOf(group).map(({ name }) => `${group.metadata.namespace} ${name}`)
      : [];
    return [...keys, ...keys.slice(-1).map((key) => `${key} newest`)];
  },
};

function groupsOf(ctx: Context, suffix = ''): Promise<Group[]> {
  const { namespace, name } = ctx.self.metadata;
  return ctx.members(serverGroup, byMember, `${namespace} ${name}${suffix}`);
}

/** Keeps the machine in the group that its policy asks for. Returns the group's ID while its server may still need that. */
export async function joinServerGroup(run: MachineRun): Promise<string | undefined> {
  const { ctx } = run;
  const [server, identity, policy] = [serverOf(run), identityOf(run), run.spec.serverGroup?.policy];
  const joined = await groupsOf(ctx);
  for (const group of joined.length > 0 ? await groupsOf(ctx, ' newest') : [])
    if (identity) await passOnIdentity(ctx, serverGroup, group, identity);

  const isPlaced = server !== undefined && !server.status?.correctableFields?.includes('serverGroup');
  // A restored backup has lost its owners.
  if (isPlaced ? joined.length > 0 : preconditionOf(run)) return undefined;
  const wanted = policy && identity && (await groupFor(run, policy, identity));
  for (const group of joined) if (group.metadata.name !== wanted?.metadata.name) await leave(ctx, group);
  if (!wanted) return undefined;

  const group = await join(ctx, wanted);
  const id = isLost(group) ? undefined : idOf(group);
  if (id) return id;
  const wait = waiting([awaitsObject(serverGroup.kind, group.metadata.name, 'ready')]);
  throw new Interruption(problemOf(group) ?? wait);
}

/** Nova can change no group's policy, and a server can join none of another project: either makes another group. */
async function groupFor(run: MachineRun, policy: Policy, identity: IdentityRef): Promise<Group> {
  const { self, owner = self, clusterName = '', resyncPeriod } = run;
  const { namespace, labels } = self.metadata;
  const { projectId, region } = await (await run.openCloud(identity)).api.scope();
  const set = setOf(owner);
  const title = set.name.startsWith(`${clusterName}-`) ? set.name : `${clusterName}-${set.name}`;
  const readable = `${title.slice(0, 150)}-${policy}`.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  const filter = labels?.[WATCH_FILTER];
  return {
    apiVersion: apiVersionOf(serverGroup),
    kind: serverGroup.kind,
    metadata: {
      name: `${readable}-${digest([clusterName, set, projectId, region], 5)}`,
      namespace,
      labels: {
        [CHILD_OF]: self.kind,
        [CLUSTER_NAME]: clusterName,
        ...(filter !== undefined && { [WATCH_FILTER]: filter }),
      },
    },
    spec: {
      ...envelope(identity, resyncPeriod),
      resource: { name: `k8s-cluster-${namespace}-${readable}`, policy },
    },
  };
}

/** Returns the group with this machine in it, or ends the run. */
async function join(ctx: Context, wanted: Group): Promise<Group> {
  const { name } = wanted.metadata;
  const notYet = () => waitFor(awaitsObject(serverGroup.kind, name, 'created'));
  const existing = await ctx.get(serverGroup, name);
  if (!existing) {
    // Another member may have been faster. The watch will bring its object.
    return ctx
      .create(serverGroup, withMember(wanted, ctx.self))
      .catch((error: unknown) => (hasStatus(error, 409) ? notYet() : Promise.reject(error)));
  }
  const joined = await ctx.edit(serverGroup, existing, (group) => {
    // One that somebody has deleted goes on serving its members, unless it has nothing to serve them with.
    if (isDeleting(group) && !idOf(group)) return withoutFinalizers(group, MEMBERS_FINALIZER);
    const mayJoin = hasFinalizer(group, MEMBERS_FINALIZER) || isMember(group, ctx.self);
    return mayJoin ? withMember(group, ctx.self) : group;
  });
  if (!joined) return notYet();
  return hasFinalizer(joined, MEMBERS_FINALIZER) ? joined : waitFor(...deletionWaits(joined));
}

function isMember(group: Group, { metadata }: KubeObject): boolean {
  return membersOf(group).some(({ name }) => name === metadata.name);
}

function withMember(group: Group, { apiVersion, kind, metadata: { name, uid = '' } }: KubeObject): Group {
  const { ownerReferences = [] } = group.metadata;
  const owners = ownerReferences.some((owner) => owner.uid === uid)
    ? ownerReferences
    : [...othersThan(name, group), { apiVersion, kind, name, uid }];
  return withFinalizer(withMetadata(group, { ownerReferences: owners }), MEMBERS_FINALIZER);
}

function othersThan(name: string, { metadata: { ownerReferences = [] } }: Group) {
  return ownerReferences.filter((owner) => owner.kind !== openStackMachines.kind || owner.name !== name);
}

/** The last member stays an owner until the group has gone, so that it carries on after a crash. Returns that group. */
async function leave(ctx: Context, group: Group): Promise<Group | undefined> {
  const { name } = ctx.self.metadata;
  const left = await ctx.edit(serverGroup, group, (current) =>
    membersOf(current).some((member) => member.name !== name)
      ? withMetadata(current, { ownerReferences: othersThan(name, current) })
      : withoutFinalizers(current, MEMBERS_FINALIZER),
  );
  if (!left || hasFinalizer(left, MEMBERS_FINALIZER) || !isMember(left, ctx.self)) return undefined;
  if (!isDeleting(left)) await ctx.delete(serverGroup, left);
  return left;
}

/** For a machine whose server has gone. Returns the waits. */
export async function leaveServerGroups(run: MachineRun): Promise<Cause[]> {
  const { ctx } = run;
  const identity = identityOf(run);
  const waits: Cause[] = [];
  for (const group of await groupsOf(ctx)) {
    const going = (await leave(ctx, group)) && (await ctx.get(serverGroup, group.metadata.name));
    if (going && identity) await passOnIdentity(ctx, serverGroup, going, identity);
    if (going) waits.push(...deletionWaits(going));
  }
  return waits;
}
