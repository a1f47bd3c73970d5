// What a kind says about itself. One lifecycle does the rest.
import type { z } from 'zod';
import type { Cause } from '../causes/index.ts';
import type { Reader } from '../common/topics.ts';
import type { Statement } from '../engine/conditions.ts';
import type { Column } from '../engine/crd.ts';
import type { Happening } from '../kube/events.ts';
import type { Api } from '../openstack/api.ts';
import type { Cloud } from '../openstack/clouds.ts';
import type { Attributes, Collection, Resource } from '../openstack/collection.ts';
import type { Usage } from '../openstack/quotas.ts';
import type { Expectation, Source } from '../openstack/source.ts';
import type { ResourceObject } from './envelope.ts';
import type { Resolved } from './refs.ts';

/** A spec as a kind sees it: defaults applied, refs resolved, and the name filled in. */
export type SpecOf<S extends z.ZodType> = Resolved<z.output<S>> & { name: string };

/** A status as a kind gives it. Null, empty text and empty lists are left out of what is written. */
export type Loose<T> = T extends readonly (infer Item)[]
  ? readonly Loose<Item>[]
  : T extends object
    ? { [K in keyof T]?: Loose<T[K]> | null }
    : T;

/** Stands in a status for empty text that is to be written. */
export const KEEP_EMPTY = '\0';

export interface Difference {
  field: string;
  desired: unknown;
  actual: unknown;
  /** Set where the cloud has no way to close it. */
  isFinal?: boolean;
}

/** Some differences, and the calls that close them. */
export interface Change {
  /** With none, the change is bookkeeping: it is applied with a repair, and is not drift. */
  differences: Difference[];
  /** May `waitFor` something. The other changes are still applied, and the repair stays due. */
  apply(): Promise<void>;
}

/** What has API calls of its own. It only looks: drift reports and plans call it too. */
export type Part<Spec, W> = {
  // A method's type, like the rest of a definition, so that every kind fits one list.
  diff(spec: Spec, resource: W, env: Env): Change[] | Promise<Change[]>;
}['diff'];

/** Something that an object takes for itself, such as a port. */
export interface Hold {
  /** Unique in the namespace, such as `port:<id>`. */
  key: string;
  /** As messages name it, such as `Port/web`. */
  label: string;
  /** Whether others may hold it too. */
  shared?: boolean;
  /** Who else has it, by the cloud's account. */
  takenBy?: { holder: string; id: string };
}

/** A resource that keeps the cloud from deleting another. */
export interface Blocker {
  id: string;
  /** As messages name it. */
  label: string;
  /** The arguments of the `openstack` command that removes it. */
  command: string;
}

/** What a kind can see and do besides its own resource. */
export interface Env {
  readonly object: ResourceObject;
  readonly cloud: Cloud;
  readonly api: Api;
  readonly reader: Reader;
  /** Aborts when the operator stops. */
  readonly signal: AbortSignal;
  /** Whether a repair leaves alone what others added. */
  readonly keepsForeign: boolean;
  /** The keys of this object's holds. */
  readonly held: readonly string[];
  /** The names of the Secrets that the write-only attributes were last sent from. */
  readonly sentSecrets: readonly string[];

  /** Reads through the mirror, and subscribes. Marks are not hidden. */
  read<V>(source: Source<V>, key: string): Promise<V | undefined>;
  /**
   * Says what a resource should come to show, so that its mirrors look until it does. It may be said on every
   * run: it gives up after a minute, once for each label. Returns whether it is still looking.
   */
  touch<V>(source: Source<V>, key: string, expectation: Expectation<V>): Promise<boolean>;
  /** Takes all of these, or takes none and ends the run, saying who has them. */
  hold(holds: readonly Hold[]): Promise<void>;
  /** Replaces the record of holds, without asking. */
  recordHolds(keys: readonly string[]): Promise<void>;
  /** Adds a condition, or fields beside `status.resource`, to what this run writes. */
  report(more: { condition?: Statement; status?: Attributes }): void;
  event(happening: Happening): void;
}

/** How `moorage import` reads the resources that a project has of a kind. */
export interface Existing<Spec, W> {
  /** The fields that status does not give under the same name. A ref is an ID, or `name:<name>`. */
  spec?(
    resource: W,
    env: Env,
  ): Partial<Record<keyof Spec, unknown>> | Promise<Partial<Record<keyof Spec, unknown>>>;
  /** Whether the cloud made it for itself. It gets an object only if another refers to it. */
  isBuiltIn?(resource: W): boolean;
  /** Why it cannot be adopted. */
  obstacle?(resource: W): string | undefined;
  /** What it has that no spec can say, and that adopting leaves alone. */
  omits?(resource: W): (string | undefined)[];
  /** If a tool made what it refers to of these kinds, it is that tool's too. */
  partOf?: readonly string[];
}

/** What a plan puts in place of the values that the cloud will choose. */
export interface Unknown {
  id: string;
  address: string;
}

/** Something that only some clouds can give. */
export type Feature = { what: string } & ({ extension: string } | { nova: string });

/**
 * `S`, `F` and `O` are the schemas of `spec.resource`, `spec.import.filter` and `status.resource`. `W` is the
 * resource as the cloud gives it, always with its mark hidden.
 */
export interface Definition<
  S extends z.ZodObject = z.ZodObject,
  F extends z.ZodObject = z.ZodObject,
  O extends z.ZodObject = z.ZodObject,
  W extends Resource = Resource,
> {
  kind: string;
  description: string;
  /** Kinds that ORC lacks are in `openstack.moorage.dev`. */
  group?: 'openstack.moorage.dev';
  plural?: string;
  /** For `kubectl get`, between ID and Available. */
  columns?: Column[];
  collection: Collection<W>;

  spec: S;
  filter: F;
  status: O;
  /** The schema of `spec.import.id` where it is not a UUID, or false where there is none. */
  importId?: z.ZodType | false;
  /** Fields beside `status.resource`, which `Env.report` sets. */
  moreStatus?: z.ZodRawShape;
  /** CEL rules on the whole of `spec`. */
  specRules?: [cel: string, message: string][];
  /**
   * For a kind whose fields stand directly in `spec`, with no import and no `status.resource`. Without
   * credentials of its own it uses those of the object that this field names.
   */
  flat?: { credentialsFrom: string };

  /** Attributes that are sent only at creation. */
  create?(spec: SpecOf<S>, env: Env): Attributes | Promise<Attributes>;
  /**
   * Attributes that are sent at creation and kept as specified. Undefined leaves one to the cloud. Immutable
   * refs are not resolved here, nor in `parts`: a resource can outlive what it was made from.
   */
  desired?(spec: SpecOf<S>): Attributes;
  /** What an attribute goes back to when `desired` leaves it undefined. These are not sent at creation. */
  resets?: Attributes;
  /** What the cloud never shows. It is sent at creation and when a Secret changes, and is never compared. */
  writeOnly?: {
    attributes(spec: SpecOf<S>): Attributes;
    /** The Secret that ORC last sent, by the status that it left. */
    inherited?(status: z.output<O>): string | undefined;
  };
  /** Lists are compared as sets, but for these. */
  ordered?: readonly string[];
  parts?: Part<SpecOf<S>, W>[];
  /** Work that follows creation and is no part of the diff. It is called on every run, and returns its waits. */
  tend?(spec: SpecOf<S>, resource: W, env: Env): Promise<Cause[]>;
  /** The attributes that a resource must have to match an import filter. */
  wanted(filter: Resolved<z.output<F>>): Attributes;
  observed(resource: W, env: Env): Loose<z.output<O>> | Promise<Loose<z.output<O>>>;

  /** True by default. */
  available?(resource: NoInfer<W>): boolean;
  /** Why a resource will not become available by waiting. */
  failure?(resource: NoInfer<W>): Cause | undefined;
  /** Whether the cloud would refuse changes for now. */
  busy?(resource: W): boolean;
  /** `status.id`, where it is not the collection's key. */
  statusId?(resource: W): string | undefined;
  /** The collection's key by the status that ORC left, where it had no `status.id`. */
  keyIn?(status: z.output<O>): string | undefined;
  /** How a resource differs from what `create` would make. By default, the plain attributes are compared. */
  conflicts?(spec: SpecOf<S>, resource: W): Difference[];
  /** What a namesake has, where a kind has no name. Undefined means that nothing is one. */
  namesake?(spec: SpecOf<S>): Attributes | undefined;
  /** What `create` needs for itself alone. */
  holds?(spec: SpecOf<S>, env: Env): Promise<Hold[]>;
  /**
   * Calls `Env.touch` for whatever else shows this resource's state, on every run. Once the resource is gone it
   * is undefined, and the object stays until nothing is being looked for.
   */
  touches?(resource: W | undefined, env: Env): Promise<unknown> | void;
  /** Runs before the resource is deleted. It may `waitFor` something. */
  beforeDelete?(resource: W, env: Env): Promise<void>;
  /** Deletes the resource, where that takes more than the collection knows. It may `waitFor` something. */
  remove?(resource: W, env: Env): Promise<'gone' | 'going'>;
  /** Stands around a create or an update, where the cloud takes one at a time. It is given the attributes or the resource. */
  inTurn?<T>(subject: Attributes, env: Env, call: () => Promise<T>): Promise<T>;
  /** Names what is in the way, when the cloud refuses a deletion without saying. */
  blockers?(resource: W, env: Env): Promise<Blocker[]>;
  /** A refused call is tried again as soon as we change something in one of these. */
  unblockedBy?: readonly Collection[];
  /** Objects that this one makes once its resource exists, waits for, and deletes first. */
  companions?: { kind: string; of(object: ResourceObject<z.input<S>>): { name: string; spec: Attributes }[] };

  // For the commands. The operator uses none of these.

  /** For `import`. A kind without it belongs to no project, and is never adopted. */
  existing?: Existing<z.input<S>, W>;
  /** For `plan`: what the cloud adds to a new resource's attributes, as far as `observed` and its users need it. */
  newborn?(attributes: Attributes, unknown: Unknown): Partial<W>;
  /** For `plan`: the quota that a new resource takes. */
  quota?(spec: SpecOf<S>, env: Env): Usage | Promise<Usage>;
  /** For `plan`: the further quota that a repair takes. */
  growth?(spec: SpecOf<S>, resource: W): Usage;
  /** For `orphans`: the `openstack` commands that delete it, unless that is `<noun> delete <ID>`. */
  deletion?(resource: W, api: Api): ClientCommand[] | Promise<ClientCommand[]>;
  /** For `doctor`. */
  features?: readonly Feature[];
}

export type ClientCommand = [verb: string, ...operands: string[]];
