// The credentials that a command is to use: those of --os-cloud, or else those of the objects.
import { openStackClusterIdentities, type IdentityRef } from '../../clusterapi/api/kinds.ts';
import { credentialsRefOf } from '../../clusterapi/family/identity.ts';
import { sortBy } from '../../common/collections.ts';
import { hasStatus, unlessGone } from '../../kube/client.ts';
import { secrets, type Kind, type KubeObject, type Secret } from '../../kube/objects.ts';
import { getObject, listObjects } from '../../kube/verbs.ts';
import type { Credentials } from '../../openstack/connection/credentials.ts';
import { servedKinds } from '../../operator/kinds.ts';
import { credentialsIn } from '../../resources/credentials.ts';
import type { CredentialsRef } from '../../resources/envelope.ts';
import type { Cluster } from '../shared/cluster.ts';
import { userCredentials, type Console } from './access.ts';

export interface Account {
  /** Such as `openstack in Secret/demo/clouds`. */
  label: string;
  cloudName: string;
  region?: string;
  credentials(): Promise<Credentials>;
}

export interface StoredAccount extends Account {
  secret(): Promise<Secret>;
}

export function credentialsRefIn({ spec }: KubeObject & { spec?: unknown }): CredentialsRef | undefined {
  const { cloudCredentialsRef, identityRef } = (spec ?? {}) as {
    cloudCredentialsRef?: CredentialsRef;
    identityRef?: IdentityRef;
  };
  return cloudCredentialsRef ?? (identityRef && credentialsRefOf(identityRef));
}

export function userAccount(cloudName: string, io: Console): Account {
  return { label: cloudName, cloudName, credentials: async () => userCredentials(cloudName, io) };
}

/** One for each Secret, entry and region that the objects in the cluster's scope name. */
export async function accountsIn(cluster: Cluster): Promise<Account[]> {
  const readable = async (kind: Kind) => {
    try {
      return (await unlessGone(listObjects(cluster.client, kind, { namespace: cluster.scope })))?.items ?? [];
    } catch (error) {
      if (hasStatus(error, 403)) return [];
      throw error;
    }
  };
  return accountsOf(cluster, (await Promise.all(servedKinds.map(readable))).flat());
}

export function accountsOf(
  cluster: Pick<Cluster, 'client'>,
  objects: readonly KubeObject[],
): StoredAccount[] {
  const accounts = objects.flatMap((object) => {
    const ref = credentialsRefIn(object);
    return ref ? [accountOf(cluster, object.metadata.namespace, ref)] : [];
  });
  return sortBy(new Map(accounts.map((each) => [each.label, each])).values(), ({ label }) => label);
}

export function accountOf(
  { client }: Pick<Cluster, 'client'>,
  namespace: string | undefined,
  ref: CredentialsRef,
): StoredAccount {
  const { cloudName, region, secretName, clusterIdentityName: name = '' } = ref;
  const source = secretName
    ? `Secret/${namespace}/${secretName}`
    : `${openStackClusterIdentities.kind}/${name}`;
  async function secret() {
    const address = secretName
      ? { namespace, name: secretName }
      : (await getObject(client, openStackClusterIdentities, { name }))?.spec?.secretRef;
    const found = address && (await getObject(client, secrets, address));
    if (!found) throw new Error('its Secret does not exist');
    return found;
  }
  return {
    label: `${cloudName}${region ? ` (${region})` : ''} in ${source}`,
    cloudName,
    region,
    secret,
    credentials: async () => credentialsIn(await secret(), ref),
  };
}
