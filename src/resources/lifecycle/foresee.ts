// The lifecycle for `moorage plan`: the same looks and decisions, with notes in place of the calls.
import { cloudAtWork } from '../../causes/index.ts';
import { digest } from '../../common/json.ts';
import { done, refuse, type Outcome } from '../../engine/outcome.ts';
import type { Attributes, Collection, Resource } from '../../openstack/collection.ts';
import { withoutMark } from '../../openstack/marks.ts';
import type { Usage } from '../../openstack/quotas.ts';
import type { Unknown } from '../definition.ts';
import type { Difference } from '../diff.ts';
import { cloudOutcomeOf } from '../failures.ts';
import type { Definition } from '../kind.ts';
import type { Actions } from './actions.ts';
import { inheritedId } from './adopt.ts';
import { connect } from './connect.ts';
import { nameTaken, prepare } from './create.ts';
import { mismatchesOf } from './decide.ts';
import { endOperation, isDisruptive, operationNamed } from './operations.ts';
import { report } from './report.ts';
import type { Run } from './run.ts';
import { areSent } from './secrets.ts';
import type { Session } from './session.ts';
import { sync } from './sync.ts';

export interface Forecast {
  /** How the object would come by a resource that it does not have now. */
  gains?: 'create' | 'adopt' | 'import';
  resource?: Resource;
  /** The ID of the resource that it has now, if `resource` would take its place. */
  renews?: string;
  /** What would be changed, and what has drifted and would stay. */
  changes: Difference[];
  drift: Difference[];
  /** The operations among the changes. Each stops or wipes a workload. */
  disruptions?: string[];
  /** The quota that it would take, and whose. */
  takes: { usage: Usage; session: Session; project: string }[];
  outcome: Outcome;
}

/** Lets later reads find a resource that would exist by then. */
export type Suppose = (collection: Collection, resource: Resource) => void;

/** No cloud gives out these: the UUID is nearly nil, and the addresses are reserved. */
export const UNKNOWN = {
  id: /00000000-0000-4000-8000-[0-9a-f]{12}/g,
  address: /\b240(\.\d+){3}\b|\b100(:1[0-9a-f]{3}){3}::/g,
};

function unknownFor(seed: string): Unknown {
  const hex = digest(seed, 12);
  return {
    id: `00000000-0000-4000-8000-${hex}`,
    address: [240, ...Buffer.from(hex.slice(0, 6), 'hex')].join('.'),
    ipv6Address: `100:1${hex.slice(0, 3)}:1${hex.slice(3, 6)}:1${hex.slice(6, 9)}::`,
  };
}

/** What the cloud would make of these attributes. */
export function standIn({ commands }: Definition, id: string, attributes: Attributes = {}): Resource {
  return { ...attributes, ...commands.predict?.(attributes, unknownFor(id)), id };
}

/** Ends as a reconcile does, by writing status, so that the objects that use this one can be foreseen in turn. */
export async function foresee(run: Run, suppose: Suppose): Promise<Forecast> {
  const forecast: Forecast = { changes: [], drift: [], takes: [], outcome: done };
  const former = run.record?.id ?? inheritedId(run);
  forecast.outcome = await connect(run)
    .then((session) => sync(session, takingNotes(forecast, suppose)))
    .catch(cloudOutcomeOf);
  const { resource, drift = [], renewal } = run.findings;
  if (renewal) {
    Object.assign(forecast, { gains: undefined, renews: former });
    forecast.changes.unshift(...renewal);
  } else if (resource && resource.id !== former) forecast.gains ??= run.managed ? 'adopt' : 'import';
  await report(run, forecast.outcome);
  const stays = ({ field }: Difference) => !forecast.changes.some((change) => change.field === field);
  return { ...forecast, resource, drift: forecast.gains === 'create' ? [] : drift.filter(stays) };
}

function takingNotes(forecast: Forecast, suppose: Suppose): Actions {
  function noteGrowth(session: Session, resource: Resource, usage: Usage = {}) {
    const project = session.collection.projectOf?.(resource) ?? session.scope.projectId;
    forecast.takes.push({ usage, session, project });
  }

  function noteDisruptions(names: string[]) {
    if (names.length > 0) forecast.disruptions = [...(forecast.disruptions ?? []), ...names];
  }

  return {
    async create(session, blueprint) {
      const { run, collection, scope } = session;
      const { definition } = run.kind;
      const { holds, record } = await prepare(session, blueprint);
      await session.hold(holds);
      const taken = await nameTaken(session, blueprint);
      if (taken) refuse(taken);
      const resource = standIn(definition, record.id ?? unknownFor(run.mark).id, blueprint.attributes);
      suppose(collection, resource);
      await session.save({ ...record, id: resource.id });
      const usage = (await definition.commands.quota?.(blueprint.resolution.spec, session)) ?? {};
      forecast.gains = 'create';
      forecast.takes.push({
        usage,
        session,
        project: collection.homeOf ? scope.projectId : blueprint.project,
      });
      return resource;
    },

    secure: async (_, resource) => resource,

    async change(session, resolution, resource, { attributes, parts }) {
      if (forecast.gains === 'create') return { resource, waits: [] };
      const { changes, commands } = session.run.kind.definition;
      const unsent = areSent(session, resolution) ? {} : changes.writeOnly?.attributes(resolution.spec);
      const secrets = Object.entries(unsent ?? {}).flatMap(([field, value]) =>
        value === undefined ? [] : [{ field, actual: '(hidden)', desired: '(hidden)' }],
      );
      forecast.changes.push(...attributes, ...mismatchesOf(parts), ...secrets);
      noteDisruptions(parts.flatMap(({ disruption }) => disruption ?? []));
      noteGrowth(session, resource, commands.growth?.(resolution.spec, withoutMark(resource)));
      return { resource, waits: [] };
    },

    async operate(session, resource, decision) {
      const { step, record, changes } = decision;
      if (step.is === 'waiting') return { resource, waits: [step.cause] };
      if (step.is === 'first') {
        forecast.changes.push(...changes);
        if (isDisruptive(session.run, decision)) noteDisruptions([record.name]);
        noteGrowth(
          session,
          resource,
          await operationNamed(session.run, record)?.growth?.(record.goal, resource, session),
        );
      }
      if (step.is === 'next')
        return { resource, waits: [cloudAtWork(`Waiting for its ${record.name} to end`)] };
      await endOperation(session, decision, step.is === 'failed' ? step.said : undefined);
      return { resource, waits: [] };
    },

    selfRepair: async () => [],
    tend: async () => [],
  };
}
