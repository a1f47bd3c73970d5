import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { readYaml } from '../common/yaml.ts';

interface Cluster {
  server?: string;
  'certificate-authority'?: string;
  'certificate-authority-data'?: string;
  'insecure-skip-tls-verify'?: boolean;
  'tls-server-name'?: string;
}

interface User {
  token?: string;
  tokenFile?: string;
  'client-certificate'?: string;
  'client-certificate-data'?: string;
  'client-key'?: string;
  'client-key-data'?: string;
  exec?: unknown;
  'auth-provider'?: unknown;
}

interface Kubeconfig {
  'current-context'?: string;
  contexts?: { name: string; context: { cluster: string; user?: string; namespace?: string } }[];
  clusters?: { name: string; cluster: Cluster }[];
  users?: { name: string; user: User }[];
}

/** One context of the given files. As in kubectl, the first file to define a name wins. */
export async function readKubeconfigs(paths: string[], contextName: string | undefined) {
  const files = await Promise.all(
    paths.map(async (path) => ({
      folder: dirname(path),
      config: (readYaml(await readFile(path, 'utf8'), path)[0]?.value ?? {}) as Kubeconfig,
    })),
  );
  const named = <T extends { name: string }>(list: (config: Kubeconfig) => T[] | undefined, name?: string) =>
    files
      .flatMap(({ folder, config }) => (list(config) ?? []).map((entry) => ({ ...entry, folder })))
      .find((entry) => entry.name === name);

  const wanted = contextName ?? files.map(({ config }) => config['current-context']).find(Boolean);
  const context = named((config) => config.contexts, wanted)?.context;
  if (!context)
    throw new Error(`${paths.join(':')} has no ${wanted ? `context ${wanted}` : 'current context'}.`);
  const site = named((config) => config.clusters, context.cluster);
  if (!site?.cluster.server) throw new Error(`${paths.join(':')} has no server for ${context.cluster}.`);
  const { cluster } = site;
  const { user = {}, folder = '' } = named((config) => config.users, context.user) ?? {};

  const tls: ConnectionOptions = {
    ca: await inlineOrFile(
      cluster['certificate-authority-data'],
      site.folder,
      cluster['certificate-authority'],
    ),
    cert: await inlineOrFile(user['client-certificate-data'], folder, user['client-certificate']),
    key: await inlineOrFile(user['client-key-data'], folder, user['client-key']),
    rejectUnauthorized: !cluster['insecure-skip-tls-verify'],
    servername: cluster['tls-server-name'],
  };
  return {
    server: site.cluster.server,
    namespace: context.namespace ?? 'default',
    user: { token: user.token, tokenFile: user.tokenFile && resolve(folder, user.tokenFile) },
    tls,
    plugin: (user.exec ?? user['auth-provider']) ? authPlugin(user) : undefined,
  };
}

async function inlineOrFile(base64: string | undefined, folder: string, path: string | undefined) {
  if (base64) return Buffer.from(base64, 'base64');
  return path ? readFile(resolve(folder, path)) : undefined;
}

/** The client library costs more memory than the rest of the operator, so only an auth plugin loads it. */
function authPlugin(user: User) {
  const load = async () => {
    const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
    const config = new KubeConfig();
    config.loadFromClusterAndUser(
      { name: 'cluster', server: 'https://unused', skipTLSVerify: false },
      { name: 'user', exec: user.exec, authProvider: user['auth-provider'] },
    );
    return config;
  };
  let loaded: ReturnType<typeof load> | undefined;
  return () => (loaded ??= load());
}
