import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';

/** Where an API server is, and how to be let in. */
export interface KubeConfig {
  server: string;
  /** The namespace of the context, or of the pod. */
  namespace: string;
  /** Asked again every so often, because tokens and plugins' certificates expire. */
  credentials(): Promise<{ authorization?: string; tls: ConnectionOptions }>;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Finds the cluster as kubectl does: KUBECONFIG, then `~/.kube/config`, then the pod's service account. */
export async function loadKubeConfig(
  env: NodeJS.ProcessEnv,
  choice: { path?: string; context?: string } = {},
): Promise<KubeConfig> {
  const named = choice.path ?? env.KUBECONFIG;
  const files = kubeconfigFiles(env, choice.path);
  if (files.length > 0) return fromFiles(files, choice.context);
  if (named) throw new Error(`The kubeconfig ${named} does not exist.`);
  if (env.KUBERNETES_SERVICE_HOST) return fromPod(env.KUBERNETES_SERVICE_HOST, env.KUBERNETES_SERVICE_PORT);
  throw new Error('No cluster is configured: set KUBECONFIG, or run in a pod.');
}

/** Those that exist. */
export function kubeconfigFiles(env: NodeJS.ProcessEnv, path = env.KUBECONFIG): string[] {
  const candidates = path ? path.split(':') : [join(env.HOME ?? homedir(), '.kube', 'config')];
  return candidates.filter((file) => existsSync(file));
}

async function fromPod(host: string, port = '443'): Promise<KubeConfig> {
  const read = (name: string) => readFile(join(SERVICE_ACCOUNT, name), 'utf8');
  return {
    server: `https://${host.includes(':') ? `[${host}]` : host}:${port}`,
    namespace: (await read('namespace')).trim(),
    credentials: async () => ({
      authorization: `Bearer ${(await read('token')).trim()}`,
      tls: { ca: await read('ca.crt') },
    }),
  };
}

async function fromFiles(files: string[], contextName: string | undefined): Promise<KubeConfig> {
  const { readKubeconfigs } = await import('./kubeconfig-files.ts');
  const { server, namespace, user, tls, plugin } = await readKubeconfigs(files, contextName);
  return {
    server,
    namespace,
    async credentials() {
      if (plugin) {
        const options: RequestOptions & { headers: Record<string, string> } = { headers: {} };
        await (await plugin()).applyToHTTPSOptions(options);
        const { cert, key } = options;
        return { authorization: options.headers.Authorization, tls: { ...tls, cert, key } };
      }
      const token = user.tokenFile ? (await readFile(user.tokenFile, 'utf8')).trim() : user.token;
      return { authorization: token && `Bearer ${token}`, tls };
    },
  };
}
