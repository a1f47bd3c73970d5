import { defined } from '../../common/json.ts';
import { refuse } from '../../engine/outcome.ts';
import type { Attributes } from '../../openstack/collection.ts';
import { markOf } from '../../openstack/marks.ts';
import { askedOf } from '../attributes.ts';
import type { Resolution } from './resolve.ts';
import type { Session } from './session.ts';

/** What an object would create, and how to know a resource that could be it. */
export interface Blueprint {
  resolution: Resolution;
  /** Without the mark. */
  attributes: Attributes;
  project: string;
  namesake: Attributes | undefined;
}

/** A mark that was copied into a spec would give the resource to another object. */
export function refuseMarks(attributes: Attributes): void {
  const mark = markOf(attributes);
  if (mark) refuse({ code: 'MarkInSpec', mark });
}

export async function blueprintOf(session: Session, resolution: Resolution): Promise<Blueprint> {
  const { attributes: rows, creation, changes } = session.run.kind.definition;
  const { spec } = resolution;
  const attributes = {
    ...(await creation.request?.(spec, session)),
    ...defined(askedOf(rows, spec)),
    ...changes.writeOnly?.attributes(spec),
  };
  refuseMarks(attributes);
  const { name, domain_id }: Attributes = attributes;
  const byName = typeof name === 'string' ? { name, domain_id } : undefined;
  return {
    resolution,
    attributes,
    project:
      session.collection.homeOf?.(attributes, session.scope) ??
      (typeof attributes.project_id === 'string' ? attributes.project_id : session.scope.projectId),
    namesake: creation.namesake ? creation.namesake(spec) : byName,
  };
}
