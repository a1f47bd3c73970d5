// Whether Cluster API is installed, in a release that the operator works with.
import { clusters, OLDEST_CLUSTER_API } from '../../../clusterapi/api/core.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { servedGroups } from '../../../kube/discovery.ts';
import type { Kind, KubeObject } from '../../../kube/objects.ts';
import { listObjects } from '../../../kube/verbs.ts';
import { finding, type Finding } from './finding.ts';

/** clusterctl's inventory. Releases 1.0 to 1.10 serve the same version, so only this tells them apart. */
const providers: Kind<KubeObject & { type?: string; version?: string }> = {
  group: 'clusterctl.cluster.x-k8s.io',
  version: 'v1alpha3',
  kind: 'Provider',
  plural: 'providers',
  namespaced: true,
};

export async function checkClusterApi(client: KubeClient): Promise<Finding> {
  const said = (state: Finding['state'], message: string) => finding(state, 'Cluster API', message);
  const group = (await servedGroups(client)).find(({ name }) => name === clusters.group);
  if (!group) return said('note', 'not installed, so clusters and machines will wait');

  const upgrade = `upgrade it to ${OLDEST_CLUSTER_API} or later`;
  const served = group.versions.map(({ groupVersion }) => groupVersion.slice(clusters.group.length + 1));
  const used = [clusters.version, ...(clusters.olderVersions ?? [])].find((each) => served.includes(each));
  if (!used)
    return said('error', `it serves only ${served.join(', ')}, so nothing is built or deleted: ${upgrade}`);

  const inventory = await listObjects(client, providers).catch(() => undefined);
  const release = inventory?.items.find(({ type }) => type === 'CoreProvider')?.version?.replace(/^v/, '');
  return release && release.localeCompare(OLDEST_CLUSTER_API, 'en', { numeric: true }) < 0
    ? said('error', `${release} is not supported: ${upgrade}`)
    : said('ok', `${release ?? 'installed'}, read as ${used}`);
}
