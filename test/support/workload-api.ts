// A workload cluster's API in memory, for the rig and the end-to-end world. Both operators dial it in place of a socket.
import { CLUSTER_NAME } from '../../src/clusterapi/family/labels.ts';
import { secrets } from '../../src/kube/objects.ts';

const PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?$/;

/** By origin. */
const workloads = new Map();

export function kubeconfigOf(cluster, user) {
  return JSON.stringify({
    'current-context': 'admin',
    contexts: [{ name: 'admin', context: { cluster: 'workload', user: 'admin' } }],
    clusters: [{ name: 'workload', cluster }],
    users: [{ name: 'admin', user }],
  });
}

/**
 * Gives a Cluster its kubeconfig Secret, and returns what that leads to. Fill `objects` with anything that has a `kind`
 * and `metadata`, and set `state` to `down` or `hanging`. `requests` lists the paths that were asked for.
 * Nothing wakes the operator when these change.
 */
export async function standInWorkload(world, clusterName, objects = []) {
  const server = `https://${clusterName}.${world.namespace}.invalid:6443`;
  const workload = { objects, state: 'up', requests: [] };
  workloads.set(server, workload);
  const stringData = { value: kubeconfigOf({ server }, { token: 'hush!!workload' }) };
  const labels = { [CLUSTER_NAME]: clusterName };
  await world.apply(secrets, `${clusterName}-kubeconfig`, { stringData }, { labels });
  return workload;
}

const KINDS = ['Secret', 'Pod', 'Node', 'Service', 'Namespace', 'PersistentVolume', 'PersistentVolumeClaim'];

function answer({ objects }, path) {
  const [, namespace, plural, name] = PATH.exec(path);
  const kind = [...KINDS, ...objects.map((each) => each.kind)].find(
    (each) => `${each.toLowerCase()}s` === plural,
  );
  const items = objects.filter(
    (each) => each.kind === kind && (!namespace || each.metadata.namespace === namespace),
  );
  const found = name
    ? items.find(({ metadata }) => metadata.name === name)
    : kind && { kind: `${kind}List`, metadata: {}, items: items.map(({ kind: _unsaid, ...item }) => item) };
  return found ? [200, found] : [404, { kind: 'Status', reason: 'NotFound' }];
}

/** The operator's option `dialWorkload`. */
export const dialStandIn = () => ({
  async send(url) {
    const workload = workloads.get(url.origin);
    workload?.requests.push(url.pathname);
    if (workload?.state === 'hanging') return new Promise(() => {});
    if (workload?.state !== 'up') throw new Error(`connect ECONNREFUSED ${url.host}`);
    const [statusCode, body] = answer(workload, url.pathname);
    return { statusCode, headers: {}, body: [Buffer.from(JSON.stringify(body))] };
  },
  close() {},
});
