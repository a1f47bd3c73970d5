// A plan: the manifests go through the API server as a dry run, and then through the controllers, in memory.
import { clusters } from '../../../clusterapi/api/core.ts';
import { valueAt } from '../../../clusterapi/api/paths.ts';
import { convert, convertedKinds } from '../../../clusterapi/conversion/index.ts';
import { sortBy } from '../../../common/collections.ts';
import { digest, sameJson } from '../../../common/json.ts';
import { nameOf } from '../../../engine/cache.ts';
import { waiting } from '../../../engine/outcome.ts';
import { hasStatus } from '../../../kube/client.ts';
import { apiVersionOf, namespaces, withMetadata } from '../../../kube/objects.ts';
import { getObject } from '../../../kube/verbs.ts';
import { askingOnce } from '../../../openstack/read-only.ts';
import { servedKinds } from '../../../operator/kinds.ts';
import { resourceKinds } from '../../../resources/index.ts';
import { inBuildingOrder } from '../../../resources/survey/inventory.ts';
import { findingsIn } from '../../files/checks.ts';
import { isMadeByUp } from '../../local/cloud.ts';
import { stepsOfIntent, type Intent } from '../../local/intent.ts';
import { placeManifests, refusalOf, type Placed } from '../../shared/apply.ts';
import type { Cluster } from '../../shared/cluster.ts';
import type { Manifest } from '../../shared/manifests.ts';
import { orElse, ownerIdOf, readOnlyConnector, warn, type Console } from '../access.ts';
import type { CloudFlags } from '../flags.ts';
import { backingOf, tryApplying } from './backing.ts';
import { playClusterApi } from './cluster-api.ts';
import { MAKES_MACHINES, takerOf } from './machine-sets.ts';
import { withOwnCredentials } from './own-credentials.ts';
import { demandsOf, type Taker } from './quota.ts';
import { DryRun } from './dry-run.ts';
import { ClusterCopy, type Slot, type Specced } from './cluster-copy.ts';
import { changesNothing, removalOf, stepFor, stepOf, wordsForUnknowns, type Step } from './steps.ts';

export interface Planning {
  /** Its client only reads. */
  cluster: Cluster;
  manifests: readonly Manifest[];
  flags: CloudFlags;
  intent?: Intent;
  onProgress: (text: string) => void;
}

export async function planOf({ cluster, manifests, flags, intent, onProgress }: Planning, io: Console) {
  onProgress('Checking the manifests');
  const own = manifests.filter((manifest) => !isMadeByUp(manifest.object));
  const placed = await placeManifests(cluster.client, own, cluster.namespace);
  const copy = new ClusterCopy(backingOf(cluster.client));
  const connect = readOnlyConnector(flags, io, { cluster });
  const dryRun = new DryRun({
    copy,
    connect: (credentials) => askingOnce(connect(credentials)),
    ownerId: await ownerIdOf(flags, cluster),
    adapt: flags.osCloud ? withOwnCredentials(flags.osCloud, io.env) : (ctx) => ctx,
  });
  try {
    const { applied, refused } = await applyTo(copy, cluster, placed);
    for (const slot of applied.keys()) await playClusterApi(copy, slot);
    for (const slot of applied.keys()) dryRun.enqueue(slot);
    await dryRun.settle((done, all) =>
      onProgress(`Asking the cloud: ${done} of ${all} objects are foreseen`),
    );

    const takers = [
      ...[...dryRun.forecasts.values()].flatMap(({ takes }) => takes),
      ...(await takersOfSets(copy, dryRun, applied, (remark) => warn(io, remark))),
    ];
    const quotas = await demandsOf(takers, (problem) => warn(io, problem));
    const steps = withIntent([...stepsOf(copy, dryRun, applied), ...refused], intent);
    // A reference to nothing is a wait here, since the cluster may have the object, or get it later.
    return {
      steps,
      quotas,
      findings: findingsIn([...placed, ...(intent?.remade.map(({ manifest }) => manifest) ?? [])]),
    };
  } finally {
    dryRun.close();
  }
}

/** An object that is interrupted for a replacement may have changes of its own. */
function withIntent(steps: Step[], intent: Intent | undefined): Step[] {
  const keyOf = ({ kind, namespace, name }: Step) => `${kind} ${namespace} ${name}`;
  const all = new Map(steps.map((step) => [keyOf(step), step]));
  for (const step of intent ? stepsOfIntent(intent) : []) {
    const own = all.get(keyOf(step));
    const disruptions = [...(own?.disruptions ?? []), ...(step.disruptions ?? [])];
    if (own && !changesNothing(own) && step.action === 'update')
      all.set(keyOf(step), { ...own, disruptions });
    else all.set(keyOf(step), step);
  }
  return [...all.values()];
}

/** The machines that Cluster API would make are no steps of a plan, but they take quota. */
async function takersOfSets(
  copy: ClusterCopy,
  dryRun: DryRun,
  applied: Map<Slot, boolean>,
  remark: (text: string) => void,
): Promise<Taker[]> {
  const takers: Taker[] = [];
  for (const [{ object, stored }, isEdited] of applied) {
    if (!object || !isEdited) continue;
    if (object.kind === clusters.kind && valueAt(object, 'spec.topology')) {
      const made = `what Cluster API will make or change for Cluster/${object.metadata.name}`;
      remark(`${made} is not in this plan, nor is its quota: only Cluster API can apply its ClusterClass`);
    }
    if (!MAKES_MACHINES.test(object.kind)) continue;
    const machines = `the machines that Cluster API will make or replace for ${object.kind}/${object.metadata.name}`;
    const taker = await orElse(takerOf(copy, dryRun, object, stored), (why) =>
      remark(`${machines} are not in this plan, nor is their quota: ${why}`),
    );
    if (!taker) continue;
    remark(`${machines} are not in this plan, but for their quota`);
    takers.push(taker);
  }
  return takers;
}

/** `applied` says of each object whether its manifest changes it. One that is refused stays as it is. */
async function applyTo(copy: ClusterCopy, { client }: Cluster, placed: readonly Placed[]) {
  const newNamespaces = new Set<string | undefined>();
  for (const { object } of placed.filter(({ kind }) => nameOf(kind) === nameOf(namespaces))) {
    if (!(await getObject(client, namespaces, object.metadata))) newNamespaces.add(object.metadata.name);
  }
  const applied = new Map<Slot, boolean>();
  const refusals = placed.map(async (each) => {
    const namespaceIsNew = newNamespaces.has(each.object.metadata.namespace);
    try {
      const { before, after } = await tryApplying(client, each.kind, each.object, { namespaceIsNew });
      const kind = servedKinds.find((served) => nameOf(served) === nameOf(each.kind)) ?? each.kind;
      const isConverted = convertedKinds.some((converted) => nameOf(converted) === nameOf(kind));
      const asServed = (object: Specced) => (isConverted ? convert(object, apiVersionOf(kind)) : object);
      const isEdited = !sameJson(before, after);
      // A dry run leaves the version as it is, and by that a Secret is known to have changed.
      const version = isEdited ? { resourceVersion: `planned-${digest(after.metadata, 8)}` } : {};
      const slot = copy.slot(kind, after.metadata);
      Object.assign(slot, {
        stored: before && asServed(before),
        applied: after,
        object: withMetadata(asServed(after), version),
      });
      applied.set(slot, isEdited);
      return [];
    } catch (error) {
      if (!hasStatus(error, 400, 403, 404, 409, 422, 500)) throw error;
      return [stepFor(each.object, 'refuse', [refusalOf(each, error)])];
    }
  });
  return { refused: (await Promise.all(refusals)).flat(), applied };
}

/** In the order in which things would be built, and then what would go. */
function stepsOf(copy: ClusterCopy, { forecasts }: DryRun, applied: Map<Slot, boolean>): Step[] {
  const rows = [...new Set([...applied.keys(), ...forecasts.keys()])].flatMap((slot) => {
    const forecast = forecasts.get(slot) ?? { changes: [], drift: [], takes: [], outcome: waiting([]) };
    const isEdited = applied.get(slot) ?? !sameJson(slot.stored?.spec, slot.object?.spec);
    return slot.object ? [[slot.object, forecast, isEdited] as const] : [];
  });
  const inWords = wordsForUnknowns(rows.map(([object, forecast]) => [object, forecast]));
  const order = inBuildingOrder(resourceKinds).map(({ kind }) => kind);
  const place = ({ kind, namespace, name }: Step) =>
    `${String(order.indexOf(kind) + 1).padStart(3)} ${kind} ${namespace} ${name}`;
  return [
    ...sortBy(
      rows.map(([object, forecast, isEdited]) => stepOf(object, forecast, isEdited, inWords)),
      place,
    ),
    ...sortBy(
      copy.deleted.map(({ object }) => removalOf(object)),
      place,
    ).reverse(),
  ];
}
