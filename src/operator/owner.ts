import { messageOf } from '../common/log.ts';
import { hasStatus, type KubeClient } from '../kube/client.ts';
import { namespaces } from '../kube/objects.ts';
import { applyObject, getObject } from '../kube/verbs.ts';

const SYSTEM = { name: 'kube-system' };
const NOTE = 'moorage.dev/owner-id';

/** The owner ID of an installation that was given none. */
export async function clusterId(client: KubeClient): Promise<string> {
  try {
    const uid = (await getObject(client, namespaces, SYSTEM))?.metadata.uid;
    if (uid === undefined) throw new Error('it does not exist');
    return uid;
  } catch (cause) {
    throw new Error(`Give --owner-id, or access to the namespace kube-system: ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** Tells the commands of an owner ID that is not the default. The operator never reads it. */
export async function noteOwnerId(client: KubeClient, ownerId: string): Promise<void> {
  const metadata = { ...SYSTEM, annotations: { [NOTE]: ownerId } };
  await applyObject(client, namespaces, { apiVersion: 'v1', kind: 'Namespace', metadata });
}

export async function notedOwnerId(client: KubeClient): Promise<string | undefined> {
  const system = await getObject(client, namespaces, SYSTEM).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  return system?.metadata.annotations?.[NOTE];
}
