// Bringing a cluster's children to its plan, and telling how far they have come.
import { withConditions, type Statement } from '../../engine/conditions.ts';
import { describe, waitFor, waiting, type Outcome } from '../../engine/outcome.ts';
import { withAnnotations } from '../../kube/objects.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import type { OpenStackClusterStatus } from '../api/kinds.ts';
import { applyChild, isResource } from '../family/children.ts';
import { NOT_PAUSED } from '../family/halts.ts';
import { openCloud } from '../family/identity.ts';
import { adoptionsPending, isLeftByCapo } from '../family/inheritance.ts';
import { asV1beta1, passOnIdentity } from '../family/parent.ts';
import { isAmong } from '../family/removal.ts';
import { AUTHENTICATED } from '../family/verdicts.ts';
import type { ProviderOptions } from '../options.ts';
import { findBastionRefusal } from './bastion-replacement.ts';
import { childKinds, familyOf, prune, situationOf, type Run } from './children.ts';
import { judge, OPENSTACK_ERROR, READY, statementOf } from './conditions.ts';
import { reopened, unusedFields } from './correctable.ts';
import { concerning, find, Setback, type Search } from './find.ts';
import { findOrphanedPorts } from './leaked-ports.ts';
import { ownAddress } from './plan/addresses.ts';
import { ALLOCATED_HOST, endpointHost } from './plan/endpoint.ts';
import { inputsOf, planCluster } from './plan/index.ts';
import type { Inputs, Step } from './plan/step.ts';
import { roles, type Found, type Situation } from './situation.ts';
import {
  asTakenOver,
  claimBastion,
  CLUSTER_FINALIZER,
  findHeirlooms,
  findInterface,
  withOurFinalizer,
  type Heirloom,
} from './take-over.ts';
import { apiPortOf } from './wishes.ts';

export type Subject = Pick<Situation, 'spec' | 'clusterName'>;

export async function build(ctx: Run, options: ProviderOptions, subject: Subject): Promise<Outcome> {
  try {
    return await converge(ctx, options, subject);
  } catch (error) {
    const { type, cause } = error instanceof Setback ? error : new Setback(READY, error);
    const outcome = cloudOutcomeOf(cause);
    const hitch = { message: describe(outcome), failed: true };
    const isBorrowed =
      type === 'RouterReady' || (type === 'NetworkReady' && !subject.spec.managedSubnets?.length);
    const correctableFields = unusedFields(await situationOf(ctx, subject));
    await report(ctx, { ...ctx.self.status, correctableFields }, [
      statementOf({ type: AUTHENTICATED }),
      ...(type === 'BastionReady' ? [] : [statementOf({ type: READY, hitch })]),
      statementOf({ type, hitch: isBorrowed ? { ...hitch, reason: OPENSTACK_ERROR } : hitch }),
    ]);
    return outcome;
  }
}

export async function connect(ctx: Run, { clouds }: ProviderOptions, subject: Subject): Promise<Search> {
  const cloud = await openCloud(ctx, clouds, subject.spec.identityRef);
  await cloud.api.scope();
  const warn = (reason: string, message: string) =>
    ctx.event({ type: 'Warning', reason, message }, asV1beta1(ctx.self));
  return { ...(await situationOf(ctx, subject)), cloud, reader: ctx.reader, warn };
}

async function converge(ctx: Run, options: ProviderOptions, subject: Subject): Promise<Outcome> {
  const connected = await concerning(AUTHENTICATED, connect(ctx, options, subject));
  await ctx.editSelf(withOurFinalizer);
  const takingOver = isLeftByCapo(ctx.self, CLUSTER_FINALIZER);
  if (takingOver) await concerning('BastionReady', claimBastion(ctx, connected));
  const search = takingOver ? { ...connected, ...(await situationOf(ctx, subject)) } : reopened(connected);
  const heirlooms = takingOver
    ? [...(await findHeirlooms(search)), ...(await findOrphanedPorts(ctx, search))]
    : [];
  const found = withOwnAddresses(await find(search), heirlooms);
  // Without an external network CAPO joins no router, so an interface would be somebody else's.
  if (takingOver && found.externalNetwork)
    heirlooms.push(...(await findInterface(search, heirlooms, found.router?.id)));

  found.bastionRefusal = await findBastionRefusal(ctx, search, inputsOf(search, found, options.syncPeriodMs));
  if (found.bastionRefusal) await passOnIdentity(ctx, childKinds, subject.spec.identityRef);
  const plan = planCluster(inputsOf(search, found, options.syncPeriodMs));
  const steps = Object.values(plan).flat();
  const needless = heirlooms
    .map(({ husk }) => husk)
    .filter((husk) => !steps.some(({ role }) => role === husk.role));
  const setbacks = await applyAll(ctx, search, [...steps, ...needless], heirlooms);

  const inputs = inputsOf(
    { ...(await situationOf(ctx, subject)), cluster: search.cluster },
    found,
    options.syncPeriodMs,
  );
  const adoptions = adoptionsPending(inputs.children.filter(isResource));
  const isAllOurs = heirlooms.length + adoptions.length === 0;
  if (takingOver && isAllOurs) await ctx.editSelf(asTakenOver);
  const isPlanned = isAmong(steps.filter(({ replaces }) => !replaces));
  // CAPO's leaked ports stay until the cluster goes.
  const leaving = isAllOurs ? await prune(ctx, (child) => isPlanned(child) || child.kind === 'Port') : [];

  const { statements, reachable, ready, hitches } = judge(inputs, plan, setbacks);
  if (reachable) await publishEndpoint(ctx, inputs);
  const initialization = ready ? { provisioned: true } : inputs.status.initialization;
  const correctableFields = !ready && hitches.some(({ failed }) => failed) ? unusedFields(inputs) : undefined;
  await report(ctx, { ...inputs.status, initialization, correctableFields }, statements);
  const retried = [...setbacks.values(), found.bastionRefusal?.outcome].find(
    (outcome) => outcome?.state === 'failed' && outcome.retry,
  );
  return retried ?? waiting([...hitches.map(({ message }) => message), ...leaving]);
}

/** An address that CAPO allocated is not borrowed, though the endpoint names it and it exists. */
function withOwnAddresses(found: Found, heirlooms: readonly Heirloom[]): Found {
  const own = ({ name }: { name: string }) => {
    const address = heirlooms.find(({ husk }) => husk.role === name)?.address;
    return address ? { address } : undefined;
  };
  return {
    ...found,
    apiAddress: own(roles.apiAddress) ?? found.apiAddress,
    bastionAddress: own(roles.bastionAddress) ?? found.bastionAddress,
  };
}

/** Writes every child that can be written, all at once. Returns how it ended for those that were refused. */
export async function applyAll(
  ctx: Run,
  situation: Situation,
  steps: readonly Step[],
  heirlooms: readonly Heirloom[],
): Promise<Map<Step, Outcome>> {
  const setbacks = new Map<Step, Outcome>();
  const apply = async (step: Step) => {
    const adopt = heirlooms.find(({ husk }) => husk.role === step.role)?.id;
    await applyChild(ctx, familyOf(situation), { ...step, adopt }).catch((error: unknown) =>
      setbacks.set(step, cloudOutcomeOf(error)),
    );
  };
  await Promise.all(steps.filter(({ hitch, replaces }) => !hitch && !replaces).map(apply));
  return setbacks;
}

async function publishEndpoint(ctx: Run, inputs: Inputs): Promise<void> {
  const host = endpointHost(inputs) ?? waitFor('Waiting for the control plane endpoint');
  const allocated = host === ownAddress(inputs, roles.apiAddress);
  await ctx.editSelf((cluster) => {
    const { spec } = cluster;
    // A hosted control plane may have given its own in the meantime.
    const controlPlaneEndpoint = spec?.controlPlaneEndpoint?.host
      ? spec.controlPlaneEndpoint
      : { host, port: apiPortOf(inputs.spec) };
    const published = { ...cluster, spec: spec && { ...spec, controlPlaneEndpoint } };
    return allocated ? withAnnotations(published, { [ALLOCATED_HOST]: host }) : published;
  });
}

export function report(ctx: Run, status: OpenStackClusterStatus, statements: Statement[]): Promise<void> {
  const { spec, metadata } = ctx.self;
  const at = { generation: metadata.generation, now: ctx.clock.now() };
  const conditions = withConditions(status.conditions, [NOT_PAUSED, ...statements], at).filter(
    ({ type }) => type !== 'BastionReady' || spec?.bastion?.enabled,
  );
  return ctx.writeStatus({ ...status, conditions });
}
