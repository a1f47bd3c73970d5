import { defined } from '../../common/json.ts';
import { refuse } from '../../engine/outcome.ts';
import type { Attributes, Resource } from '../../openstack/collection.ts';
import { markOf } from '../../openstack/marks.ts';
import type { Difference } from '../definition.ts';
import { plainConflicts } from '../diff.ts';
import type { Resolution } from './resolve.ts';
import type { Session } from './session.ts';

/** What an object would create, and how to know a resource that could be it. */
export interface Blueprint {
  /** Without the mark. */
  attributes: Attributes;
  project: string;
  namesake: Attributes | undefined;
  conflicts(resource: Resource): Difference[];
}

/** A mark that was copied into a spec would give the resource to another object. */
export function refuseMarks(attributes: Attributes): void {
  const mark = markOf(attributes);
  if (mark) refuse({ code: 'MarkInSpec', mark });
}

export async function blueprintOf(session: Session, { spec }: Resolution): Promise<Blueprint> {
  const { definition } = session.run.kind;
  const fixed = (await definition.create?.(spec, session)) ?? {};
  const attributes = {
    ...fixed,
    ...defined(definition.desired?.(spec)),
    ...definition.writeOnly?.attributes(spec),
  };
  refuseMarks(attributes);
  const { name, domain_id }: Attributes = attributes;
  const byName = typeof name === 'string' ? { name, domain_id } : undefined;
  return {
    attributes,
    project:
      session.collection.homeOf?.(attributes, session.scope) ??
      (typeof attributes.project_id === 'string' ? attributes.project_id : session.scope.projectId),
    namesake: definition.namesake ? definition.namesake(spec) : byName,
    conflicts: (resource) => definition.conflicts?.(spec, resource) ?? plainConflicts(fixed, { ...resource }),
  };
}
