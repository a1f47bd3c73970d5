// `moorage migrate apply`: the switch. Whatever could stop it halfway is tried before the peers are stopped.
import { clusters } from '../../clusterapi/api/core.ts';
import { openStackFloatingIPPools } from '../../clusterapi/api/kinds.ts';
import { isAdopting, isLeftByCapo } from '../../clusterapi/family/inheritance.ts';
import { CLUSTER_NAME, isChild } from '../../clusterapi/family/labels.ts';
import { parentKinds, saysPaused } from '../../clusterapi/family/pause.ts';
import { ledgerOf } from '../../clusterapi/pool/ledger.ts';
import { customResourceDefinitions } from '../../engine/crd.ts';
import type { KubeClient } from '../../kube/client.ts';
import { keyOf, secrets, withMetadata, type KubeObject } from '../../kube/objects.ts';
import { deleteObject, editObject, pathOf } from '../../kube/verbs.ts';
import { allCrds } from '../../operator/apis.ts';
import { servedKinds } from '../../operator/kinds.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { resourceKinds } from '../../resources/index.ts';
import { hasAnyRecord } from '../../resources/ownership.ts';
import { processConsole, type Console } from '../cloud/access.ts';
import type { Cluster } from '../shared/cluster.ts';
import { relatedKinds } from '../shared/kinds.ts';
import { shellWord } from '../shared/terminal.ts';
import { examinationLines, examine } from './check.ts';
import {
  crdFor,
  isOurs,
  kindOf,
  namesake,
  objectsOf,
  readCrds,
  storageOf,
  storeAs,
  type Crd,
} from './crds.ts';
import type { ApplyFlags } from './flags.ts';
import { install, installationFor, tryImage } from './install.ts';
import { Journal, listOf, type Peers } from './journal.ts';
import { capoWebhooks, kindOfWebhook, scale, stop } from './peers.ts';
import { progressOn, type Progress } from './progress.ts';
import { conclude, countsOf, refuseUnlessForced } from './report.ts';
import { isWatched } from './settings.ts';
import { complaintOf, isWell, labelOf, tally } from './standing.ts';
import { leaveVersions } from './versions.ts';

const INJECT_CA = 'cert-manager.io/inject-ca-from';

export function apply(cluster: Cluster, flags: ApplyFlags, io = processConsole()): Promise<number> {
  const progress = progressOn(io.out, flags.timeout);
  return Journal.with(cluster.client, { directory: flags.directory, env: io.env }, async (journal) => {
    if (journal.direction === 'revert' && !journal.isComplete) {
      throw new Error('A revert is under way. Finish it first: moorage migrate revert.');
    }
    if (journal.direction === 'apply') progress.say(`Carrying on from ${journal.directory}.`);
    else await prepare(cluster, journal, flags, io, progress);
    return switchOver(cluster.client, journal, flags, progress);
  });
}

async function prepare(
  cluster: Cluster,
  journal: Journal,
  flags: ApplyFlags,
  io: Console,
  progress: Progress,
) {
  const { client } = cluster;
  const examination = await examine(cluster, flags, io);
  const { crds, deployments, leaders, objects, settings, findings } = examination;
  io.out.print([...examinationLines(examination, io.out), '']);
  refuseUnlessForced(findings, flags.force);

  const webhooks = await capoWebhooks(client);
  for (const deployment of deployments) await scale(client, deployment, 0, 'All');
  for (const webhook of webhooks) {
    const path = pathOf(kindOfWebhook(webhook), webhook.metadata);
    await client.request({ method: 'DELETE', path, body: { dryRun: ['All'] } });
  }
  if (flags.image) {
    if (settings.files.length > 0) {
      throw new Error(
        `Moorage's pod needs the file of ${settings.files.join(' and ')}. Use --no-install, and install it with that volume.`,
      );
    }
    await tryImage(client, installationFor(flags.image, settings), progress);
    progress.done(`The cluster can run ${flags.image}.`);
  }

  const guarded = [...objects, ...(await objectsOf(client, [secrets]))].filter(
    ({ metadata }) => metadata.finalizers,
  );
  const finalizers = Object.fromEntries(
    guarded.map(({ metadata }) => [metadata.uid ?? '', metadata.finalizers ?? []]),
  );
  journal.save('before-apply', listOf(objects));
  journal.save('peers', { crds, webhooks, deployments, leaders, finalizers, settings });
  journal.begin('apply');
  progress.done(`Saved a copy in ${journal.directory}. The way back needs it.`);
}

async function switchOver(
  client: KubeClient,
  journal: Journal,
  flags: ApplyFlags,
  progress: Progress,
): Promise<number> {
  const peers = journal.read('peers');
  const { items: before } = journal.read('before-apply');
  const ours = allCrds();
  const installation = flags.image ? installationFor(flags.image, peers.settings) : undefined;
  const changingHands = async () =>
    (await readCrds(client)).filter((crd) => !isOurs(crd) && namesake(ours, crd));

  await journal.step('store', async () => {
    for (const crd of await changingHands()) await storeAs(client, crd, storageOf(crd), progress);
    await leaveVersions(client, await changingHands(), ours);
    await install(client, installation ?? ours, 'All');
    progress.done("The API server will take Moorage's CRDs.");
  });
  await journal.step('stop', async () => {
    await stop(client, ['ORC', 'CAPO'], progress);
    for (const webhook of await capoWebhooks(client))
      await deleteObject(client, kindOfWebhook(webhook), webhook);
    for (const crd of await changingHands())
      await editObject(client, customResourceDefinitions, crd, withoutCaInjection);
    progress.done("Stopped ORC and CAPO, and removed CAPO's webhooks.");
  });
  await journal.step('install', async () => {
    const needs = [...peers.settings.args, ...peers.settings.files].map(shellWord).join(' ');
    if (installation) await install(client, installation);
    else
      progress.say(
        `Install Moorage now, over the CRDs that are there${needs && `, with ${needs}`}. This command waits.`,
      );
    await progress.until(async () =>
      (await changingHands()).map(({ metadata }) => `Moorage's CRD ${metadata.name}`),
    );
    progress.done('Installed Moorage.');
  });

  const after = await untilTakenOver(client, before, peers, progress);
  journal.complete();
  return conclude(tally(before, after), progress);
}

/** cert-manager would overwrite the authority that Moorage gives its conversion webhook. */
function withoutCaInjection(crd: Crd): Crd {
  const { [INJECT_CA]: source, ...annotations } = crd.metadata.annotations ?? {};
  return source === undefined ? crd : withMetadata(crd, { annotations });
}

function isTakenOver(object: KubeObject): boolean {
  if (resourceKinds.some(({ kind }) => kind === object.kind)) {
    const resource = object as ResourceObject;
    // One that shares its ID with an elder gets no record, and says so.
    return (hasAnyRecord(resource) || Boolean(resource.status?.causes?.length)) && !isAdopting(resource);
  }
  if (object.kind === openStackFloatingIPPools.kind) return ledgerOf(object) !== undefined;
  return !isLeftByCapo(object, `${object.kind.toLowerCase()}.infrastructure.cluster.x-k8s.io`);
}

/** Waits for each object that was well, and for the children that it gains. Returns all objects. */
async function untilTakenOver(
  client: KubeClient,
  before: readonly KubeObject[],
  { settings, crds }: Peers,
  progress: Progress,
) {
  const hasController = ({ kind }: KubeObject) =>
    [...resourceKinds, ...parentKinds].some((each) => each.kind === kind);
  const wereWell = new Set(
    before.filter((object) => hasController(object) && isWell(object)).map(({ metadata }) => metadata.uid),
  );
  // In the peers' versions, so that like is compared with like.
  const kinds = servedKinds.map((kind) => {
    const theirs = crdFor(crds, { apiVersion: `${kind.group}/`, kind: kind.kind });
    return theirs ? kindOf(theirs) : kind;
  });
  let objects: KubeObject[] = [];
  let resting: KubeObject[] = [];

  await progress.until(async () => {
    const clusterKind = (await relatedKinds(client)).filter(
      ({ group, kind }) => group === clusters.group && kind === clusters.kind,
    );
    const paused = new Set(
      (await objectsOf(client, clusterKind)).filter(saysPaused).map(({ metadata }) => keyOf(metadata)),
    );
    const rests = (object: KubeObject) => {
      const { namespace, labels } = object.metadata;
      const follows = isChild(object) || parentKinds.some(({ kind }) => kind === object.kind);
      const itsCluster = keyOf({ namespace, name: labels?.[CLUSTER_NAME] ?? '' });
      return saysPaused(object) || (follows && paused.has(itsCluster)) || !isWatched(settings, object);
    };
    objects = await objectsOf(client, kinds);
    const wasWell = ({ metadata }: KubeObject) => wereWell.has(metadata.uid);
    const expected = objects.filter(
      (object) => !object.metadata.deletionTimestamp && (wasWell(object) || isChild(object)),
    );
    resting = expected.filter(rests);
    return expected
      .filter((object) => !rests(object))
      .flatMap((object) => {
        if (!isTakenOver(object)) return [`${labelOf(object)} to be taken over`];
        return !wasWell(object) || isWell(object)
          ? []
          : [`${labelOf(object)} to be well again (${complaintOf(object)})`];
      });
  });
  progress.done('Moorage has taken over.');
  if (resting.length > 0) progress.say(`Paused or not watched, and so left for later: ${countsOf(resting)}.`);
  return objects;
}
