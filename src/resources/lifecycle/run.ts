import { canonicalJson, sameJson } from '../../common/json.ts';
import type { Mutex } from '../../common/mutex.ts';
import type { Statement } from '../../engine/conditions.ts';
import type { Context } from '../../engine/controller.ts';
import type { Happening } from '../../kube/events.ts';
import {
  withAnnotations,
  withFinalizer,
  type Kind,
  type KubeObject,
  type Secret,
} from '../../kube/objects.ts';
import type { Clouds } from '../../openstack/clouds.ts';
import type { Attributes, Resource } from '../../openstack/collection.ts';
import { markFor } from '../../openstack/marks.ts';
import type { Mismatch } from '../attributes.ts';
import type { Difference } from '../diff.ts';
import type { Envelope, ResourceObject } from '../envelope.ts';
import { envelopeOf, type ResourceKind } from '../kind.ts';
import {
  identityOf,
  NO_MARK,
  objectDigestFor,
  OWNERSHIP,
  ownershipOf,
  type Ownership,
} from '../ownership.ts';

/** What the layer above has to say about the objects that it composes. */
export interface Composition {
  reads: readonly Kind[];
  isChild(object: ResourceObject): boolean;
  /** Whether it holds no data, and is made again as soon as its resource vanishes. */
  isReplaceable(object: ResourceObject): boolean;
  /** A paused object is left exactly as it is. */
  isPaused(ctx: Context<ResourceObject>): Promise<boolean>;
  /** Whether a child's deletion has been asked for, and its parent has yet to allow it. */
  isKeptByParent(ctx: Context<ResourceObject>): Promise<boolean>;
  /** A child's parent, while that is being torn down. */
  leavingParent(ctx: Context<ResourceObject>): Promise<KubeObject | undefined>;
  repeatEvent(ctx: Context<ResourceObject>, happening: Happening): void;
  /** For a child, what a Secret held before it was deleted. */
  copyOfSecret(ctx: Context<ResourceObject>, secretName: string): Promise<Secret | undefined>;
  /** The Secret behind `clusterIdentityName`, if this object may use it. Otherwise it ends the run. */
  identitySecret(ctx: Context<ResourceObject>, identityName: string): Promise<Secret>;
}

export interface LifecycleOptions {
  kinds: readonly ResourceKind[];
  clouds: Clouds;
  ownerId: string;
  defaultResyncMs: number;
  /** How long a create that got no reply is thought able to take effect. */
  lateReplyMs: number;
  /** Set where objects of the same owner ID may live in namespaces that this installation does not watch. */
  seesSomeNamespaces?: boolean;
  composition?: Composition;
}

/** What a run has learnt. What it has not learnt stays in status as it was. */
export interface Findings {
  /** Undefined while the resource has not been seen. */
  observation?: { id: string | undefined; resource: Attributes | undefined; available: boolean };
  /** The same as the cloud gives it, with its mark hidden. */
  resource?: Resource;
  drift?: Mismatch[];
  appliedDigest?: string;
  created?: boolean;
  /** How the resource was outdated, if this run has set out to renew it. */
  renewal?: Difference[];
  synced?: boolean;
  conditions: Statement[];
  status: Attributes;
}

/** One reconcile of one resource object. */
export class Run {
  readonly kind: ResourceKind;
  readonly ctx: Context<ResourceObject>;
  readonly options: LifecycleOptions;
  /** Serializes the taking of what only one object may have. */
  readonly claims: Mutex;
  readonly spec: Envelope;
  /** The mark that this installation gives this object. The record may still have a former installation's. */
  readonly mark: string;
  readonly findings: Findings = { conditions: [], status: {} };
  readonly startedAt: number;
  record: Ownership | undefined;
  /** Whether this run has seen to it that the object holds the record. */
  #isSaved = false;

  constructor(kind: ResourceKind, ctx: Context<ResourceObject>, options: LifecycleOptions, claims: Mutex) {
    this.kind = kind;
    this.ctx = ctx;
    this.options = options;
    this.claims = claims;
    this.startedAt = ctx.clock.now();
    this.spec = envelopeOf(kind, ctx.self);
    this.mark = markFor(options.ownerId, identityOf(ctx.self));
    this.record = ownershipOf(ctx.self);
  }

  get managed(): boolean {
    return this.spec.managementPolicy !== 'unmanaged';
  }

  get marks(): string[] {
    return [this.mark, this.record?.mark ?? this.mark];
  }

  kindNamed(name: string): ResourceKind {
    const found = this.options.kinds.find(({ kind }) => kind === name);
    if (!found) throw new Error(`there is no resource kind ${name}`);
    return found;
  }

  /** Writes the record, and with it the finalizer, before anything is done that they must outlive. */
  async save(changes: Partial<Ownership>): Promise<void> {
    const changed = { ...(this.record ?? this.#blankRecord()), ...changes };
    if (!this.#isSaved || !sameJson(changed, this.record)) await this.#write(changed);
  }

  /** Replaces a record that turned out to be another object's. */
  async startAfresh(): Promise<void> {
    await this.#write(this.#blankRecord());
  }

  #blankRecord(): Ownership {
    const revision = this.record?.revision ?? 0;
    return {
      format: 1,
      object: identityOf(this.ctx.self),
      revision,
      mark: this.managed ? this.mark : NO_MARK,
    };
  }

  async #write(changed: Ownership): Promise<void> {
    const after = { ...changed, uid: this.ctx.self.metadata.uid, objectDigest: objectDigestFor(changed) };
    const record = sameJson(after, this.record) ? after : { ...after, revision: after.revision + 1 };
    // A write that fails may have landed.
    this.#isSaved = false;
    await this.ctx.editSelf((object) =>
      withFinalizer(withAnnotations(object, { [OWNERSHIP]: canonicalJson(record) }), this.kind.finalizer),
    );
    this.record = record;
    this.#isSaved = true;
  }

  event(reason: string, message: string): void {
    this.tell({ type: 'Normal', reason, message });
    this.ctx.log.info({ reason }, message);
  }

  tell(happening: Happening): void {
    this.ctx.event(happening);
    this.options.composition?.repeatEvent(this.ctx, happening);
  }
}
