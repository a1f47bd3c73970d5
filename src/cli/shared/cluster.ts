import { createKubeClient, type KubeClient } from '../../kube/client.ts';
import { loadKubeConfig } from '../../kube/config.ts';
import { VERSION } from '../../operator/version.ts';
import type { ClusterFlags } from './flags.ts';

export interface Cluster {
  client: KubeClient;
  /** The API server's URL. */
  server: string;
  /** Where an object is that does not say. */
  namespace: string;
  /** The namespace to list, or undefined for all. */
  scope: string | undefined;
}

/** Lends `use` the cluster that kubectl would choose with these flags. */
export async function withCluster<T>(flags: ClusterFlags, use: (cluster: Cluster) => Promise<T>): Promise<T> {
  const config = await loadKubeConfig(process.env, { path: flags.kubeconfig, context: flags.context });
  const client = createKubeClient(config, `moorage/${VERSION}`);
  const namespace = flags.namespace || config.namespace;
  try {
    return await use({
      client,
      server: config.server,
      namespace,
      scope: flags.allNamespaces ? undefined : namespace,
    });
  } finally {
    await client.close();
  }
}
