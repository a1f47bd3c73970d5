import { customResourceDefinitions } from '../engine/crd.ts';
import { hasStatus } from '../kube/client.ts';
import { Informer } from '../kube/informer.ts';
import { keyOf, type Kind, type KubeObject } from '../kube/objects.ts';
import { acceptOf, pathOf } from '../kube/verbs.ts';
import type { Surroundings } from './surroundings.ts';

/** CRDs without their schemas. */
export const crdHeads: Kind = { ...customResourceDefinitions, metadataOnly: true };

export type InstalledCrds = (name: string) => KubeObject | undefined;

/** Undefined if we may not read CRDs, as when a Role is all that we have. */
export async function followCrds(around: Surroundings): Promise<InstalledCrds | undefined> {
  const { client, log } = around;
  try {
    const query = { limit: 1 };
    await client.request({
      method: 'GET',
      path: pathOf(crdHeads),
      accept: acceptOf(crdHeads, 'List'),
      query,
    });
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    log.info({}, 'not checking the release of the CRDs: reading them is forbidden');
    return undefined;
  }
  const informer = new Informer(crdHeads, { ...around, namespaces: [] });
  await informer.synced();
  return (name) => informer.get(keyOf({ name }));
}
