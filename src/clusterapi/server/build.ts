// One pass at bringing an OpenStackServer's children to its spec.
import type { Context } from '../../engine/controller.ts';
import { Interruption, refuse } from '../../engine/outcome.ts';
import { isDeleting } from '../../kube/objects.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { lacksTags } from '../../openstack/services/neutron.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import type { OpenStackServer, ResolvedInstance } from '../api/kinds.ts';
import { inNewSpelling } from '../api/port-security.ts';
import { authenticate } from '../family/authenticate.ts';
import { isStalled, mayExist } from '../family/causes.ts';
import { isResource, type Family } from '../family/children.ts';
import { openCloud } from '../family/identity.ts';
import { asComposed, isLeftByCapo } from '../family/inheritance.ts';
import { CLUSTER_NAME } from '../family/labels.ts';
import { applyAll, asV1beta1, resyncPeriodOf } from '../family/parent.ts';
import { isAmong, removeChildren } from '../family/removal.ts';
import type { ProviderOptions } from '../options.ts';
import { anticipateInterfaces, nodeAddresses, readInterfaces } from './addresses.ts';
import { unusedFields } from './correctable.ts';
import { everyPart, partKinds, partRoles, partsOf, type Parts } from './parts.ts';
import {
  childrenIn,
  dueChildren,
  planServer,
  type CloudTraits,
  type ServerPlan,
  type SpecifiedServer,
} from './plan.ts';
import { associationFor, chooseTarget, claimAddress, isMissingPool } from './pool-address.ts';
import { resolveServer } from './resolve.ts';
import { INVALID_MACHINE_SPEC } from './spec.ts';
import { portIdsIn, stateOf, type Findings } from './status.ts';
import { findLeftovers, knownInstanceId } from './take-over.ts';

export const SERVER_FINALIZER = 'openstackserver.infrastructure.cluster.x-k8s.io';

type Run = Context<OpenStackServer>;

export async function build(ctx: Run, options: ProviderOptions, findings: Findings): Promise<void> {
  const object = specified(ctx.self);
  const { identityRef, floatingIPPoolRef } = object.spec;
  const inherited = isLeftByCapo(object, SERVER_FINALIZER);
  if (!inherited) await ctx.editSelf((server) => asComposed(server, SERVER_FINALIZER));
  const cloud = await authenticate(
    ctx,
    options,
    identityRef,
    (verdict) => (findings.authentication = verdict),
  );
  const parts = await partsOf(ctx);
  findings.addresses = await addressesOf(ctx, cloud, parts);

  const instanceId = parts.server ? undefined : await knownInstanceId(ctx);
  const mayHaveLeftovers = inherited || instanceId !== undefined;
  const unused = mayHaveLeftovers ? [] : unusedFields(object, parts);
  const isAnyStalled = everyPart(parts).some(isStalled);
  const open = isAnyStalled || object.status?.correctableFields ? unused : [];

  const [{ resolved, problems }, pool] = await Promise.all([
    resolveServer(cloud, ctx, object, parts, open),
    floatingIPPoolRef && claimAddress(ctx, floatingIPPoolRef).catch(cloudOutcomeOf),
  ]);
  const lacksPool = typeof pool === 'object' && (await isMissingPool(ctx, floatingIPPoolRef));
  const correctable = isAnyStalled || lacksPool || problems.length > 0 ? unused : [];
  Object.assign(findings, { resolved, problems, pool, correctable });
  const plan = planServer(object, resolved, await traitsOf(cloud, resolved, parts));
  const leftovers = mayHaveLeftovers ? await leftoversOf(ctx, cloud, plan, resolved) : undefined;
  if (open.length > 0) {
    // A child that the corrected spec has no place for must not go on to make what the former one asked for.
    const isPlanned = isAmong(childrenIn(plan));
    await removeChildren(
      ctx,
      partRoles,
      (child) => isPlanned(child) || !isResource(child) || mayExist(child),
    );
  }
  await applyAll(ctx, familyOf(object), dueChildren(plan, parts, leftovers, typeof pool === 'object')).catch(
    (error: unknown) => {
      // A child that the API server refuses is a mistake in the spec too.
      findings.correctable = unused;
      throw error;
    },
  );
  if (problems.length === 0) await ctx.editSelf((server) => asComposed(server, SERVER_FINALIZER));

  if (typeof pool !== 'string') return;
  try {
    const to = await chooseTarget(cloud, parts, pool);
    const association = associationFor(object, {
      address: pool,
      to,
      identityRef,
      resyncPeriod: resyncPeriodOf(options),
    });
    await applyAll(ctx, familyOf(object), [association]);
    await removeChildren(ctx, [{ kind: partKinds.associations }], isAmong([association]));
  } catch (error) {
    // The boot is under way, and this must not read as its failure.
    findings.pool = cloudOutcomeOf(error);
  }
}

/** Gives what CAPO made to children, which is the only way that anything gets deleted. It creates nothing. */
export async function adoptForDeletion(ctx: Run, options: ProviderOptions): Promise<void> {
  const object = specified(ctx.self);
  const cloud = await openCloud(ctx, options.clouds, object.spec.identityRef);
  const parts = await partsOf(ctx);
  const { resolved, problems } = await resolveServer(cloud, ctx, object, parts);
  const passing = problems.find((problem) => problem.state === 'failed' && problem.retry);
  if (passing) throw new Interruption(passing);
  // What it was made from may be gone, and an adopted child never looks at that.
  const {
    imageID = 'unknown',
    flavorID = 'unknown',
    serverGroupID = object.spec.serverGroup && 'unknown',
  } = resolved;
  const assumed = { imageID, flavorID, serverGroupID, ports: resolved.ports ?? [] };
  const plan = planServer(object, assumed, await traitsOf(cloud, resolved, parts));
  const leftovers = await leftoversOf(ctx, cloud, plan, resolved);
  const existing = everyPart(parts).filter((part) => !isDeleting(part) || part.status?.id);
  const adopters = childrenIn(plan)
    .map((part) => ({ ...part, adopt: leftovers.get(part.name) }))
    .filter(({ name, adopt }) => adopt && !existing.some(({ metadata }) => metadata.name === name));
  await applyAll(ctx, familyOf(object), adopters);
  await ctx.editSelf((server) => asComposed(server, SERVER_FINALIZER));
}

function specified(object: OpenStackServer): SpecifiedServer {
  const spec = inNewSpelling(object.spec ?? refuse(INVALID_MACHINE_SPEC, 'the OpenStackServer has no spec'));
  return { ...object, spec };
}

/** Undefined unless the server has come up. */
async function addressesOf(ctx: Run, cloud: Cloud, parts: Parts) {
  const { id, resource } = parts.server?.status ?? {};
  const state = stateOf(parts.server) ?? 'BUILD';
  if (state === 'BUILD') await anticipateInterfaces(cloud, ctx.reader, portIdsIn(parts));
  if (!id || ['BUILD', 'DELETED', 'ERROR'].includes(state)) return undefined;
  const interfaces = await readInterfaces(cloud, ctx.reader, id, portIdsIn(parts));
  return nodeAddresses(resource?.name ?? ctx.self.metadata.name, interfaces);
}

/** A port keeps the way in which it was made trusted, even if the cloud has since gained the other. */
async function traitsOf(
  { api }: Cloud,
  { ports = [] }: ResolvedInstance,
  parts: Parts,
): Promise<CloudTraits> {
  const matters =
    ports.some(({ profile }) => profile?.trustedVF) &&
    !parts.ports.some((port) => port?.spec.resource?.bindingProfile?.trusted);
  return {
    hasTrustedVif: matters && (await api.hasExtension('port-trusted-vif')),
    tagless: await lacksTags(api),
  };
}

async function leftoversOf(ctx: Run, { api }: Cloud, plan: ServerPlan, resolved: ResolvedInstance) {
  const portIds = ctx.self.status?.resources?.ports?.map(({ id }) => id) ?? [];
  return findLeftovers(api, plan, { instanceId: await knownInstanceId(ctx), portIds, resolved });
}

function familyOf(server: OpenStackServer): Family {
  const { labels, ownerReferences } = server.metadata;
  const owner = ownerReferences?.find(({ kind }) => /^OpenStack(Machine|Cluster)$/.test(kind));
  const eventsTo = owner ? asV1beta1({ ...owner, metadata: { name: owner.name, uid: owner.uid } }) : server;
  return { clusterName: labels?.[CLUSTER_NAME], eventsTo };
}
