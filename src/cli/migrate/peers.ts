// The operators as Kubernetes runs them: their Deployments, Leases and webhooks.
import { systemClock } from '../../common/clock.ts';
import { unique } from '../../common/collections.ts';
import { unlessGone, type KubeClient } from '../../kube/client.ts';
import { leaseJudge, leases, type Lease } from '../../kube/lease.ts';
import { keyOf, type Kind, type KubeObject } from '../../kube/objects.ts';
import { listObjects, pathOf } from '../../kube/verbs.ts';
import { PEER_LEASES } from '../../operator/objections.ts';
import { webhookConfigurations } from '../../operator/webhooks/registration.ts';
import { MERGE, objectsOf } from './crds.ts';
import type { Progress } from './progress.ts';

export type Peer = keyof typeof PEER_LEASES;
export type Operator = Peer | 'Moorage';

export interface Container {
  name: string;
  image?: string;
  command?: string[];
  args?: string[];
  env?: { name: string; value?: string }[];
}

export interface Deployment extends KubeObject {
  spec: {
    replicas?: number;
    selector: { matchLabels?: Record<string, string> };
    template: { spec: { containers: Container[] } };
  };
  status?: { availableReplicas?: number };
}

export interface Pod extends KubeObject {
  status?: {
    phase?: string;
    containerStatuses?: { state?: { waiting?: { reason?: string; message?: string } } }[];
  };
}

export const deployments: Kind<Deployment> = {
  group: 'apps',
  version: 'v1',
  kind: 'Deployment',
  plural: 'deployments',
  namespaced: true,
};
export const pods: Kind<Pod> = { group: '', version: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };
const mutatingWebhooks: Kind = {
  ...webhookConfigurations,
  kind: 'MutatingWebhookConfiguration',
  plural: 'mutatingwebhookconfigurations',
};

export const kindOfWebhook = ({ kind }: KubeObject): Kind =>
  kind === mutatingWebhooks.kind ? mutatingWebhooks : webhookConfigurations;

const PROVIDER = 'cluster.x-k8s.io/provider';

/** By label, or else by image, since charts label as they please. Under clusterctl, Moorage has CAPO's label too. */
export function operatorOf({ metadata: { labels = {} }, spec }: Deployment): Operator | undefined {
  const runs = (name: RegExp) => spec.template.spec.containers.some(({ image = '' }) => name.test(image));
  if (labels['app.kubernetes.io/part-of'] === 'moorage') return 'Moorage';
  if (labels['app.kubernetes.io/name'] === 'orc' || runs(/openstack-resource-controller\b/)) return 'ORC';
  const isCapo =
    labels[PROVIDER] === 'infrastructure-openstack' ||
    runs(/(capi-openstack-controller|cluster-api-provider-openstack)\b/);
  return isCapo ? 'CAPO' : undefined;
}

export async function deploymentsOf(client: KubeClient, ...operators: Operator[]): Promise<Deployment[]> {
  const { items } = await listObjects(client, deployments);
  return items.filter((deployment) => operators.some((operator) => operatorOf(deployment) === operator));
}

/** They outlive CAPO, and would refuse every write to its kinds. */
export async function capoWebhooks(client: KubeClient): Promise<KubeObject[]> {
  const isCapos = ({ webhooks = [] }: KubeObject & { webhooks?: { name: string }[] }) =>
    webhooks.length > 0 &&
    webhooks.every(({ name }) => /\.openstack\w+\.infrastructure\.cluster\.x-k8s\.io$/.test(name));
  return (await objectsOf(client, [webhookConfigurations, mutatingWebhooks])).filter(isCapos);
}

function operatorOfLease({ metadata: { name } }: Lease): Operator | undefined {
  if (/^moorage(-[0-9a-f]{10})?$/.test(name)) return 'Moorage';
  return (Object.keys(PEER_LEASES) as Peer[]).find((peer) => PEER_LEASES[peer] === name);
}

/** Says who leads. Ask the same one again: a holder that was killed is known only by its silence. */
export function leaders(client: KubeClient): () => Promise<Operator[]> {
  const isHeld = leaseJudge(systemClock);
  return async () => {
    const { items } = await listObjects(client, leases);
    return unique(items.filter(isHeld).flatMap((lease) => operatorOfLease(lease) ?? []));
  };
}

export async function scale(client: KubeClient, { metadata }: Deployment, replicas: number, dryRun?: 'All') {
  const path = `${pathOf(deployments, metadata)}/scale`;
  const body = { spec: { replicas } };
  await unlessGone(client.request({ method: 'PATCH', path, query: { dryRun }, contentType: MERGE, body }));
}

/** Returns once none of their pods runs, and none holds a Lease. One that runs elsewhere is for the user to stop. */
export async function stop(client: KubeClient, operators: Operator[], progress: Progress): Promise<void> {
  const theirs = await deploymentsOf(client, ...operators);
  await Promise.all(theirs.map((deployment) => scale(client, deployment, 0)));
  async function podsOf({ metadata: { namespace }, spec }: Deployment) {
    const labelSelector = Object.entries(spec.selector.matchLabels ?? {})
      .map((pair) => pair.join('='))
      .join();
    const { items } = await listObjects(client, pods, { namespace, labelSelector });
    return items.filter(({ status }) => !['Succeeded', 'Failed'].includes(status?.phase ?? ''));
  }
  const whoLeads = leaders(client);
  await progress.until(async () => [
    ...(await Promise.all(theirs.map(podsOf)))
      .flat()
      .map(({ metadata }) => `the pod ${keyOf(metadata)} to end`),
    ...(await whoLeads())
      .filter((who) => operators.includes(who))
      .map((who) => `${who} to stop, and give up its Lease`),
  ]);
}

/** What installed a Deployment, and so may start it again or delete its CRDs. */
export function installersOf({ metadata }: Deployment): ('GitOps' | 'Helm' | 'clusterctl')[] {
  const keys = Object.keys({ ...metadata.labels, ...metadata.annotations });
  const has = (pattern: RegExp) => keys.some((key) => pattern.test(key));
  const isOperated = metadata.ownerReferences?.length || has(/\.fluxcd\.io\/name$|^argocd\.argoproj\.io\//);
  return [
    ...(isOperated ? ['GitOps' as const] : []),
    ...(has(/^meta\.helm\.sh\/release-name$/) ? ['Helm' as const] : []),
    ...(has(/^clusterctl\.cluster\.x-k8s\.io$/) ? ['clusterctl' as const] : []),
  ];
}
