// Deleting a cluster. Its spec need not resolve, and one that never made anything goes with no cloud call.
import type { Index } from '../../engine/controller.ts';
import { describe, done, Interruption, waiting, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, isDeleting, withoutFinalizers, type KubeObject } from '../../kube/objects.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { member } from '../../resources/loadbalancer/member.ts';
import { waitingFor } from '../../resources/messages.ts';
import { machines } from '../api/core.ts';
import { openStackMachines } from '../api/kinds.ts';
import { isReleased, isResource } from '../family/children.ts';
import { adoptionsPending, isLeftByCapo, withWayOut } from '../family/inheritance.ts';
import { CLUSTER_NAME, isChild } from '../family/labels.ts';
import { inStages, passOnIdentity } from '../family/parent.ts';
import { secretReleaseWaits } from '../family/secret-copies.ts';
import { AUTHENTICATED } from '../family/verdicts.ts';
import { lookUpRouter } from '../lookups.ts';
import type { ProviderOptions } from '../options.ts';
import { applyAll, connect, report, type Subject } from './build.ts';
import { childKinds, prune, situationOf, type Run } from './children.ts';
import { OPENSTACK_ERROR, READY } from './conditions.ts';
import type { Search } from './find.ts';
import { findLeakedPorts, mayHaveLeakedPorts } from './leaked-ports.ts';
import { remaining } from './observe.ts';
import { childIn, roles } from './situation.ts';
import * as takeOver from './take-over.ts';

const { CLUSTER_FINALIZER } = takeOver;

export async function tearDown(ctx: Run, options: ProviderOptions, subject: Subject): Promise<Outcome> {
  const outcome = await firstWaits(ctx, options, subject).then(waiting, cloudOutcomeOf);
  if (outcome.state === 'done') {
    await ctx.editSelf((cluster) => withoutFinalizers(cluster, CLUSTER_FINALIZER));
    return done;
  }
  const reason = outcome.state === 'failed' ? OPENSTACK_ERROR : 'Deleting';
  const situation = await situationOf(ctx, subject);
  // Until the first child is let go, and until CAPO's resources have children, the status still holds.
  const isUnderWay = situation.children.some(isReleased) && !isLeftByCapo(ctx.self, CLUSTER_FINALIZER);
  const parts =
    ctx.self.status?.conditions?.filter(
      ({ type }) => isUnderWay && ![AUTHENTICATED, 'Paused'].includes(type),
    ) ?? [];
  await report(ctx, isUnderWay ? remaining(situation) : (ctx.self.status ?? {}), [
    ...parts.map(({ type }) => ({ type, status: false, reason: 'Deleting' })),
    { type: READY, status: false, reason, message: describe(outcome) },
  ]);
  return outcome;
}

/** The waits of the first stage that is unfinished. */
async function firstWaits(ctx: Run, options: ProviderOptions, subject: Subject): Promise<string[]> {
  const { identityRef } = subject.spec;
  const takingOver = (work: (search: Search) => Promise<string[]>) =>
    withWayOut(CLUSTER_FINALIZER, connect(ctx, options, subject).then(work));
  await passOnIdentity(ctx, childKinds, identityRef);
  return inStages([
    () => machinesLeft(ctx, subject.clusterName),
    async () =>
      isLeftByCapo(ctx.self, CLUSTER_FINALIZER) ? takingOver((search) => inherit(ctx, search)) : [],
    () => adoptions(ctx, subject),
    async () => {
      if (!mayHaveLeakedPorts(await situationOf(ctx, subject))) return [];
      return takingOver(async (search) => adopt(ctx, search, await findLeakedPorts(search)));
    },
    () => prune(ctx),
    () => membersLeft(ctx, subject.clusterName),
    async () => (identityRef.type === 'Secret' ? secretReleaseWaits(ctx, identityRef.name) : []),
  ]);
}

const byCluster: Index<KubeObject> = {
  keysOf: ({ metadata: { namespace, labels } }) =>
    labels?.[CLUSTER_NAME] ? [`${namespace} ${labels[CLUSTER_NAME]}`] : [],
};

/** An OpenStackMachine that has a finalizer may still have a server, even where its Machine has gone. */
const buildingIn: Index<KubeObject> = {
  keysOf: (machine) => (machine.metadata.finalizers?.length ? byCluster.keysOf(machine) : []),
};

async function machinesLeft(ctx: Run, clusterName: string): Promise<string[]> {
  const key = `${ctx.self.metadata.namespace} ${clusterName}`;
  const [first, ...others] = [
    ...(await ctx.members(machines, byCluster, key)),
    ...(await ctx.members(openStackMachines, buildingIn, key)),
  ];
  const more = others.length > 0 ? ' and others' : '';
  return first ? [`Waiting for ${first.kind}/${first.metadata.name}${more} to be deleted`] : [];
}

const leavingFrom: Index<KubeObject> = {
  keysOf: (child) => (isChild(child) && isDeleting(child) ? byCluster.keysOf(child) : []),
};

/** Those that machines had to leave in a load balancer in ERROR. They go when it does. */
async function membersLeft(ctx: Run, clusterName: string): Promise<string[]> {
  const found = await ctx.find(member, leavingFrom, `${ctx.self.metadata.namespace} ${clusterName}`);
  return found
    .filter((each) => hasFinalizer(each, member.finalizer))
    .map(({ kind, metadata }) => waitingFor(kind, metadata.name, 'deleted'));
}

async function adoptions(ctx: Run, subject: Subject): Promise<string[]> {
  return adoptionsPending((await situationOf(ctx, subject)).children.filter(isResource));
}

async function adopt(ctx: Run, search: Search, heirlooms: takeOver.Heirloom[]) {
  const [setback] = (
    await applyAll(
      ctx,
      search,
      heirlooms.map(({ husk }) => husk),
      heirlooms,
    )
  ).values();
  if (setback) throw new Interruption(setback);
  return adoptions(ctx, search);
}

/** A cluster that is deleted before it was ever taken over still takes with it what CAPO made. */
async function inherit(ctx: Run, search: Search): Promise<string[]> {
  const { cloud, reader, spec, cluster } = search;
  await takeOver.claimBastion(ctx, search);
  const waits = await adopt(ctx, search, await takeOver.findHeirlooms(search));
  if (waits.length > 0) return waits;

  if (childIn(search, roles.subnet) && !childIn(search, roles.routerInterface)) {
    const borrowed =
      spec.router && (cluster.status?.router?.id ?? (await lookUpRouter(cloud, reader, spec.router)).id);
    const joining = await adopt(ctx, search, await takeOver.findInterface(search, [], borrowed));
    if (joining.length > 0) return joining;
  }
  await ctx.editSelf(takeOver.asTakenOver);
  return [];
}
