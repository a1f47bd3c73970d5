// All that a cloud has of a kind, and the order in which kinds stand on one another.
import { unique } from '../../common/collections.ts';
import type { Api } from '../../openstack/api.ts';
import type { Collection, Resource } from '../../openstack/collection.ts';
import type { ResourceKind } from '../kind.ts';
import { rulesOf } from '../refs.ts';

/** Undefined for what belongs to no project, such as a flavor. */
export function projectOf(collection: Collection, resource: Resource & { project_id?: string | null }) {
  // Where `homeOf` is given, a collection's own `projectOf` means a domain, a user or a load balancer.
  return (collection.homeOf ? resource.project_id : collection.projectOf?.(resource)) ?? undefined;
}

/** What one project has, or with none all that the credentials see. What is on its way out is left out. */
export async function inventory(api: Api, collection: Collection, project: string | undefined) {
  const listed = await (collection.all?.(api, project) ?? collection.find(api, { project_id: project }));
  return listed.filter((resource) => {
    const owner = projectOf(collection, resource);
    return (!project || !owner || owner === project) && !collection.isDeleting?.(resource);
  });
}

/** Each kind comes after those that it refers to. Where two name each other, the one that guards comes last. */
export function inBuildingOrder(kinds: readonly ResourceKind[]): ResourceKind[] {
  const names = (user: ResourceKind, target: ResourceKind) =>
    rulesOf(user.refs.resource).filter((rule) => rule.target === target.kind);
  const needs = (user: ResourceKind, target: ResourceKind) =>
    user !== target && names(user, target).length > 0 && !names(target, user).some(({ guard }) => guard);
  const withNeeds = (kind: ResourceKind): ResourceKind[] => [
    ...kinds.filter((target) => needs(kind, target)).flatMap(withNeeds),
    kind,
  ];
  return unique(kinds.flatMap(withNeeds));
}
