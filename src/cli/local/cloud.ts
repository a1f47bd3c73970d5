// The cloud that `up` builds in, and the Secrets that lead there whatever the manifests call it.
import { systemClock } from '../../common/clock.ts';
import { unique } from '../../common/collections.ts';
import { isList, isRecord } from '../../common/json.ts';
import { silentLog } from '../../common/log.ts';
import { writeYaml } from '../../common/yaml.ts';
import type { KubeClient } from '../../kube/client.ts';
import { keyOf, secrets, secretText, type Metadata, type Secret } from '../../kube/objects.ts';
import { editObject, listObjects } from '../../kube/verbs.ts';
import { addressPolicy } from '../../openstack/connection/addresses.ts';
import { readClouds } from '../../openstack/connection/clouds-file.ts';
import { parseCredentials, type PemFiles } from '../../openstack/connection/credentials.ts';
import { createConnector, proxyFromEnv } from '../../openstack/connection/index.ts';
import { VERSION } from '../../operator/version.ts';
import { pemData } from '../../resources/credentials.ts';
import type { Manifest } from '../shared/manifests.ts';
import { userCloud } from '../shared/password.ts';

export interface LocalCloud extends PemFiles {
  cloudsYaml: string;
  /** The entry that stands for every name that the file lacks. */
  cloudName: string;
}

/** It is the user's own machine, and their cloud may be on it. */
export const LOOPBACK = ['127.0.0.0/8', '::1/128'];

const MADE_BY_UP = 'moorage.dev/local-credentials';
/** Always made, for objects that are applied later. */
export const USUAL = { secret: { name: 'openstack-clouds', namespace: 'default' }, cloudName: 'openstack' };
const wholeSecrets = { ...secrets, metadataOnly: false };

/** An entry of the user's clouds.yaml, once it is known to let them in, and the place that it leads to. */
export async function signedInCloud(cloudName: string, env: NodeJS.ProcessEnv) {
  const cloud = { ...userCloud(cloudName, env), cloudName };
  const api = createConnector({
    policy: addressPolicy({ allow: LOOPBACK, deny: [] }),
    clock: systemClock,
    log: silentLog,
    proxy: proxyFromEnv(env),
    userAgent: `moorage/${VERSION}`,
  })(parseCredentials(cloud));
  const { projectId: project, region } = await api.scope().finally(() => api.close());
  return { ...cloud, place: { project, region } };
}

function secretData({ cloudsYaml, cloudName, ...files }: LocalCloud, names: Iterable<string>) {
  const entries = readClouds(cloudsYaml, 'clouds.yaml');
  const clouds = [...names].map((name) => [name, entries.get(name) ?? entries.get(cloudName)] as const);
  const encoded = (text: string) => Buffer.from(text).toString('base64');
  return {
    'clouds.yaml': encoded(writeYaml([{ clouds: Object.fromEntries(clouds) }])),
    ...pemData(files),
  };
}

export const isMadeByUp = ({ metadata }: Manifest['object']): boolean =>
  metadata.labels?.[MADE_BY_UP] !== undefined;

/** The Secrets that earlier runs made take today's credentials. Returns the cloud names that they serve. */
export async function renewSecrets(client: KubeClient, cloud: LocalCloud): Promise<string[]> {
  const { items } = await listObjects(client, wholeSecrets, { labelSelector: MADE_BY_UP });
  const namesIn = (secret: Secret) => [
    ...readClouds(secretText(secret, 'clouds.yaml') ?? '', 'Secret').keys(),
  ];
  const names = unique(items.flatMap(namesIn));
  for (const secret of items) {
    await editObject(client, wholeSecrets, secret, (now) => ({ ...now, data: secretData(cloud, names) }));
  }
  return names;
}

/**
 * The manifests, after a Secret for each that they name as credentials. One that they bring themselves is replaced:
 * it could lead to a real cloud, where nothing would remember what was made.
 */
export function withCredentials(manifests: readonly Manifest[], cloud: LocalCloud, formerNames: string[]) {
  const uses = manifests.flatMap(({ object, where }) => usesIn(object).map((use) => ({ ...use, where })));
  const names = unique([
    USUAL.cloudName,
    ...readClouds(cloud.cloudsYaml, 'clouds.yaml').keys(),
    ...formerNames,
    ...uses.flatMap((use) => use.cloudName ?? []),
  ]);
  const data = secretData(cloud, names);
  const made = new Map<string, Manifest>();
  for (const { secret, where } of [{ ...USUAL, where: () => 'moorage up' }, ...uses]) {
    if (!secret) continue;
    const metadata = { ...secret, labels: { [MADE_BY_UP]: '' } };
    const object: Secret = { apiVersion: 'v1', kind: 'Secret', metadata, data };
    made.set(keyOf(secret), { object, where: () => where() });
  }
  const isReplaced = ({ object: { kind, metadata } }: Manifest) =>
    kind === 'Secret' && made.has(keyOf({ ...metadata, namespace: metadata.namespace ?? 'default' }));
  return {
    manifests: [...made.values(), ...manifests.filter((manifest) => !isReplaced(manifest))],
    replaced: manifests.filter(isReplaced),
  };
}

interface Use {
  secret?: Pick<Metadata, 'name' | 'namespace'>;
  cloudName?: string;
}

/** The objects have not been validated yet. What is malformed is left for the API server to name. */
function usesIn({ kind, metadata, spec }: Manifest['object']): Use[] {
  const text = (value: unknown) => (typeof value === 'string' && value ? value : undefined);
  const at = (name: unknown, namespace: unknown = metadata.namespace) =>
    typeof name === 'string' && /^[a-z\d][a-z\d.-]*$/.test(name)
      ? { name, namespace: text(namespace) ?? 'default' }
      : undefined;

  function within(value: unknown, field = ''): Use[] {
    if (isList(value)) return value.flatMap((item) => within(item));
    if (!isRecord(value)) return [];
    const cloudName = text(value.cloudName);
    if (field === 'cloudCredentialsRef') return [{ secret: at(value.secretName), cloudName }];
    if (field === 'identityRef')
      return [{ secret: value.type === 'ClusterIdentity' ? undefined : at(value.name), cloudName }];
    if (field === 'secretRef' && kind === 'OpenStackClusterIdentity')
      return [{ secret: at(value.name, value.namespace) }];
    return Object.entries(value).flatMap(([key, inner]) => within(inner, key));
  }
  return within(spec);
}
