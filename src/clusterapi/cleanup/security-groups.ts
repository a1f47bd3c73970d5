// The security groups that the cloud controller put on the cluster's nodes, one for each Service.
import { chunks, unique } from '../../common/collections.ts';
import { listByEach } from '../../openstack/services/listing.ts';
import { ports } from '../../openstack/services/ports.ts';
import { securityGroups, type SecurityGroup } from '../../openstack/services/security-groups.ts';
import { deleteLeftover } from '../../resources/leftovers.ts';
import type { Evidence, Finding } from './evidence.ts';
import { isMarkedToKeep, isServiceGroup } from './signatures.ts';

const NAMES_PER_URL = 20;

export async function findSecurityGroups(evidence: Evidence): Promise<Finding[]> {
  const { cloud, known, machines, workload } = evidence;
  const { api } = cloud;
  const former = known.items.filter(({ type }) => type === 'SecurityGroup');
  const ids = unique([...machines.groupIds, ...former.map(({ id }) => id)]);
  const byId = await listByEach(ids, (id) => securityGroups.list(api, { id }));
  // A name has its Service's UID in it, which no other cluster shares.
  const names = (workload?.services ?? [])
    .map(({ groupName }) => groupName)
    .filter((name) => !byId.some((group) => group.name === name));
  const byName = await Promise.all(
    chunks(names, NAMES_PER_URL).map((name) => securityGroups.list(api, { name })),
  );
  const { projectId } = await api.scope();
  const groups = [...byId, ...byName.flat()].filter(
    (group) => isServiceGroup(group) && group.project_id === projectId,
  );
  return Promise.all(groups.map((group) => examine(evidence, group)));
}

async function examine({ cloud, isLast }: Evidence, group: SecurityGroup): Promise<Finding> {
  const { id, name } = group;
  const users = isLast ? await ports.list(cloud.api, { security_groups: id }) : [];
  const isShared = users.some((port) => port.security_groups?.includes(id));
  return {
    type: 'SecurityGroup',
    id,
    name: name ?? '',
    keep: isMarkedToKeep(group) ? 'Asked' : isShared ? 'Shared' : undefined,
    remove: (by) =>
      deleteLeftover(by, securityGroups, group, 'which the cloud controller made for a Service'),
  };
}
