// CAPO sets the tags of its security groups to the cluster's, and where the cluster has none, fails on finding any.
// So these are the only marks that the way back must take off.
import { isChild } from '../../clusterapi/family/labels.ts';
import { messageOf } from '../../common/log.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { Connector } from '../../openstack/connection/index.ts';
import { isMark } from '../../openstack/marks.ts';
import { securityGroups } from '../../openstack/services/security-groups.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { securityGroup } from '../../resources/network/security-group.ts';
import { accountsOf } from '../cloud/accounts.ts';
import { labelOf } from './standing.ts';

/** With `dryRun`, it only shows that each group can be read. */
export async function unmarkGroups(
  client: KubeClient,
  connect: Connector,
  objects: readonly KubeObject[],
  { dryRun = false } = {},
) {
  async function unmark(child: KubeObject): Promise<void> {
    const [account] = accountsOf({ client }, [child]);
    const id = (child as ResourceObject).status?.id;
    if (!account || !id) return;
    const api = connect(await account.credentials());
    try {
      const group = await securityGroups.get(api, id);
      if (dryRun || !group?.tags?.some(isMark)) return;
      await securityGroups.update(api, group, { tags: group.tags.filter((tag) => !isMark(tag)) });
    } finally {
      api.close();
    }
  }
  for (const child of objects.filter((object) => isChild(object) && object.kind === securityGroup.kind)) {
    await unmark(child).catch((cause: unknown) => {
      throw new Error(
        `Cannot take the mark off ${labelOf(child)}, which CAPO would stumble over: ${messageOf(cause)}`,
        { cause },
      );
    });
  }
}
