import { sentenceOf, type Cause } from '../../causes/index.ts';
import { unique } from '../../common/collections.ts';
import { Mutex } from '../../common/mutex.ts';
import { defineController, type Controller, type Verb } from '../../engine/controller.ts';
import { causesOf, done, Superseded, type Outcome } from '../../engine/outcome.ts';
import { hasFinalizer, isDeleting, secrets, type Kind } from '../../kube/objects.ts';
import { isFault } from '../../openstack/errors.ts';
import type { ResourceObject } from '../envelope.ts';
import { cloudOutcomeOf } from '../failures.ts';
import type { ResourceKind } from '../kind.ts';
import { isToAdopt, ownershipOf } from '../ownership.ts';
import { rulesOf } from '../refs.ts';
import { acceptOffer } from './accept-offer.ts';
import { calls } from './calls.ts';
import { connect } from './connect.ts';
import { finalize } from './finalize.ts';
import { holdsBackFirstWait, report } from './report.ts';
import { planResync } from './resync.ts';
import { Run, type LifecycleOptions } from './run.ts';
import type { Session } from './session.ts';
import { sync } from './sync.ts';

/** The controller of one resource kind. What it may read and write follows from the kind's refs. */
export function lifecycleController(kind: ResourceKind, options: LifecycleOptions): Controller {
  const { kinds, composition } = options;
  const claims = new Mutex();
  const named = (names: (string | undefined)[]) => kinds.filter((other) => names.includes(other.kind));
  const guarded = rulesOf(kind.refs.resource).flatMap(({ target, guard }) => (guard ? [target] : []));
  const write = (written: Kind[], ...verbs: Verb[]) => written.map((each) => ({ kind: each, verbs }));

  return defineController<ResourceObject, Kind, Kind>({
    name: kind.kind.toLowerCase(),
    kind,
    reads: unique([...kinds, ...(composition?.reads ?? [])]),
    writes: [
      ...write([secrets, ...named(guarded)], 'patch'),
      ...write(named([kind.definition.creation.companion?.kind]), 'create', 'patch', 'delete'),
    ],
    writesStatus: true,
    finalizer: {
      name: kind.finalizer,
      hasMade: (object) => (ownershipOf(object)?.id ?? object.status?.id) !== undefined,
    },
    selects: (object) =>
      !isDeleting(object) || hasFinalizer(object, kind.finalizer) || composition?.isChild(object) === true,
    lane: ({ spec }) => JSON.stringify([kind.kind, spec.cloudCredentialsRef]),

    async reconcile(ctx) {
      if (await composition?.isPaused(ctx)) return done;
      const run = new Run(kind, ctx, options, claims);
      // A child that its parent still needs goes on working, whoever asked for its deletion.
      const hasStake = run.record?.id !== undefined || isToAdopt(ctx.self, kind.finalizer);
      const kept = (await composition?.isKeptByParent(ctx)) && hasStake;
      const deleting = isDeleting(ctx.self) && !kept;
      const outcome = await attempt(run, deleting);
      if (deleting && outcome.state === 'done') return outcome;
      if (holdsBackFirstWait(run, outcome)) return outcome;
      await report(run, outcome);
      if (!deleting) planResync(run, outcome);
      return outcome;
    },
  });
}

async function attempt(run: Run, deleting: boolean): Promise<Outcome> {
  let opened: { session: Session; since: number } | undefined;
  const open = async () => {
    await acceptOffer(run);
    const session = await connect(run);
    opened = { session, since: session.cloud.activitySoFar };
    return session;
  };
  let mayBeBlocked = deleting || !run.ctx.self.status?.appliedDigest;
  let outcome: Outcome;
  try {
    // `kubectl replace` wipes the finalizer and the annotation, and status puts them back.
    if (run.record) await run.save({});
    outcome = deleting ? await finalize(run, open) : await sync(await open(), calls);
  } catch (error) {
    if (run.ctx.signal.aborted) throw new Superseded();
    // A catalog, a redirect or a missing API can be put right in the cloud, where nothing that was read shows it.
    if (isFault(error, 'unsupported', 'misconfigured'))
      run.ctx.after(run.options.clouds.observePeriodMs || Infinity);
    mayBeBlocked ||= isFault(error, 'conflict', 'missing');
    outcome = deleting ? withWayOut(run, cloudOutcomeOf(error)) : cloudOutcomeOf(error);
  }
  // Every change in the collection wakes all who await it, so those who only wait for an object keep out.
  const isHeldUp = causesOf(outcome).some(({ code }) => code !== 'AwaitsObject');
  if (opened && mayBeBlocked && isHeldUp) awaitUnblocking(opened.session, opened.since);
  return outcome;
}

/** It counts from before the cloud was called, so that a blocker removed during the call still wakes us. */
function awaitUnblocking({ run, cloud, reader }: Session, since: number): void {
  for (const collection of run.kind.definition.state.unblockedBy ?? [])
    cloud.awaitActivity(collection, reader, since);
}

/** A deletion never gives up, and one that was interrupted says how to end it. */
function withWayOut({ kind }: Run, outcome: Outcome): Outcome {
  if (outcome.state !== 'failed') return outcome;
  const wayOut: Cause = { code: 'WayOut', finalizer: kind.finalizer };
  const message = `${outcome.message}\n${sentenceOf(wayOut)}`;
  return { ...outcome, retry: true, causes: [...causesOf(outcome), wayOut], message };
}
