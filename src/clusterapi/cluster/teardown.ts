// Deleting a cluster. Its spec need not resolve, and one that never made anything goes with no cloud call.
import type { Index } from '../../engine/controller.ts';
import { describe, done, Interruption, waiting, type Outcome } from '../../engine/outcome.ts';
import { withoutFinalizers, type KubeObject } from '../../kube/objects.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { resourceKinds } from '../../resources/index.ts';
import { machines } from '../api/core.ts';
import { openStackMachines, openStackServers } from '../api/kinds.ts';
import { guardsLeftOn } from '../family/children.ts';
import { credentialsRefOf } from '../family/identity.ts';
import { CLUSTER_NAME } from '../family/labels.ts';
import { lookUpRouter } from '../lookups.ts';
import type { ProviderOptions } from '../options.ts';
import { adoptionsPending, isLeftByCapo } from '../server/inheritance.ts';
import { applyAll, connect, report, type Subject } from './build.ts';
import { GROUNDWORK, LEAKED_PORTS, OCCUPANTS, prune, situationOf, type Run } from './children.ts';
import { OPENSTACK_ERROR, READY } from './conditions.ts';
import type { Search } from './find.ts';
import { findLeakedPorts, mayHaveLeakedPorts } from './leaked-ports.ts';
import type { Step } from './plan/step.ts';
import { childIn, isResource, isServer, roles } from './situation.ts';
import * as takeOver from './take-over.ts';

const { CLUSTER_FINALIZER } = takeOver;

export async function tearDown(ctx: Run, options: ProviderOptions, subject: Subject): Promise<Outcome> {
  const outcome = await firstWaits(ctx, options, subject).then(waiting, cloudOutcomeOf);
  if (outcome.state === 'done') {
    await ctx.editSelf((cluster) => withoutFinalizers(cluster, CLUSTER_FINALIZER));
    return done;
  }
  const reason = outcome.state === 'failed' ? OPENSTACK_ERROR : 'Deleting';
  await report(ctx, ctx.self.status ?? {}, [
    { type: READY, status: false, reason, message: describe(outcome) },
  ]);
  return outcome;
}

/** The waits of the first stage that is unfinished. */
async function firstWaits(ctx: Run, options: ProviderOptions, subject: Subject): Promise<string[]> {
  const { identityRef } = subject.spec;
  const search = () => connect(ctx, options, subject);
  await passOnIdentity(ctx, subject);
  const stages = [
    () => machinesLeft(ctx, subject.clusterName),
    async () => (isLeftByCapo(ctx.self, CLUSTER_FINALIZER) ? inherit(ctx, await search()) : []),
    () => adoptions(ctx, subject),
    () => prune(ctx, OCCUPANTS),
    async () => {
      if (!mayHaveLeakedPorts(await situationOf(ctx, subject))) return [];
      const around = await search();
      return adopt(ctx, around, await findLeakedPorts(around));
    },
    () => prune(ctx, [...LEAKED_PORTS, ...GROUNDWORK]),
    async () => (identityRef.type === 'Secret' ? guardsLeftOn(ctx, identityRef.name) : []),
  ];
  for (const stage of stages) {
    const waits = await stage();
    if (waits.length > 0) return waits;
  }
  return [];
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

/** Credentials that have lapsed are the usual reason for a deletion that is stuck, and naming others must end it. */
async function passOnIdentity(ctx: Run, subject: Subject): Promise<void> {
  const { identityRef } = subject.spec;
  const cloudCredentialsRef = credentialsRefOf(identityRef);
  const passOn = async (child: KubeObject) => {
    const kind = resourceKinds.find((each) => each.kind === child.kind);
    if (kind && isResource(child)) {
      await ctx.edit(kind, child, (now) => ({ ...now, spec: { ...now.spec, cloudCredentialsRef } }));
    } else if (isServer(child)) {
      await ctx.edit(openStackServers, child, (now) => ({
        ...now,
        spec: now.spec && { ...now.spec, identityRef },
      }));
    }
  };
  await Promise.all((await situationOf(ctx, subject)).children.map(passOn));
}

async function adoptions(ctx: Run, subject: Subject): Promise<string[]> {
  return adoptionsPending((await situationOf(ctx, subject)).children.filter(isResource));
}

async function adopt(ctx: Run, search: Search, heirlooms: takeOver.Heirloom[], more: Step[] = []) {
  const [setback] = (
    await applyAll(ctx, search, [...heirlooms.map(({ husk }) => husk), ...more], heirlooms)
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
    await adopt(ctx, search, [], await takeOver.findInterface(search, borrowed));
  }
  // A relation is recorded before anything else is done about it.
  const joined = childIn(await situationOf(ctx, search), roles.routerInterface);
  if (joined && !joined.status?.ownership?.id)
    return [`Waiting for ${joined.kind}/${joined.metadata.name} to be ready`];
  await ctx.editSelf(takeOver.asTakenOver);
  return [];
}
