// The lifecycle up to the point where it would change something, for a context and a cloud that only read.
import { invalidSpec, NOT_READY, type Cause } from '../../causes/index.ts';
import { digest } from '../../common/json.ts';
import { refuse, waiting, type Outcome } from '../../engine/outcome.ts';
import type { Attributes, Collection, Resource } from '../../openstack/collection.ts';
import { CloudError } from '../../openstack/errors.ts';
import { withoutMark } from '../../openstack/marks.ts';
import type { Usage } from '../../openstack/quotas.ts';
import type { Definition, Difference, Unknown } from '../definition.ts';
import { summarize } from '../diff.ts';
import { cloudOutcomeOf } from '../failures.ts';
import { inheritedId } from './adopt.ts';
import { ensureCompanions } from './companions.ts';
import { connect } from './connect.ts';
import { explained, type Send } from './create.ts';
import { findImported } from './import.ts';
import { differencesOf } from './repair.ts';
import { observe, report } from './report.ts';
import { resolveResource } from './resolve.ts';
import { untilResync } from './resync.ts';
import type { Run } from './run.ts';
import { areSent, assumeSecretsSent, secretVersions } from './secrets.ts';
import type { Session } from './session.ts';
import { locate, pendingDigest } from './sync.ts';

export interface Forecast {
  /** How the object would come by a resource that it does not have now. */
  gains?: 'create' | 'adopt' | 'import';
  resource?: Resource;
  /** What a repair would change, and what has drifted and would stay. */
  changes: Difference[];
  drift: Difference[];
  /** The quota that it would take, and whose. */
  takes?: { usage: Usage; session: Session; project: string };
  outcome: Outcome;
}

/** Lets later reads find a resource that would exist by then. */
export type Suppose = (collection: Collection, resource: Resource) => void;

/** No cloud gives out these: the UUID is nearly nil, and the addresses are reserved. */
export const UNKNOWN = { id: /00000000-0000-4000-8000-[0-9a-f]{12}/g, address: /\b240(\.\d+){3}\b/g };

function unknownFor(seed: string): Unknown {
  const hex = digest(seed, 12);
  return {
    id: `00000000-0000-4000-8000-${hex}`,
    address: [240, ...Buffer.from(hex.slice(0, 6), 'hex')].join('.'),
  };
}

/** What the cloud would make of these attributes. */
export function standIn(definition: Definition, id: string, attributes: Attributes = {}): Resource {
  return { ...attributes, ...definition.newborn?.(attributes, unknownFor(id)), id };
}

/** Ends as a reconcile does, by writing status, so that the objects that use this one can be foreseen in turn. */
export async function foresee(run: Run, suppose: Suppose): Promise<Forecast> {
  const forecast: Forecast = { changes: [], drift: [], outcome: waiting([]) };
  forecast.outcome = await lookAhead(run, forecast, suppose).then(waiting, cloudOutcomeOf);
  await report(run, forecast.outcome);
  return forecast;
}

async function lookAhead(run: Run, forecast: Forecast, suppose: Suppose): Promise<Cause[]> {
  const { definition } = run.kind;
  const former = run.record?.id ?? inheritedId(run);
  const session = await connect(run);
  const resyncing = untilResync(run) <= 0;
  const resource = run.managed
    ? await locate(session, resyncing, undefined, pretendToSend(forecast, suppose))
    : await findImported(session, undefined);
  if (resource.id !== former) forecast.gains ??= run.managed ? 'adopt' : 'import';
  forecast.resource = withoutMark(resource);
  const { available } = await observe(session, resource);
  const failure = definition.failure?.(forecast.resource);
  if (failure !== undefined) refuse(failure);
  const waits = run.managed ? await compare(session, resource, resyncing, forecast) : [];
  return [...(available ? [] : [NOT_READY]), ...waits, ...(await ensureCompanions(run))];
}

function pretendToSend(forecast: Forecast, suppose: Suppose): Send {
  return async (session, _marked, record, blueprint) => {
    const { run, collection } = session;
    const { definition } = run.kind;
    const { attributes, project } = blueprint;
    const inTheWay = new CloudError('conflict', '');
    const conflict = await explained(session, blueprint, inTheWay);
    if (conflict !== inTheWay) throw conflict;

    const resolution = await resolveResource(session, 'all');
    const usage = (await definition.quota?.(resolution.spec, session)) ?? {};
    const id = record.id ?? unknownFor(run.mark).id;
    const resource = standIn(definition, id, attributes);
    suppose(collection, resource);
    await session.save({ ...record, id, secrets: secretVersions(session, resolution) });
    forecast.gains = 'create';
    forecast.takes = { usage, session, project: collection.homeOf ? session.scope.projectId : project };
    return resource;
  };
}

async function compare(session: Session, resource: Resource, resyncing: boolean, forecast: Forecast) {
  const { definition } = session.run.kind;
  await assumeSecretsSent(session);
  const resolution = await resolveResource(session, 'mutable');
  const { spec, waits } = resolution;
  if (forecast.gains === 'create') return waits;
  const due = pendingDigest(session, resolution) !== undefined || resyncing;
  if (due && waits.length > 0) return waits;
  const differences = await differencesOf(session, spec, resource, due);
  if (!due) {
    forecast.drift = differences;
    return [];
  }
  const final = differences.filter(({ isFinal }) => isFinal);
  if (final.length > 0) refuse(invalidSpec(`the cloud cannot change this: ${summarize(final)}`));
  const unsent = areSent(session, resolution) ? {} : definition.writeOnly?.attributes(spec);
  const secrets = Object.entries(unsent ?? {}).flatMap(([field, value]) =>
    value === undefined ? [] : [{ field, actual: '(hidden)', desired: '(hidden)' }],
  );
  forecast.changes = [...differences, ...secrets];
  const project = session.collection.projectOf?.(resource) ?? session.scope.projectId;
  forecast.takes = { usage: definition.growth?.(spec, resource) ?? {}, session, project };
  return [];
}
