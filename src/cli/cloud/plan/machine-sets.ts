// The quota of the machines that Cluster API would make for a MachineDeployment or a control plane.
import { clusters, type Cluster } from '../../../clusterapi/api/core.ts';
import { openStackMachineTemplates, type OpenStackMachineTemplate } from '../../../clusterapi/api/kinds.ts';
import { valueAt } from '../../../clusterapi/api/paths.ts';
import { infrastructureOf } from '../../../clusterapi/cluster/spec.ts';
import { authenticate } from '../../../clusterapi/family/identity.ts';
import { lookUpOne } from '../../../clusterapi/lookups.ts';
import { flavorIfKnown, machineUsage, sumOf } from '../../../clusterapi/quota/usage.ts';
import { isRecord } from '../../../common/json.ts';
import { SERVICES_WITH_QUOTAS, type Usage } from '../../../openstack/quotas.ts';
import { flavors } from '../../../openstack/services/flavors.ts';
import type { ClusterCopy, Slot, Specced } from './cluster-copy.ts';
import type { DryRun } from './dry-run.ts';
import type { Taker } from './quota.ts';

/** The kinds that make machines by themselves, in ways that only Cluster API knows. */
export const MAKES_MACHINES = /^(MachineDeployment|MachineSet|MachinePool|\w+ControlPlane)$/;

/** Where those kinds keep each fact, in v1beta1 and v1beta2. */
const PLACES = {
  template: ['template.spec', 'machineTemplate.spec', 'machineTemplate'].map(
    (at) => `${at}.infrastructureRef`,
  ),
  version: ['template.spec.version', 'version'],
  surge: ['rollout.strategy', 'strategy', 'rolloutStrategy'].map((at) => `${at}.rollingUpdate.maxSurge`),
};

function factOf(set: Specced | undefined, fact: keyof typeof PLACES): unknown {
  return PLACES[fact].map((path) => valueAt(set?.spec, path)).find((value) => value !== undefined);
}

/** `built` machines exist, and `surge` more would exist for a while. */
export function countsOf(before: Specced | undefined, after: Specced) {
  const built = Number(valueAt(before, 'status.replicas') ?? 0);
  const wanted = Number(valueAt(after, 'spec.replicas') ?? (before ? built : 1));
  const gist = (set?: Specced) =>
    JSON.stringify([valueAt(factOf(set, 'template'), 'name'), factOf(set, 'version')]);
  const isRollout = built > 0 && wanted > 0 && gist(before) !== gist(after);
  const asked = factOf(after, 'surge') ?? 1;
  const surge = typeof asked === 'string' ? Math.ceil((wanted * parseInt(asked)) / 100) : Number(asked);
  return { built, wanted, surge: isRollout ? surge : 0, replaced: isRollout ? Math.min(built, wanted) : 0 };
}

async function templateOf(copy: ClusterCopy, set: Specced | undefined) {
  const ref = factOf(set, 'template');
  if (!isRecord(ref) || ref.kind !== openStackMachineTemplates.kind) return undefined;
  const address = { namespace: set?.metadata.namespace, name: String(ref.name) };
  const [slot] = await copy.load(openStackMachineTemplates, address);
  return slot?.object as OpenStackMachineTemplate | undefined;
}

/** A control plane does not name its Cluster. */
async function clusterNameOf(copy: ClusterCopy, { kind, metadata: { namespace, name }, spec }: Specced) {
  if (isRecord(spec) && typeof spec.clusterName === 'string') return spec.clusterName;
  const all = (await copy.load(clusters, { namespace })).map(({ object }) => object as Cluster | undefined);
  return all.find((each) => {
    const ref = each?.spec?.controlPlaneRef;
    return each?.metadata.namespace === namespace && ref?.kind === kind && ref.name === name;
  })?.metadata.name;
}

/** What one machine takes beyond another. */
function growth(from: Usage, to: Usage): Usage {
  const each = SERVICES_WITH_QUOTAS.flatMap((service) =>
    Object.entries(to[service] ?? {}).map(([name, amount]) => ({
      [service]: { [name]: amount - (from[service]?.[name] ?? 0) },
    })),
  );
  return sumOf(each);
}

/** Throws where the manifests and the cluster do not say enough. */
export async function takerOf(
  copy: ClusterCopy,
  dryRun: DryRun,
  set: Specced,
  before: Slot['stored'],
): Promise<Taker> {
  const [template, former] = [
    await templateOf(copy, set),
    (await templateOf(copy, before))?.spec?.template.spec,
  ];
  if (!template?.spec) throw new Error('it names no OpenStackMachineTemplate that exists');
  const { spec } = template.spec.template;
  const { ctx, clouds } = dryRun.surroundingsOf(openStackMachineTemplates, template);
  const identity =
    spec.identityRef ?? (await infrastructureOf(ctx, await clusterNameOf(copy, set)))?.spec.identityRef;
  if (!identity) throw new Error('its Cluster names no OpenStackCluster that exists');
  const cloud = await authenticate(ctx, clouds, identity, () => {});

  const one = machineUsage(spec, await lookUpOne(cloud, ctx.reader, flavors, spec.flavor));
  const old = former ? machineUsage(former, await flavorIfKnown(cloud, ctx.reader, former.flavor)) : one;
  const { built, wanted, surge, replaced } = countsOf(before, set);
  const added = Math.max(wanted + surge - built, 0);
  const policy = added + replaced > 0 ? spec.serverGroup?.policy : undefined;
  const isNewGroup = built === 0 || policy !== former?.serverGroup?.policy;
  const group = {
    server_groups: Number(isNewGroup),
    server_group_members: wanted + (isNewGroup ? 0 : surge),
  };
  const usage = sumOf([
    sumOf([one], added),
    sumOf([growth(old, one)], replaced),
    policy ? { compute: group } : {},
  ]);
  const scope = await cloud.api.scope();
  return { project: scope.projectId, session: { api: cloud.api, scope }, usage };
}
