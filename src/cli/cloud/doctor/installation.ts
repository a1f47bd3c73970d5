// Whether the cluster is ready for objects, and whether anything is looking after them.
import { systemClock } from '../../../common/clock.ts';
import { silentLog } from '../../../common/log.ts';
import { nameOf } from '../../../engine/cache.ts';
import { leases } from '../../../kube/lease.ts';
import { keyOf } from '../../../kube/objects.ts';
import { listObjects } from '../../../kube/verbs.ts';
import { tryWebhooks } from '../../../operator/apis.ts';
import { crdHeads } from '../../../operator/crds.ts';
import { discover } from '../../../operator/discovery.ts';
import { servedKinds } from '../../../operator/kinds.ts';
import { APPLY, objector } from '../../../operator/objections.ts';
import { firstFew } from '../../graph/looks.ts';
import type { Cluster } from '../../shared/cluster.ts';
import { ownerIdOf } from '../access.ts';
import type { CloudFlags } from '../flags.ts';
import { checkClusterApi } from './cluster-api.ts';
import { checked, finding, type Finding } from './finding.ts';

export async function checkInstallation(cluster: Cluster, flags: CloudFlags): Promise<Finding[]> {
  const served = await discover(cluster.client, servedKinds);
  const missing = servedKinds.filter((kind) => !served.has(kind)).map(nameOf);
  if (missing.length > 0) return [finding('error', 'CRDs', `${firstFew(missing)} are missing: ${APPLY}`)];
  const ok = (topic: string) => (message: string) => [finding('ok', topic, message)];
  const found = await Promise.all([
    checked('CRDs', checkObjections(cluster)),
    checkWebhooks(cluster),
    checked('operator', checkLeader(cluster), 'note'),
    checked('owner ID', ownerIdOf(flags, cluster).then(ok('owner ID')), 'note'),
  ]);
  return [...found.flat(), await checkClusterApi(cluster.client)];
}

/** The operator's own reasons not to act. */
async function checkObjections({ client, namespace }: Cluster): Promise<Finding[]> {
  // Few users may read CRDs. Discovery still shows whose they are.
  const heads = await listObjects(client, crdHeads).then(
    ({ items }) => items,
    () => [],
  );
  const around = { client, clock: systemClock, log: silentLog, signal: new AbortController().signal };
  const objections = await objector(around, (name) => heads.find(({ metadata }) => metadata.name === name), [
    namespace,
  ])();
  if (objections.length === 0) return [finding('ok', 'CRDs', `all ${servedKinds.length} are Moorage's own`)];
  return objections.map((objection) => finding('error', 'operator', `it will not act: ${objection}`));
}

async function checkWebhooks({ client, namespace }: Cluster): Promise<Finding[]> {
  return tryWebhooks(client, namespace).then(
    () => [finding('ok', 'webhooks', 'the operator answers them')],
    ({ message }: Error) => [
      finding(/forbidden|not found/.test(message) ? 'note' : 'error', 'webhooks', message),
    ],
  );
}

async function checkLeader({ client }: Cluster): Promise<Finding[]> {
  const ours = (await listObjects(client, leases)).items.filter(({ metadata }) =>
    /^moorage(-[0-9a-f]{10})?$/.test(metadata.name),
  );
  if (ours.length === 0)
    return [finding('note', 'operator', 'there is no Lease: it runs without --leader-elect, or never has')];
  return ours.map(({ metadata, spec: { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = {} }) => {
    // With some allowance for a clock that is off.
    const isHeld = holderIdentity && Date.now() - Date.parse(renewTime) < (leaseDurationSeconds + 30) * 1000;
    return isHeld
      ? finding('ok', 'operator', `${holderIdentity} leads`)
      : finding(
          'error',
          'operator',
          `nobody holds the Lease ${keyOf(metadata)}, so nothing is being looked after`,
        );
  });
}
