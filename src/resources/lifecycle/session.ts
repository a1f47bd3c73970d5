import type { Reader } from '../../common/topics.ts';
import type { Statement } from '../../engine/conditions.ts';
import type { Happening } from '../../kube/events.ts';
import type { Api, Scope } from '../../openstack/api.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { tenantOf, type Attributes, type Collection, type Resource } from '../../openstack/collection.ts';
import type { Expectation, Source } from '../../openstack/source.ts';
import type { Env, Hold } from '../definition.ts';
import type { ResourceObject } from '../envelope.ts';
import type { Ownership } from '../ownership.ts';
import { takeHolds } from './claims.ts';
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

  get held(): readonly string[] {
    return this.run.record?.holds ?? [];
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
    return this.cloud.mirror(source).read(key, this.reader, maxAgeMs);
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
    return this.run.kind.definition.inTurn?.(subject, this, call) ?? call();
  }

  hold(holds: readonly Hold[]): Promise<void> {
    return takeHolds(this.run, holds, (keys) => this.recordHolds(keys));
  }

  recordHolds(keys: readonly string[]): Promise<void> {
    return this.save({ holds: keys.length > 0 ? [...new Set(keys)].sort() : undefined });
  }

  report({ condition, status }: { condition?: Statement; status?: Attributes }): void {
    if (condition) this.run.findings.conditions.push(condition);
    Object.assign(this.run.findings.status, status);
  }

  event(happening: Happening): void {
    this.run.ctx.event(happening);
  }
}
