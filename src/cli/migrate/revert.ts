// `moorage migrate revert`: the way back, by the copy that `apply` saved.
import { convertedKinds } from '../../clusterapi/conversion/index.ts';
import { isChild } from '../../clusterapi/family/labels.ts';
import { isSecretCopy } from '../../clusterapi/family/secret-copies.ts';
import { customResourceDefinitions } from '../../engine/crd.ts';
import { hasStatus, type KubeClient } from '../../kube/client.ts';
import {
  keyOf,
  secrets,
  withAnnotations,
  withMetadata,
  type Kind,
  type KubeObject,
} from '../../kube/objects.ts';
import { createObject, deleteObject, editObject, getObject, pathOf } from '../../kube/verbs.ts';
import type { Connector } from '../../openstack/connection/index.ts';
import { tryWebhooks } from '../../operator/apis.ts';
import { WEBHOOK_CONFIGURATION, webhookConfigurations } from '../../operator/webhooks/registration.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { resourceKinds } from '../../resources/index.ts';
import { referencesOf } from '../../resources/kind.ts';
import { DELETE_FOR_MOVE } from '../../resources/labels.ts';
import { parseLookup } from '../../resources/refs.ts';
import { connector, processConsole, type Console } from '../cloud/access.ts';
import { checked, finding, findingLines, type Finding } from '../cloud/doctor/finding.ts';
import { firstFew } from '../graph/looks.ts';
import type { Cluster } from '../shared/cluster.ts';
import { fieldFindings } from './check.ts';
import { isOurs, kindOf, namesake, objectsOf, readCrds, storageOf, storeAs, type Crd } from './crds.ts';
import type { RevertFlags } from './flags.ts';
import { Journal, listOf, type Peers } from './journal.ts';
import { unmarkGroups } from './marks.ts';
import { deploymentsOf, kindOfWebhook, leaders, operatorOf, scale, stop } from './peers.ts';
import { progressOn, type Progress } from './progress.ts';
import { conclude, isInTheWay, refuseUnlessForced } from './report.ts';
import { isWell, labelOf, tally } from './standing.ts';
import { editAll, leaveVersions, losingVersions, neighbouringKinds } from './versions.ts';

export function revert(cluster: Cluster, flags: RevertFlags, io = processConsole()): Promise<number> {
  const { client } = cluster;
  const connect = connector(flags, io, { cluster });
  const progress = progressOn(io.out, flags.timeout);
  return Journal.with(client, { directory: flags.directory, env: io.env }, async (journal) => {
    if (!journal.direction) {
      throw new Error(
        `${journal.directory} has no copy. Give the --directory in which moorage migrate apply saved one.`,
      );
    }
    if (journal.direction === 'revert') progress.say(`Carrying on from ${journal.directory}.`);
    else await prepare(client, connect, journal, flags, io, progress);
    return switchBack(client, connect, journal, progress);
  });
}

const resourceKindOf = (object: KubeObject) => resourceKinds.find(({ kind }) => kind === object.kind);

/** An OpenStackServer is a child too, but one that CAPO knows. */
const isPart = (object: KubeObject) => isChild(object) && resourceKindOf(object) !== undefined;

/** In the versions that the peers store. */
function kindsOf(installed: readonly Crd[], peers: Peers) {
  return installed.map((crd) => kindOf(namesake(peers.crds, crd) ?? crd));
}

async function prepare(
  client: KubeClient,
  connect: Connector,
  journal: Journal,
  flags: RevertFlags,
  io: Console,
  progress: Progress,
) {
  const peers = journal.read('peers');
  const installed = await readCrds(client);
  const objects = await objectsOf(client, kindsOf(installed, peers)).catch((cause: Error) => {
    if (!hasStatus(cause, 429, 500)) throw cause;
    throw new Error(
      `Start Moorage first, so that it can convert the objects that it has written: ${cause.message}`,
      { cause },
    );
  });
  const findings = [
    ...obstacles(objects, await objectsOf(client, [secrets]), installed, peers),
    ...(await checked(
      'cloud',
      unmarkGroups(client, connect, objects, { dryRun: true }).then(() => []),
    )),
  ];
  io.out.print(findingLines(findings, io.out));
  refuseUnlessForced(findings, flags.force);

  for (const deployment of await deploymentsOf(client, 'Moorage', 'ORC', 'CAPO'))
    await scale(client, deployment, 0, 'All');
  const losing = losingVersions(installed, peers.crds);
  for (const crd of peers.crds) if (!namesake(losing, crd)) await restoreCrd(client, crd, 'All');
  journal.save('before-revert', listOf(objects));
  journal.begin('revert');
  progress.done(`Saved a copy in ${journal.directory}.`);
}

function obstacles(
  objects: readonly KubeObject[],
  allSecrets: readonly KubeObject[],
  installed: readonly Crd[],
  peers: Peers,
): Finding[] {
  const staying = objects.filter((object) => !isPart(object));
  const about = (topic: string, some: readonly KubeObject[], what: string) =>
    some.length > 0 ? [finding('error', topic, `${firstFew(some.map(labelOf))}: ${what}`)] : [];
  const hasLookup = (object: KubeObject) => {
    const kind = resourceKindOf(object);
    return kind && referencesOf(kind, object as ResourceObject).some(({ name }) => parseLookup(name));
  };
  return [
    ...fieldFindings(staying, installed, peers.crds, 'ORC or CAPO').filter(isInTheWay),
    ...about('references', staying.filter(hasLookup), 'ORC knows no id: or name: reference'),
    ...about(
      'children',
      objects.filter((object) => isPart(object) && !isWell(object)),
      'not settled, so CAPO might not find what they have in the cloud',
    ),
    ...about(
      'credentials',
      allSecrets.filter(isSecretCopy),
      'stands in for a deleted Secret, which must be created again',
    ),
  ];
}

async function switchBack(
  client: KubeClient,
  connect: Connector,
  journal: Journal,
  progress: Progress,
): Promise<number> {
  const peers = journal.read('peers');
  const { items } = journal.read('before-revert');
  const before = items.filter((object) => !isPart(object));
  const theirKinds = peers.crds.map((crd) => kindOf(crd));
  const isConverted = ({ kind }: Kind) => convertedKinds.some((each) => each.kind === kind);
  const clean = (object: KubeObject) => withoutTraces(object, peers);

  await journal.step('store', async () => {
    // Webhooks that nobody serves would refuse the writes.
    if (!(await isMoorageServing(client))) await removeWebhooks(client);
    for (const crd of await readCrds(client)) {
      const theirs = namesake(peers.crds, crd);
      if (theirs && isOurs(crd)) await storeAs(client, crd, storageOf(theirs), progress);
    }
    progress.done('Stored every object in the version that the peers read.');
  });
  await journal.step('stop', async () => {
    await stop(client, ['Moorage'], progress);
    await progress.until(async () =>
      (await isMoorageServing(client)) ? ['Moorage to stop: it still answers its webhooks'] : [],
    );
    await removeWebhooks(client);
    progress.done('Stopped Moorage.');
  });
  await journal.step('children', async () => {
    await removeParts(client);
    progress.done('Removed the children of clusters, machines and pools. Their resources stay.');
  });
  await journal.step('restore', async () => {
    const installed = await readCrds(client);
    await leaveVersions(client, installed, peers.crds);
    await editAll(
      client,
      [...theirKinds.filter((kind) => !isConverted(kind)), ...(await neighbouringKinds(client))],
      clean,
    );
    for (const crd of peers.crds) await restoreCrd(client, crd);
    progress.done("Restored the peers' CRDs.");
  });
  // A cloud that is away must not keep the peers from starting, so a failure here counts only the second time.
  const unmark = () => journal.step('marks', () => unmarkGroups(client, connect, items));
  await unmark().catch(() => {});
  await journal.step('start', () => startPeers(client, peers, progress));
  // A write while nobody converts would make the API server forget who applied which field.
  await progress.until(() => editAll(client, theirKinds.filter(isConverted), clean).then(() => []));
  progress.done("Took Moorage's annotations, labels and finalizers off the objects.");

  await unmark();

  const after = await objectsOf(client, theirKinds);
  journal.complete();
  const isTheirs = ({ kind }: KubeObject) => theirKinds.some((each) => each.kind === kind);
  return conclude(tally(before.filter(isTheirs), after), progress);
}

/** This also finds one that runs outside the cluster, without a Lease. */
async function isMoorageServing(client: KubeClient): Promise<boolean> {
  if (!(await getObject(client, webhookConfigurations, { name: WEBHOOK_CONFIGURATION }))) return false;
  return tryWebhooks(client, 'default').then(
    () => true,
    () => false,
  );
}

async function removeWebhooks(client: KubeClient): Promise<void> {
  const configuration = await getObject(client, webhookConfigurations, { name: WEBHOOK_CONFIGURATION });
  if (configuration) await deleteObject(client, webhookConfigurations, configuration);
}

/** ORC must never see them. Should some Moorage still be running, the annotation keeps it from deleting a resource. */
async function removeParts(client: KubeClient): Promise<void> {
  const release = (part: KubeObject) =>
    withAnnotations(withMetadata(part, { finalizers: undefined }), { [DELETE_FOR_MOVE]: '' });
  for (const kind of resourceKinds) {
    const remove = async (part: KubeObject) => {
      if (await editObject(client, kind, part, release)) await deleteObject(client, kind, part);
    };
    await Promise.all((await objectsOf(client, [kind])).filter(isPart).map(remove));
  }
}

/** A later switch would trust our records. And ORC would never take off a guard that it would not have put on. */
function withoutTraces(object: KubeObject, peers: Peers): KubeObject {
  const { uid = '', labels, annotations, finalizers } = object.metadata;
  const isForeign = (key: string) => !/(^|\.)moorage\.dev\//.test(key);
  const foreign = (map: Record<string, string> | undefined) =>
    map && Object.fromEntries(Object.entries(map).filter(([key]) => isForeign(key)));
  const isNewGuard = (finalizer: string) =>
    finalizer.startsWith('openstack.k-orc.cloud/') &&
    finalizer !== resourceKindOf(object)?.finalizer &&
    !peers.finalizers[uid]?.includes(finalizer);
  return withMetadata(object, {
    labels: foreign(labels),
    annotations: foreign(annotations),
    finalizers: finalizers?.filter((finalizer) => isForeign(finalizer) && !isNewGuard(finalizer)),
  });
}

async function restoreCrd(
  client: KubeClient,
  { apiVersion, kind, metadata, spec }: Crd,
  dryRun?: 'All',
): Promise<void> {
  const { name, labels, annotations } = metadata;
  const current = await getObject(client, customResourceDefinitions, { name });
  if (!current) throw new Error(`The CRD ${name} has been deleted.`);
  const body = { apiVersion, kind, metadata: { ...current.metadata, labels, annotations }, spec };
  await client.request({
    method: 'PUT',
    path: pathOf(customResourceDefinitions, { name }),
    query: { dryRun },
    body,
  });
}

async function startPeers(client: KubeClient, peers: Peers, progress: Progress): Promise<void> {
  const present = await deploymentsOf(client, 'ORC', 'CAPO');
  const isPresent = (peer: string | undefined) => present.some((each) => operatorOf(each) === peer);
  for (const {
    metadata: { name, labels, annotations },
    ...webhook
  } of isPresent('CAPO') ? peers.webhooks : []) {
    const configuration = { ...webhook, metadata: { name, labels, annotations } };
    const kind = kindOfWebhook(configuration);
    if (!(await getObject(client, kind, { name }))) await createObject(client, kind, configuration);
  }
  const running = peers.deployments.filter(({ spec }) => spec.replicas !== 0);
  for (const saved of running) {
    if (present.some(({ metadata }) => keyOf(metadata) === keyOf(saved.metadata)))
      await scale(client, saved, saved.spec.replicas ?? 1);
  }
  const expected = new Set([...running.map(operatorOf), ...peers.leaders]);
  for (const peer of expected)
    if (!isPresent(peer)) progress.say(`Install or start ${peer} now. This command waits.`);

  const whoLeads = leaders(client);
  await progress.until(async () => {
    const available = (await deploymentsOf(client, 'ORC', 'CAPO')).filter(
      ({ status }) => status?.availableReplicas,
    );
    const leading = await whoLeads();
    const runs = (peer: (typeof peers.leaders)[number] | undefined) =>
      peer && peers.leaders.includes(peer)
        ? leading.includes(peer)
        : available.some((each) => operatorOf(each) === peer);
    return [...expected].filter((peer) => !runs(peer)).map((peer) => `${peer} to run`);
  });
  if (expected.size > 0) progress.done(`${[...expected].join(' and ')} started again.`);
}
