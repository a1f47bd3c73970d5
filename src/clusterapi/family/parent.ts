// The one lifecycle of clusters, machines, servers and pools: take over, look up, apply, prune and report, or tear down.
import { awaitsPart, invalidSpec, type Cause } from '../../causes/index.ts';
import { inTermsOf, mistakeIn } from '../../causes/mistakes.ts';
import { unique } from '../../common/collections.ts';
import { sameJson } from '../../common/json.ts';
import { defineController, type Context, type Controller } from '../../engine/controller.ts';
import { causesOf, done, Interruption, refuse, waiting, type Outcome } from '../../engine/outcome.ts';
import { publish } from '../../engine/published-causes.ts';
import {
  hasFinalizer,
  isDeleting,
  withFinalizer,
  withoutFinalizers,
  type Kind,
  type KubeObject,
  type ObjectOf,
} from '../../kube/objects.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import { resourceKinds } from '../../resources/index.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { warningsAbout } from '../admission/index.ts';
import { OLDEST_CLUSTER_API } from '../api/core.ts';
import {
  INFRASTRUCTURE_GROUP,
  openStackClusters,
  openStackMachines,
  type IdentityRef,
} from '../api/kinds.ts';
import { inBothVersions } from '../conversion/field-paths.ts';
import type { ProviderOptions } from '../options.ts';
import {
  applyChildren,
  childrenOf,
  isObjectOf,
  ofKind,
  passOnIdentity,
  type Child,
  type Family,
} from './children.ts';
import { familyKinds, isKeptByParent } from './composition.ts';
import type { Inheritance, Parent, ParentObject, Progress, Report, Run, State } from './definition.ts';
import { authenticate, identityKinds } from './identity.ts';
import { adoptionsPending, asComposed, isAdopting, withWayOut } from './inheritance.ts';
import { CLUSTER_NAME, finalizerOf, ownerNamed, PARENT_FINALIZER, PAUSED } from './labels.ts';
import { isClusterPaused, isManagedElsewhere, isPaused } from './pause.ts';
import { attempt, deepest, hasFailed } from './problems.ts';
import { kindsOf, removeChildren } from './removal.ts';
import { secretReleaseWaits } from './secret-copies.ts';
import { AUTHENTICATED, notYet, OPENSTACK_ERROR, report, type Verdict, type Verdicts } from './verdicts.ts';

export function defineParent<T extends ParentObject, Around, Found, R extends Kind, W extends Kind = never>(
  parent: Parent<T, Around, Found, R, W>,
): (options: ProviderOptions) => Controller {
  const { kind, owner, roles, reads, writes = [] } = parent;
  const finalizer = finalizerOf(kind);
  return (options) =>
    defineController<T, Kind, Kind>({
      name: kind.kind.toLowerCase(),
      kind,
      reads: unique([
        ...resourceKinds,
        ...familyKinds,
        ...identityKinds,
        ...(owner ? [owner] : []),
        ...reads,
      ]),
      writes: unique([...kindsOf(roles), ...writes]).map((each) => ({
        kind: each,
        verbs: ['create', 'patch', 'delete'],
      })),
      writesStatus: true,
      selects: (object) =>
        !isBeingMoved(object) &&
        !isManagedElsewhere(object) &&
        (!isDeleting(object) || hasFinalizer(object, finalizer) || hasFinalizer(object, PARENT_FINALIZER)),
      lane: ({ spec, metadata }) =>
        JSON.stringify([kind.kind, spec?.identityRef ?? metadata.labels?.[CLUSTER_NAME]]),

      async reconcile(ctx) {
        const around = await parent.around(ctx);
        const halt = await haltOf(ctx, around.clusterName, owner);
        if (halt) return report(ctx, { ...ctx.self.status }, halt).then(() => done);
        if (isDeleting(ctx.self) && (!hasFinalizer(ctx.self, finalizer) || !ctx.self.spec)) {
          // It has made nothing, and can no longer be given a finalizer. A parent that needs it makes another.
          await ctx.editSelf((object) => withoutFinalizers(object, finalizer, PARENT_FINALIZER));
          return done;
        }
        const lifecycle = new Lifecycle(parent, options, ctx, around);
        if (isDeleting(ctx.self) && !(await isKeptByParent(ctx))) return lifecycle.delete();
        // Only a Cluster that can be seen can say that it is not paused.
        if (owner && !(await ownerOf(ctx, owner))) return waiting([awaitsPart(`a ${owner.kind} to own it`)]);
        return lifecycle.serve();
      },
    });
}

export async function ownerOf<K extends Kind>(ctx: Context, kind: K): Promise<ObjectOf<K> | undefined> {
  const named = ownerNamed(ctx.self, kind);
  return named && ctx.get(kind, named.name);
}

/** The condition that says why nothing is done at all, if there is such a reason. */
async function haltOf(
  ctx: Context<ParentObject>,
  clusterName: string | undefined,
  ownerKind: Kind | undefined,
) {
  const paused = (message: string): Verdicts => ({ Paused: { status: true, reason: 'Paused', message } });
  if (await isClusterPaused(ctx, clusterName)) return paused(`Cluster/${clusterName} is paused`);
  if (await isPaused(ctx)) return paused(`It, or its parent, has the annotation ${PAUSED}`);
  const { kind: owner = '', apiVersion = '' } = (ownerKind && ownerNamed(ctx.self, ownerKind)) ?? {};
  if (ownerKind && apiVersion.includes('alpha') && !(await ctx.isInstalled(ownerKind))) {
    const code = 'UnsupportedClusterAPI';
    return { Ready: notYet(code, { code, owner, apiVersion, oldest: OLDEST_CLUSTER_API }) };
  }
  const hasNoSpec = !ctx.self.spec && !isDeleting(ctx.self);
  return hasNoSpec ? { Ready: notYet(OPENSTACK_ERROR, invalidSpec('it has no spec')) } : undefined;
}

/** Tools select a cluster's and a machine's Events by v1beta1. A server's are told on whichever of them owns it. */
function eventsTargetOf(object: KubeObject): KubeObject {
  const owner = ownerNamed(object, openStackMachines) ?? ownerNamed(object, openStackClusters);
  const { namespace } = object.metadata;
  const target = owner ? { ...owner, metadata: { name: owner.name, uid: owner.uid, namespace } } : object;
  const hasV1beta1 = [openStackClusters.kind, openStackMachines.kind].includes(target.kind);
  return hasV1beta1 ? { ...target, apiVersion: `${INFRASTRUCTURE_GROUP}/v1beta1` } : target;
}

/** One reconcile of one parent. */
class Lifecycle<T extends ParentObject, Around, Found, R extends Kind, W extends Kind> {
  readonly #parent: Parent<T, Around, Found, R, W>;
  readonly #options: ProviderOptions;
  readonly #ctx: Context<T>;
  readonly #family: Around & Family;
  #authentication: Verdict | undefined;
  /** Those that this run has looked into. One with no verdict is removed. */
  readonly #warnings: Verdicts = {};

  constructor(
    parent: Parent<T, Around, Found, R, W>,
    options: ProviderOptions,
    ctx: Context<T>,
    around: Around & Pick<Family, 'clusterName'>,
  ) {
    this.#parent = parent;
    this.#options = options;
    this.#ctx = ctx;
    this.#family = { ...around, eventsTo: eventsTargetOf(ctx.self) };
  }

  async serve(): Promise<Outcome> {
    const [ctx, { eventsTo }] = [this.#ctx, this.#family];
    // Admission lets an object keep a fault that it was stored with, so its owner is told here.
    const faults = warningsAbout(ctx.self).join('; ');
    if (faults) ctx.event({ type: 'Warning', reason: 'InvalidSpec', message: faults }, eventsTo);

    const progress: Progress<Found> = { planned: [] };
    const { value: leaving = [], problem } = await attempt(() => this.#build(progress));
    progress.interruption = problem;
    const said = this.#parent.status(await this.#run(), progress);
    const problems = [problem, ...progress.planned.map((child) => child.problem), ...(said.problems ?? [])];
    const failures = problems.filter(hasFailed);
    const failure = failures.find(({ retry }) => retry) ?? failures[0];
    if (failure) ctx.event({ type: 'Warning', reason: failure.reason, message: failure.message }, eventsTo);
    const waits = [...causesBehind(said), ...(said.problems ?? []).flatMap((each) => causesOf(each ?? done))];
    return this.#conclude(said, failure ?? waiting([...waits, ...causesOf(problem ?? done), ...leaving]));
  }

  async delete(): Promise<Outcome> {
    const { deletion } = this.#parent;
    if (!deletion) return this.serve();
    for (const { type } of this.#parent.warnings ?? []) this.#warnings[type] = undefined;
    const outcome = await this.#tearDown(deletion).then(waiting, cloudOutcomeOf);
    return this.#conclude(deletion.status(await this.#run(), outcome), outcome);
  }

  /** Fills `progress` as it goes, and returns the waits for the children that are no longer needed. */
  async #build(progress: Progress<Found>): Promise<Cause[]> {
    const [ctx, parent] = [this.#ctx, this.#parent];
    const { run, inheritance } = await this.#takeOver();
    const found = (progress.found = await parent.lookUp(run));
    const { children, keep } = parent.children(run, found);
    const inherited = new Map(run.inherited.map((child) => [`${child.kind.kind}/${child.name}`, child]));
    const planned = children.map((child) => {
      const label = `${child.kind.kind}/${child.name}`;
      const adopt = child.adopt ?? inherited.get(label)?.adopt;
      inherited.delete(label);
      return { ...child, adopt };
    });
    for (const warning of parent.warnings ?? [])
      await attempt(async () => (this.#warnings[warning.type] = await warning.look(run, planned)));
    // What the plan has no place for is adopted all the same, and deleted after that.
    progress.planned = await applyChildren(ctx, run, [...planned, ...inherited.values()]);
    await parent.write?.(run, found);
    await this.#passOnIdentity(run);

    if (inheritance) return this.#completeTakeOver(inheritance, progress.planned).then(() => []);
    if (run.children.some(isAdopting)) return [];
    const isPlanned = (object: KubeObject) =>
      children.some((child) => !child.replaces && isObjectOf(child, object));
    return removeChildren(ctx, parent.roles, (child) => isPlanned(child) || (keep?.(child) ?? false));
  }

  /** The waits of the first step that is unfinished. The spec need not resolve. */
  async #tearDown(deletion: NonNullable<Parent<T, Around, Found, R, W>['deletion']>): Promise<Cause[]> {
    const first = await this.#run();
    await this.#passOnIdentity(first);
    const earlier = (await deletion.waitsFor?.(first)) ?? [];
    if (earlier.length > 0) return earlier;

    const { problem } = await attempt(async () => {
      const { run, inheritance } = await this.#takeOver();
      const applied = await applyChildren(this.#ctx, run, run.inherited);
      const refusal = deepest(applied.map((child) => child.problem));
      if (refusal) throw new Interruption(refusal);
      if (inheritance) await this.#completeTakeOver(inheritance, applied);
    });
    if (problem) throw new Interruption(withWayOut(problem, this.#ctx.self));

    const run = await this.#run();
    const adoptions = adoptionsPending(run.children);
    const waits = adoptions.length > 0 ? adoptions : await deletion.tearDown(run);
    if (waits.length > 0) return waits;
    const identities = kindsOf(this.#parent.roles).map((kind) => this.#identityFor(run, kind));
    return (await Promise.all(unique(identities).map((each) => secretReleaseWaits(this.#ctx, each)))).flat();
  }

  /** The one place that asks what CAPO left. The finalizer is on the object when it returns. */
  async #takeOver() {
    const run = await this.#run();
    if (!this.#parent.takeOver) return { run };
    const inheritance = await this.#parent.takeOver(run);
    await this.#ctx.editSelf((object) =>
      inheritance ? withFinalizer(object, finalizerOf(object)) : asComposed(object),
    );
    return { run: await this.#run(inheritance?.children), inheritance };
  }

  /** Once every inherited resource has a child, the children remember it. */
  async #completeTakeOver({ children, isPartial, annotations }: Inheritance, applied: readonly Child[]) {
    const isWritten = ({ kind, name }: Child) =>
      applied.some(
        (child) => child.kind === kind && child.name === name && !child.problem && !child.replaces,
      );
    if (!isPartial && children.every(isWritten))
      await this.#ctx.editSelf((object) => asComposed(object, annotations));
  }

  #identityFor(state: State<T> & Around, kind: Kind): IdentityRef | undefined {
    return this.#parent.identityFor ? this.#parent.identityFor(state, kind) : state.spec.identityRef;
  }

  async #passOnIdentity(state: State<T> & Around): Promise<void> {
    const edits = kindsOf(this.#parent.roles).flatMap((kind) => {
      const identity = this.#identityFor(state, kind);
      return identity
        ? ofKind(state.children, kind).map((child) => passOnIdentity(this.#ctx, kind, child, identity))
        : [];
    });
    await Promise.all(edits);
  }

  async #conclude(said: Report<T>, outcome: Outcome): Promise<Outcome> {
    const ctx = this.#ctx;
    if (isDeleting(ctx.self) && outcome.state === 'done' && !hasFinalizer(ctx.self, PARENT_FINALIZER)) {
      await ctx.editSelf((object) => withoutFinalizers(object, finalizerOf(object)));
      return done;
    }
    if (said.edit) await ctx.editSelf(said.edit);
    const verdicts = { ...said.conditions, ...this.#warnings };
    const own = causesOf(waiting(causesBehind({ conditions: verdicts }))).map((cause) =>
      inTermsOf(ctx.self.spec, cause),
    );
    const causes = publish(own, said.status.causes);
    if (!sameJson(causes, ctx.self.status?.causes)) this.#tellMistakes(own);
    const conditions = said.status.conditions?.filter(
      ({ type }) => !(type in this.#warnings) || verdicts[type],
    );
    await report(
      ctx,
      { ...said.status, conditions, causes },
      {
        ...verdicts,
        [AUTHENTICATED]: said.conditions[AUTHENTICATED] ?? this.#authentication,
        Paused: { status: false, reason: 'NotPaused' },
      },
    );
    return outcome;
  }

  /** A server leaves that to the machine or the cluster whose spec the user wrote. */
  #tellMistakes(causes: readonly Cause[]): void {
    const { self } = this.#ctx;
    const { eventsTo } = this.#family;
    if (eventsTo.kind !== self.kind) return;
    for (const cause of causes) {
      const message = mistakeIn({
        ...cause,
        child: undefined,
        field: cause.field && inBothVersions(self, cause.field),
      });
      if (message) this.#ctx.event({ type: 'Warning', reason: 'NotFound', message }, eventsTo);
    }
  }

  /** The parent and its children as they are now, with this run's own writes. */
  async #run(inherited: readonly Child[] = []): Promise<Run<T, R, W> & Around> {
    const ctx = this.#ctx;
    const spec = ctx.self.spec ?? refuse(invalidSpec('it has no spec'));
    const children = await Promise.all(kindsOf(this.#parent.roles).map((kind) => childrenOf(ctx, kind)));
    const note = (verdict: Verdict) => (this.#authentication = verdict);
    return {
      ...this.#family,
      ctx,
      options: this.#options,
      self: { ...ctx.self, spec },
      spec,
      children: children.flat(),
      inherited,
      resyncPeriod: `${this.#options.syncPeriodMs / 1000}s`,
      openCloud: (identity = spec.identityRef) =>
        authenticate(
          ctx,
          this.#options.clouds,
          identity ?? refuse(invalidSpec('it names no credentials')),
          note,
        ),
    };
  }
}

function causesBehind({ conditions }: { conditions: Verdicts }): Cause[] {
  return Object.values(conditions).flatMap((verdict) => verdict?.causes ?? []);
}
