// The two ways in which an object knows its resource: by a mark, or for a relation by its ends.
import { isDeleting } from '../../kube/objects.ts';
import type { Resource } from '../../openstack/collection.ts';
import { markOf } from '../../openstack/marks.ts';
import type { Relation, ResourceKind } from '../kind.ts';
import {
  adoptableNamesakes,
  adoptionAsked,
  inheritedId,
  readRecorded,
  rivalFor,
  take,
  wasLeftHalfBuilt,
} from './adopt.ts';
import { blueprintOf, type Blueprint } from './blueprint.ts';
import { confirmedManagers } from './claims.ts';
import { conflictsWith } from './compare.ts';
import { withMark } from './create.ts';
import type { Absent } from './decide.ts';
import { accountFor, discardTwins, findOurs, recordFound } from './recover.ts';
import { observe } from './report.ts';
import { resolveResource } from './resolve.ts';
import type { Run } from './run.ts';
import type { Session } from './session.ts';

export interface Identity {
  /** Records the resource that ORC left with the object, or ends the run if it is another's. */
  inherit(session: Session): Promise<void>;
  /** The same for an object that is being deleted, which must never be refused. */
  inheritToDelete(session: Session): Promise<void>;
  mayAdoptById(run: Run): boolean;
  /** Whether the ID on record is that of a resource which has not been made yet. */
  isYetToBeMade(run: Run): boolean;
  /** Stands around a search and the create that follows it, so that no other object comes between. */
  alone<T>(session: Session, blueprint: Blueprint, work: () => Promise<T>): Promise<T>;
  search(session: Session, blueprint: Blueprint): Promise<Pick<Absent, 'ours' | 'conflicts' | 'namesakes'>>;
  /** What the creates on record have made, without needing the spec. */
  attempted(session: Session): Promise<Resource[]>;
  /** Records a resource that was found to be the object's. */
  record(session: Session, resource: Resource): Promise<Resource>;
  /** Each resource that a deletion must see to. The next is looked for once the one before has gone. */
  toDelete(session: Session): AsyncIterable<Resource>;
  /** Whether a deletion must leave the resource to another object. */
  isAnothers(session: Session, resource: Resource): Promise<boolean>;
}

export function identityOfKind({ definition: { relation } }: ResourceKind): Identity {
  return relation ? byEnds(relation) : byMark;
}

const byMark: Identity = {
  async inherit(session) {
    const id = inheritedId(session.run);
    if (id === undefined) return;
    const found = await session.read(session.collection, id);
    // Even if it turns out to be another object's, those who use this one can go on doing so.
    if (found) await observe(session, found);
    await take(session, id, found);
  },

  async inheritToDelete(session) {
    const id = inheritedId(session.run);
    const resource = id === undefined ? undefined : await session.read(session.collection, id);
    if (resource && !(await rivalFor(session, resource.id, resource)))
      await session.save({ id: resource.id });
  },

  mayAdoptById: () => true,
  isYetToBeMade: () => false,

  // Without a mark, two objects that ask for one name at once could not tell their resources apart.
  alone: async (session, blueprint, work) =>
    (await withMark(session, blueprint))
      ? session.inTurn(blueprint.attributes, work)
      : session.exclusively([`named ${blueprint.resolution.spec.name} in ${blueprint.project}`], work),

  async search(session, blueprint) {
    const ours = await findOurs(session, blueprint.project);
    const [found] = ours;
    // With no attempt on record, it was made for an earlier object of this name, perhaps from another spec.
    if (found && !session.run.record?.attempt) {
      return { ours, conflicts: await conflictsWith(session, blueprint.resolution, found) };
    }
    const byName = !found && (adoptionAsked(session) === 'name' || wasLeftHalfBuilt(session));
    return { ours, namesakes: byName ? await adoptableNamesakes(session, blueprint) : [] };
  },

  async attempted(session) {
    const attempt = session.run.record?.attempt;
    return attempt ? findOurs(session, attempt.project) : [];
  },

  record: recordFound,

  async *toDelete(session) {
    const { run, collection, scope } = session;
    const recover = async (project: string) => {
      const [found, ...twins] = await findOurs(session, project);
      const recorded = found && (await recordFound(session, found));
      if (found) await discardTwins(session, found, twins);
      return recorded;
    };
    // Somebody may have erased both copies of the record.
    if (!run.record) await recover(scope.projectId);
    const id = run.record?.id;
    const known = id === undefined ? undefined : await readRecorded(session, id);
    if (known) yield known;
    for (const each of run.record?.outgoing ?? []) {
      const former = await session.read(collection, each);
      if (former && (await confirmedManagers(session, each)).length === 0) yield former;
    }
    // Each turn accounts for one create whose reply never came.
    while (run.record?.attempt) {
      const found = await recover(run.record.attempt.project);
      if (!found) return;
      yield found;
    }
  },

  async isAnothers({ run }, resource) {
    const mark = markOf(resource);
    return mark !== undefined && !run.marks.includes(mark);
  },
};

function byEnds(relation: Relation): Identity {
  return {
    // Its ends lead to the same relation that ORC made.
    async inherit() {},

    async inheritToDelete(session) {
      const { run } = session;
      const inherited = inheritedId(run);
      if (inherited === undefined) return;
      // The ID in the status of a flat kind is not the relation's key.
      if (!run.kind.definition.flat) return session.save({ id: inherited });
      const resolution = await resolveResource(session, 'creation');
      if (!resolution.isComplete) return;
      await session.save({ id: relation.keyOf((await blueprintOf(session, resolution)).attributes) });
    },

    // Only a parent knows a relation's key sooner than its ends do.
    mayAdoptById: ({ options, ctx }) => options.composition?.isChild(ctx.self) ?? false,
    // The key is on record before the create.
    isYetToBeMade: ({ record }) => record?.attempt !== undefined,
    alone: (session, { attributes }, work) => session.exclusively([relation.keyOf(attributes)], work),

    async search(session, { attributes }) {
      const existing = await session.read(session.collection, relation.keyOf(attributes), 0);
      return { ours: existing ? [existing] : [] };
    },

    attempted: async () => [],

    async record(session, resource) {
      await session.save({ id: resource.id, attempt: accountFor(session.run.record?.attempt, 1) });
      return resource;
    },

    async *toDelete(session) {
      const { run, collection } = session;
      const id = run.record?.id;
      if (id === undefined) return;
      // A relation is mirrored as absent before it is made. Its create may be late, or its run may have been cut short.
      const known = (await session.read(collection, id)) ?? (await session.read(collection, id, 0));
      if (known) yield known;
    },

    isAnothers: async (session, { id }) =>
      (await confirmedManagers(session, id)).some((object) => !isDeleting(object)),
  };
}
