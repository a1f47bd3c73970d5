import type { Reader } from '../../common/topics.ts';
import type { Statement } from '../../engine/conditions.ts';
import type { Happening } from '../../kube/events.ts';
import type { Api, Scope } from '../../openstack/api.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { tenantOf, type Attributes, type Collection, type Resource } from '../../openstack/collection.ts';
import type { Expectation, Source } from '../../openstack/source.ts';
import type { Env, Manager } from '../env.ts';
import type { ResourceObject } from '../envelope.ts';
import { heldIds, storedHolds, withHolds, type Hold, type HoldKind, type Holds } from '../holds.ts';
import type { Ownership } from '../ownership.ts';
import { otherManagers, takeHolds } from './claims.ts';
import { asManager, dependentsOf } from './dependents.ts';
import type { Run } from './run.ts';

/** A run that has reached its cloud. Kinds see it as their `Env`. */
export class Session implements Env {
  readonly run: Run;
  readonly cloud: Cloud;
  readonly api: Api;
  readonly scope: Scope;
  readonly reader: Reader;
  readonly collection: Collection;
  /** Whether something that was touched has yet to show it. */
  touchesPending = false;

  constructor(run: Run, cloud: Cloud, scope: Scope) {
    this.run = run;
    this.cloud = cloud;
    this.api = cloud.api;
    this.scope = scope;
    this.reader = run.ctx.reader;
    this.collection = run.kind.definition.collection;
  }

  get object(): ResourceObject {
    return this.run.ctx.self;
  }

  get signal(): AbortSignal {
    return this.run.ctx.signal;
  }

  get keepsForeign(): boolean {
    return this.run.spec.managedOptions?.foreignItems === 'keep';
  }

  get sentSecrets(): readonly string[] {
    return Object.keys(this.run.record?.secrets ?? {});
  }

  /** Saves the record with the project and region in which its IDs hold. */
  save(changes: Partial<Ownership>): Promise<void> {
    const { collection, run, scope } = this;
    return run.save({ ...changes, project: tenantOf(collection, scope), region: scope.region });
  }

  read<V>(source: Source<V>, key: string, maxAgeMs?: number): Promise<V | undefined> {
    const { id, mark } = this.run.record ?? {};
    return this.cloud.mirror(source).read(key, this.reader, maxAgeMs, key === id ? mark : undefined);
  }

  /** The resource as a call left it: from the reply, or read anew if there was none. */
  async after(id: string, reply: Resource | undefined): Promise<Resource | undefined> {
    const { cloud, collection, reader } = this;
    return reply ? cloud.absorb(collection, id, reply, reader) : cloud.refresh(collection, id, reader);
  }

  async touch<V>(source: Source<V>, key: string, expectation: Expectation<V>): Promise<boolean> {
    await this.read(source, key);
    this.cloud.expect(source, key, expectation, { renew: false });
    const pending = this.cloud.mirror(source).isExpecting(key, expectation.label);
    this.touchesPending ||= pending;
    return pending;
  }

  inTurn<T>(subject: Attributes, call: () => Promise<T>): Promise<T> {
    return this.run.kind.definition.changes.inTurn?.(subject, this, call) ?? call();
  }

  /** One object of this kind at a time, for each key. Work in another cloud, region or project is never held up. */
  exclusively<T>(keys: readonly string[], work: () => Promise<T>): Promise<T> {
    const { cloud, collection, run, scope } = this;
    const place = [cloud.site, scope.region, tenantOf(collection, scope)];
    return run.claims.run(
      keys.map((key) => JSON.stringify([run.kind.kind, ...place, key])),
      work,
    );
  }

  held(kind: HoldKind): string[] {
    return heldIds(this.run.record?.holds, kind);
  }

  hold(holds: readonly Hold[]): Promise<void> {
    return takeHolds(this, holds);
  }

  recordHolds(holds: Holds): Promise<void> {
    return this.save({ holds: storedHolds(withHolds(this.run.record?.holds, holds)) });
  }

  async managerOf(kind: string, id: string): Promise<Manager | undefined> {
    const [object] = await otherManagers(this, id, this.run.kindNamed(kind));
    return object && asManager(this.run, object);
  }

  dependentsOf(kind: string, id: string): Promise<Manager[]> {
    return dependentsOf(this.run, kind, id);
  }

  report({ condition, status }: { condition?: Statement; status?: Attributes }): void {
    if (condition) this.run.findings.conditions.push(condition);
    Object.assign(this.run.findings.status, status);
  }

  event(happening: Happening): void {
    this.run.ctx.event(happening);
  }
}
