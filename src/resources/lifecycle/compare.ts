// Every way in which a resource is not as specified. Nothing here changes anything.
import type { Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import { mismatchesIn, type Mismatch, type Row } from '../attributes.ts';
import { companionMismatches } from './companions.ts';
import type { PartChange } from './decide.ts';
import { editOnlyChanges } from './edit-only.ts';
import type { Resolution } from './resolve.ts';
import type { Session } from './session.ts';

/** The attributes whose refs all lead somewhere, so that they can be compared. */
export function knownRows({ run }: Session, { unknown }: Resolution): Row[] {
  return run.kind.definition.attributes.filter(({ from }) => !from.some((field) => unknown.has(field)));
}

export function attributeMismatches(
  session: Session,
  resolution: Resolution,
  resource: Resource,
): Mismatch[] {
  const { record, findings } = session.run;
  const wasGiven = ({ from }: Row) => from.some((field) => record?.applied?.[field] !== undefined);
  const rows = knownRows(session, resolution)
    .filter(({ isFixed }) => !isFixed)
    .map((row) => ('cleared' in row && wasGiven(row) ? { ...row, unset: row.cleared } : row));
  const added = session.keepsForeign ? (record?.added ?? {}) : undefined;
  const found = mismatchesIn(rows, resolution.spec, withoutMark(resource), added);
  // What the cloud does not show has just been sent, in the create. A collection that leaves something out must show its lack.
  return findings.created ? found.filter(({ isUnseen }) => !isUnseen) : found;
}

async function partChanges(
  session: Session,
  resolution: Resolution,
  resource: Resource,
): Promise<PartChange[]> {
  const { parts = [] } = session.run.kind.definition.changes;
  const known = parts.filter(({ from }) => !from.some((field) => resolution.unknown.has(field)));
  const changes = known.map(async (part) => {
    const found = await part.changes(resolution.spec, withoutMark(resource), session);
    return found.map((change) => ({ ...change, from: part.from }));
  });
  return (await Promise.all(changes)).flat();
}

/** The differences in the immutable fields. */
export async function fixedMismatches(
  session: Session,
  resolution: Resolution,
  marked: Resource,
): Promise<Mismatch[]> {
  const resource = withoutMark(marked);
  const rows = knownRows(session, resolution).filter(({ isFixed }) => isFixed);
  const own =
    (await session.run.kind.definition.creation.compare?.(resolution.spec, resource, session)) ?? [];
  return [...mismatchesIn(rows, resolution.spec, resource), ...own];
}

/** How a resource cannot have been made from this spec. */
export async function conflictsWith(
  session: Session,
  resolution: Resolution,
  resource: Resource,
): Promise<Mismatch[]> {
  return (await fixedMismatches(session, resolution, resource)).filter(({ isMinor }) => !isMinor);
}

export async function compare(session: Session, resolution: Resolution, resource: Resource) {
  const fixed = await fixedMismatches(session, resolution, resource);
  const edits = editOnlyChanges(session, resolution, resource, fixed);
  return {
    attributes: attributeMismatches(session, resolution, resource),
    parts: [...edits, ...(await partChanges(session, resolution, resource))],
    fixed: [
      ...fixed.filter((each) => !edits.some(({ differences }) => differences.includes(each))),
      ...(await companionMismatches(session.run)),
    ],
  };
}
