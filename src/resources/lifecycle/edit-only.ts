// The fields that an edit applies and a resync does not, where one update is all that it takes.
import type { Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import { askedOf, type Mismatch } from '../attributes.ts';
import type { PartChange } from './decide.ts';
import { digestOfField, isEdited } from './edits.ts';
import type { Resolution } from './resolve.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';
import { update } from './update.ts';

/** Those whose value has changed since it was last applied. What a parent writes differently is no edit. */
export function editedOnly(run: Run): string[] {
  const { kind, record, options, ctx } = run;
  const { operations = [] } = kind.definition.changes;
  if (!record?.applied || options.composition?.isChild(ctx.self)) return [];
  return kind.editOnlyFields
    .filter((field) => !operations.some((operation) => operation.field === field))
    .filter((field) => isEdited(record.applied?.[field], digestOfField(run, field)));
}

/** The changes that close those of the `fixed` differences which an edit asks for. */
export function editOnlyChanges(
  session: Session,
  { spec }: Resolution,
  resource: Resource,
  fixed: Mismatch[],
): PartChange[] {
  const { run } = session;
  const { attributes, changes } = run.kind.definition;
  const usual = (differences: Mismatch[]) =>
    Object.fromEntries(
      differences.map(({ field, desired }) => {
        const row = attributes.find(({ name }) => name === field);
        return [field, row ? (askedOf([row], spec)[field] ?? row.unset) : desired];
      }),
    );
  return editedOnly(run).flatMap((field) => {
    const differences = fixed.filter(({ from }) => from.includes(field));
    async function apply() {
      const sent = changes.edits?.[field]?.(spec, withoutMark(resource), session) ?? usual(differences);
      await update(session, resource, sent, run.mark);
    }
    return differences.length > 0 ? [{ from: [field], differences, apply }] : [];
  });
}
