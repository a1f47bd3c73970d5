import { defineController, type Context, type Controller } from '../../engine/controller.ts';
import { done, refuse, waiting, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, isDeleting, withoutFinalizers, type Kind } from '../../kube/objects.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { resourceKinds } from '../../resources/index.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { member } from '../../resources/loadbalancer/member.ts';
import { waitingFor } from '../../resources/messages.ts';
import { floatingIpAssociation } from '../../resources/network/floating-ip-association.ts';
import { clusters, machines, type Machine } from '../api/core.ts';
import {
  openStackClusters,
  openStackMachines,
  openStackServers,
  type OpenStackMachine,
  type OpenStackServer,
} from '../api/kinds.ts';
import { applyChild, childWrites, type Family } from '../family/children.ts';
import { familyKinds } from '../family/composition.ts';
import { isHalted, NOT_PAUSED } from '../family/halts.ts';
import { identityKinds } from '../family/identity.ts';
import { adoptionsPending, asComposed, isLeftByCapo, withWayOut } from '../family/inheritance.ts';
import { CLUSTER_NAME } from '../family/labels.ts';
import { asV1beta1, inStages, passOnIdentity, report, warnOfFaults } from '../family/parent.ts';
import { removeChildren } from '../family/removal.ts';
import { secretReleaseWaits } from '../family/secret-copies.ts';
import { notYet, type Verdict } from '../family/verdicts.ts';
import type { ProviderOptions } from '../options.ts';
import { SERVER_FINALIZER } from '../server/build.ts';
import { INVALID_MACHINE_SPEC } from '../server/spec.ts';
import { adoptMembers, applyIngress, ingressChildren, ingressKinds, leaveIngress } from './ingress.ts';
import {
  corrected,
  firstServerSpec,
  ingressOf,
  isControlPlane,
  laterServerSpec,
  providerIdOf,
  serverChild,
  type SpecifiedCluster,
} from './plan.ts';
import { departingMachineStatus, machineStatus, obstacleOf, type MachineFindings } from './status.ts';

export const MACHINE_FINALIZER = 'openstackmachine.infrastructure.cluster.x-k8s.io';

/** A machine and what is around it. Under namespace deletion, any of that may have gone first. */
interface Run {
  ctx: Context<OpenStackMachine>;
  options: ProviderOptions;
  family: Family;
  owner: Machine | undefined;
  cluster: SpecifiedCluster | undefined;
}

export function machineController(options: ProviderOptions): Controller {
  return defineController<OpenStackMachine, Kind, Kind>({
    name: 'openstackmachine',
    kind: openStackMachines,
    reads: [...resourceKinds, ...familyKinds, ...identityKinds, machines],
    writes: childWrites<Kind>([openStackServers, ...ingressKinds]),
    writesStatus: true,
    selects: (machine) => !isDeleting(machine) || hasFinalizer(machine, MACHINE_FINALIZER),
    lane: ({ metadata }) => JSON.stringify([openStackMachines.kind, metadata.labels?.[CLUSTER_NAME]]),

    async reconcile(ctx) {
      if (isBeingMoved(ctx.self)) return done;
      const { labels, ownerReferences } = ctx.self.metadata;
      const named = ownerReferences?.find(({ kind }) => kind === machines.kind);
      const owner = named && (await ctx.get(machines, named.name));
      const clusterName = owner?.spec.clusterName ?? labels?.[CLUSTER_NAME];
      if (await isHalted(ctx, clusterName, machines)) return done;
      const family = { clusterName, eventsTo: asV1beta1(ctx.self) };
      const run = { ctx, options, family, owner, cluster: await infrastructureOf(ctx, clusterName) };
      if (isDeleting(ctx.self)) return remove(run);
      warnOfFaults(ctx, family.eventsTo);
      return owner ? serve(run, owner) : waiting(['Waiting for a Machine to own it']);
    },
  });
}

async function infrastructureOf(ctx: Context, clusterName: string | undefined) {
  const ref = clusterName && (await ctx.get(clusters, clusterName))?.spec.infrastructureRef;
  const cluster =
    ref && ref.kind === openStackClusters.kind ? await ctx.get(openStackClusters, ref.name) : undefined;
  return cluster?.spec && { ...cluster, spec: cluster.spec };
}

async function serve(run: Run, owner: Machine): Promise<Outcome> {
  const { ctx, cluster } = run;
  const findings: MachineFindings = { server: await ownServer(ctx) };
  const failure = await applyServer(run, owner, findings).then(() => undefined, cloudOutcomeOf);
  const { server } = findings;
  if (failure && !server) findings.obstacle = obstacleOf(failure);
  const mayHaveBooted = ctx.self.spec?.providerID ?? ctx.self.status?.instanceID;
  findings.isUnused = !server && !mayHaveBooted && !isLeftByCapo(ctx.self, MACHINE_FINALIZER);
  if (failure?.state === 'failed')
    ctx.event({ type: 'Warning', reason: failure.reason, message: failure.message }, run.family.eventsTo);

  if (server && cluster && isControlPlane(owner)) {
    const interruption = await serveIngress({ ...run, cluster }, server).then(
      () => undefined,
      cloudOutcomeOf,
    );
    findings.ingress = { by: ingressOf(cluster.spec), children: await ingressChildren(ctx), interruption };
  }
  // Cluster API reads it as soon as the machine is provisioned, so it goes first.
  const instanceId = server?.status?.ready && server.status.instanceID;
  await ctx.editSelf((machine) => {
    const { spec } = machine;
    if (!instanceId || !spec || spec.providerID) return machine;
    return { ...machine, spec: { ...spec, providerID: providerIdOf(spec, instanceId) } };
  });
  const { status, statements } = machineStatus(ctx.self.status, findings);
  await report(ctx, status, [NOT_PAUSED, ...statements]);
  return (
    failure ??
    findings.ingress?.interruption ??
    waiting(instanceId ? [] : ['Waiting for the server to be ready'])
  );
}

/** The one that this machine owns, whether CAPO made it or we did. */
async function ownServer(ctx: Run['ctx']): Promise<OpenStackServer | undefined> {
  const server = await ctx.get(openStackServers, ctx.self.metadata.name);
  return server && serverChild(ctx.self, server.spec).inherits?.(server) ? server : undefined;
}

async function applyServer(
  { ctx, family, cluster }: Run,
  owner: Machine,
  findings: MachineFindings,
): Promise<void> {
  const machine = {
    ...ctx.self,
    spec: ctx.self.spec ?? refuse(INVALID_MACHINE_SPEC, 'the machine has no spec'),
  };
  const current = findings.server?.spec;
  findings.obstacle = current ? undefined : precondition(owner, cluster);
  const open = findings.server?.status?.correctableFields;
  const isNeeded = (!current || open) && !precondition(owner, cluster);
  const fresh = cluster && isNeeded ? firstServerSpec(machine, owner, cluster) : undefined;
  const spec = current
    ? laterServerSpec(machine, open && fresh ? corrected(current, open, fresh) : current, cluster)
    : fresh;
  if (!spec) return;
  // The control plane may have members to take over first.
  if (!isControlPlane(owner) || !isLeftByCapo(machine, MACHINE_FINALIZER)) await markComposed(ctx);
  findings.server = await applyChild(ctx, family, serverChild(machine, spec));
}

function precondition(owner: Machine, cluster: SpecifiedCluster | undefined): Verdict | undefined {
  if (!cluster?.status?.initialization?.provisioned) return notYet('WaitingForClusterInfrastructure');
  return owner.spec.bootstrap.dataSecretName ? undefined : notYet('WaitingForBootstrapData');
}

async function serveIngress(
  run: Run & { cluster: SpecifiedCluster },
  server: OpenStackServer,
): Promise<void> {
  if (isLeftByCapo(run.ctx.self, MACHINE_FINALIZER)) {
    await adoptMembers(run);
    await markComposed(run.ctx);
  }
  await applyIngress(run, server);
}

function markComposed(ctx: Run['ctx']): Promise<void> {
  return ctx.editSelf((machine) => asComposed(machine, MACHINE_FINALIZER));
}

async function remove(run: Run): Promise<Outcome> {
  const { ctx } = run;
  const outcome = await tearDown(run).then(waiting, cloudOutcomeOf);
  if (outcome.state === 'done') {
    await ctx.editSelf((machine) => withoutFinalizers(machine, MACHINE_FINALIZER));
    return done;
  }
  const [server, ingress] = [await ownServer(ctx), await ingressChildren(ctx)];
  const { status, statements } = departingMachineStatus(ctx.self.status, server, ingress, outcome);
  await report(ctx, status, [NOT_PAUSED, ...statements]);
  return outcome;
}

/** The endpoint stops sending traffic to a server before the server goes. */
async function tearDown(run: Run): Promise<string[]> {
  const { ctx, owner, cluster } = run;
  const identity = cluster?.spec.identityRef;
  await passOnIdentity(ctx, [member], identity);
  await passOnIdentity(
    ctx,
    [openStackServers, floatingIpAssociation],
    ctx.self.spec?.identityRef ?? identity,
  );
  if (isLeftByCapo(ctx.self, MACHINE_FINALIZER)) {
    // A cluster that is going takes its load balancer's members with it.
    if (cluster && !isDeleting(cluster) && (!owner || isControlPlane(owner)))
      await withWayOut(MACHINE_FINALIZER, adoptMembers({ ...run, cluster }));
    await markComposed(ctx);
  }
  return inStages([
    async () => adoptionsPending(await ingressChildren(ctx)),
    () => leaveIngress(ctx),
    () => removeChildren(ctx, [{ kind: openStackServers }]),
    () => removeInheritedServer(ctx),
    async () => (identity?.type === 'Secret' ? secretReleaseWaits(ctx, identity.name) : []),
  ]);
}

/** One that CAPO made is no child until the machine has been served once. */
async function removeInheritedServer(ctx: Run['ctx']): Promise<string[]> {
  const server = await ownServer(ctx);
  if (server && !isDeleting(server)) await ctx.delete(openStackServers, server);
  const hasWorkLeft = server && hasFinalizer(server, SERVER_FINALIZER);
  return hasWorkLeft ? [waitingFor(server.kind, server.metadata.name, 'deleted')] : [];
}
