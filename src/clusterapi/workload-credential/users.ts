// Whether anything in the workload cluster may still sign in with an earlier credential. The programs read their config
// when they start, so a pod may have any credential that its Secret has held since the pod was created.
import type { Cause } from '../../causes/index.ts';
import { secrets, type Kind, type KubeObject } from '../../kube/objects.ts';
import { fieldsOf, printable, recordsOf, textOf } from '../../openstack/connection/untrusted.ts';
import { machines } from '../api/core.ts';
import type { ClusterRun } from '../cluster/state.ts';
import { inCluster } from '../family/index.ts';
import { openWorkloadApi } from '../workload-api.ts';
import { IN_WORKLOAD } from './files.ts';

type Pod = KubeObject & { spec?: unknown };

const pods: Kind<Pod> = { group: '', version: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };
const MOST_NAMED = 10;

const byCluster = inCluster(() => true);

/** What must still happen before the `earlier` credentials can go. Without a `current` one, the cluster wants none. */
export async function awaitedOfUsers(
  run: ClusterRun,
  earlier: readonly string[],
  current: string | undefined,
): Promise<Cause | undefined> {
  const { ctx, self, clusterName } = run;
  const api = await openWorkloadApi(ctx, run.options, clusterName);
  if (!api) {
    // A kubeconfig may be missing for a moment, while it is renewed.
    const hasNodes = await ctx.hasMembers(machines, byCluster, `${self.metadata.namespace} ${clusterName}`);
    return hasNodes ? { code: 'AwaitsKubeconfig', secretName: `${clusterName}-kubeconfig` } : undefined;
  }
  const secret = await api.get(secrets, IN_WORKLOAD.name, IN_WORKLOAD.namespace);
  const contents = Object.values(fieldsOf(secret?.data)).map((value) => Buffer.from(textOf(value), 'base64'));
  const holds = (id: string) => contents.some((content) => content.includes(id));
  if (current && !holds(current)) return { code: 'AwaitsDelivery', id: current };
  const held = earlier.find(holds);
  if (held) return { code: 'CredentialStillHeld', id: held };

  const writtenAt = secret ? lastWriteOf(secret) : Infinity;
  const stale = (await api.list(pods, IN_WORKLOAD.namespace))
    .filter((pod) => readsSecret(pod) && !hasEnded(pod) && !startedAfter(pod, writtenAt))
    .map(({ metadata }) => metadata.name);
  if (stale.length === 0) return undefined;
  return { code: 'AwaitsRestart', pods: printable(stale.sort().slice(0, MOST_NAMED).join(' ')) };
}

/** By the API server's clock, as is a pod's creation. Infinity if the Secret does not say. */
function lastWriteOf({ metadata }: KubeObject): number {
  const times = recordsOf(fieldsOf(metadata).managedFields)
    .filter(({ fieldsV1 }) => fieldsOf(fieldsV1)['f:data'])
    .map(({ time }) => Date.parse(textOf(time)) || Infinity);
  return times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : Infinity;
}

/** Both times are whole seconds, and a tool that restarts pods can act within one. The containers then decide. */
function startedAfter({ metadata, status }: Pod, time: number): boolean {
  const createdAt = Date.parse(textOf(metadata.creationTimestamp));
  if (createdAt !== time) return createdAt > time;
  const starts = recordsOf(fieldsOf(status).containerStatuses).map(({ state }) =>
    Date.parse(textOf(fieldsOf(fieldsOf(state).running).startedAt)),
  );
  return starts.length > 0 && starts.every((startedAt) => startedAt > time);
}

function hasEnded({ status }: Pod): boolean {
  return ['Succeeded', 'Failed'].includes(textOf(fieldsOf(status).phase));
}

/** As a volume, a part of one, or variables. */
function readsSecret(pod: Pod): boolean {
  const { volumes, containers, initContainers } = fieldsOf(pod.spec);
  const mounted = recordsOf(volumes).flatMap(({ secret, projected }) => [
    fieldsOf(secret).secretName,
    ...recordsOf(fieldsOf(projected).sources).map((source) => fieldsOf(source.secret).name),
  ]);
  const asVariables = [...recordsOf(containers), ...recordsOf(initContainers)].flatMap(({ env, envFrom }) => [
    ...recordsOf(env).map(({ valueFrom }) => fieldsOf(fieldsOf(valueFrom).secretKeyRef).name),
    ...recordsOf(envFrom).map(({ secretRef }) => fieldsOf(secretRef).name),
  ]);
  return [...mounted, ...asVariables].includes(IN_WORKLOAD.name);
}
