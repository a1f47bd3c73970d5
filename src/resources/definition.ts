// What a kind says about itself, grouped by who reads it. One lifecycle does the rest.
import type { z } from 'zod';
import type { Cause } from '../causes/index.ts';
import type { Column } from '../engine/crd.ts';
import type { Api } from '../openstack/api.ts';
import type { Attributes, Collection, Resource } from '../openstack/collection.ts';
import type { Usage } from '../openstack/quotas.ts';
import type { AttributeTable, FieldOf, Mismatch } from './attributes.ts';
import type { Difference } from './diff.ts';
import type { Env } from './env.ts';
import type { ResourceObject } from './envelope.ts';
import type { Hold } from './holds.ts';
import type { Operation } from './operation.ts';
import type { Resolved } from './refs.ts';
import type { Seen } from './seen.ts';

/** A spec as a kind sees it: defaults applied, refs resolved, and the name filled in. */
export type SpecOf<S extends z.ZodType> = Resolved<z.output<S>> & { name: string };

/**
 * `S` and `F` are the schemas of `spec.resource` and `spec.import.filter`, and `O` the fields of `status.resource`.
 * `W` is the resource as the cloud gives it, always with its mark hidden.
 */
export interface Description<
  S extends z.ZodObject,
  F extends z.ZodObject,
  O extends z.ZodRawShape,
  W extends Resource,
> {
  kind: string;
  description: string;
  /** Kinds that ORC lacks are in `openstack.moorage.dev`. */
  group?: 'openstack.moorage.dev';
  /** By default, the kind in lower case with an s. */
  plural?: string;
  /** For `kubectl get`, between ID and Available. */
  columns?: Column[];
  collection: Collection<W>;

  spec: S;
  /** CEL rules on the whole of `spec`. */
  specRules?: [cel: string, message: string][];
  attributes: AttributeTable<SpecOf<S>, NoInfer<W>>;
  importing: Importing<F>;
  status(seen: Seen<NoInfer<W>>): O;

  state?: State<NoInfer<W>>;
  creation?: Creation<SpecOf<S>, z.input<S>, NoInfer<W>>;
  changes?: Changes<SpecOf<S>, NoInfer<W>>;
  deletion?: Deletion<NoInfer<W>>;
  commands?: Commands<SpecOf<S>, z.input<S>, NoInfer<W>>;
}

export interface Importing<F extends z.ZodObject> {
  filter: F;
  /** The attributes that a resource must have to match the filter. */
  wanted(filter: Resolved<z.output<F>>): Attributes;
  /** The schema of `spec.import.id` where it is not a UUID, or false where there is none. */
  id?: z.ZodType | false;
}

/** How the lifecycle reads a resource, on every run. */
export interface State<W> {
  /** True by default. It is given the spec as it is written, where there is one. */
  available?(resource: W, spec?: Attributes): boolean;
  /** Why a resource will not become available by waiting. */
  failure?(resource: W): Cause | undefined;
  /** The cloud's own remedy for one that has worked and then failed, with the `openstack` command that takes its ID. */
  mending?: { name: string; command: string; call(resource: W, env: Env): Promise<unknown> };
  /** Whether the cloud would refuse changes for now. */
  busy?(resource: W): boolean;
  /** `status.id`, where it is not the collection's key. */
  id?(resource: W): string | undefined;
  /**
   * Calls `Env.touch` for whatever else shows this resource's state. Once the resource is gone it is undefined, and
   * the object stays until nothing is being looked for.
   */
  touches?(resource: W | undefined, env: Env): Promise<unknown> | void;
  /** A refused create or delete is tried again as soon as we change something in one of these. */
  unblockedBy?: readonly Collection[];
}

export interface Creation<Spec, Written, W> {
  /** What else the create request needs, beside the table of attributes. Every ref is resolved here. */
  request?(spec: Spec, env: Env): Attributes | Promise<Attributes>;
  /**
   * How a resource differs in the immutable fields that `request` sends. A resource can outlive what it was made
   * from, so a ref here has at most its `knownId`.
   */
  compare?(spec: Spec, resource: W, env: Env): Mismatch[] | Promise<Mismatch[]>;
  /** The attributes that identify a resource to adopt by name, where those are not its name. Undefined disables that. */
  namesake?(spec: Spec): Attributes | undefined;
  /** What the new resource needs for itself alone. */
  holds?(spec: Spec, env: Env): Promise<Hold[]>;
  /** An object that this one makes once its resource exists, waits for, and deletes first. */
  companion?: {
    kind: string;
    /** The immutable field that asks for it. The companion's spec has the same. */
    from: FieldOf<Spec>;
    name(object: ResourceObject<Written>): string;
    spec(object: ResourceObject<Written>): Attributes;
  };
}

/** Some differences, and the calls that close them. */
export interface Change {
  /** With none, the change is bookkeeping: it is applied with its part, and is not drift. */
  differences: Difference[];
  /** Its name, if it stops a workload. Then only an edit or the first repair applies it, and `plan` warns of it. */
  disruption?: string;
  /** May `waitFor` something. The other changes are still applied, and the edit stays due. */
  apply(): Promise<void>;
}

/** A piece of a resource that has API calls of its own. */
export interface Part<Spec, W> {
  /** An edit of one of these fields applies its changes. */
  from: readonly FieldOf<Spec>[];
  /** It only looks: drift reports and plans call it too. */
  changes(spec: Spec, resource: W, env: Env): Change[] | Promise<Change[]>;
  /** Whether the create leaves it nothing to do, which saves a write of the record. */
  isDoneByCreate?(spec: Spec): boolean;
}

/** For a resource that cannot change, and follows what a ref leads to. Another is made, and then it is deleted. */
export interface Renewal<Spec, W> {
  from: FieldOf<Spec>;
  /** How the resource is outdated. It only looks. */
  differences(spec: Spec, resource: W, env: Env): Difference[] | Promise<Difference[]>;
  /** Whether an object that names this one has come to use the resource with this ID, by its `status.resource`. */
  hasMoved?(user: Attributes, id: string): boolean;
}

export interface Changes<Spec, W> {
  parts?: Part<Spec, W>[];
  operations?: Operation<Spec, W>[];
  renewal?: Renewal<Spec, W>;
  /** By edit-only field: the update that applies it, where that is not just the attributes that differ. */
  edits?: Partial<Record<FieldOf<Spec>, (spec: Spec, resource: W, env: Env) => Attributes>>;
  /** What the cloud never shows. It is sent at creation and when a Secret changes, and is never compared. */
  writeOnly?: {
    attributes(spec: Spec): Attributes;
    /** The field of `status.resource` in which ORC named the Secret that it last sent. */
    inheritedFrom: string;
  };
  /** What the resource holds that its users need in a Secret. The Secret is the object's own, and goes with it. */
  output?: {
    secretName(spec: Spec): string;
    /** Tells without asking the cloud. */
    isCurrent(textOf: (key: string) => string | undefined, resource: W): boolean;
    contents(resource: W, env: Env): Promise<Record<string, string>>;
  };
  /** Work that follows creation and is no part of the diff. It is called on every run, and returns its waits. */
  tend?(spec: Spec, resource: W, env: Env): Promise<Cause[]>;
  /** The fields beside `status.resource` that `tend` sets through `Env.report`. */
  reports?: z.ZodRawShape;
  /** Stands around a create or an update, where the cloud takes one at a time. It is given the attributes or the resource. */
  inTurn?<T>(subject: Attributes, env: Env, call: () => Promise<T>): Promise<T>;
}

/** A resource that keeps the cloud from deleting another. */
export interface Blocker {
  id: string;
  /** As messages name it. */
  label: string;
  /** The arguments of the `openstack` command that removes it. */
  command: string;
  /** Set where it is somebody's data, and may stay for good. A parent's child then leaves its resource behind. */
  isLasting?: boolean;
}

export interface Deletion<W> {
  /** Runs before the resource is deleted. It may `waitFor` something. */
  before?(resource: W, env: Env): Promise<void>;
  /** Deletes the resource, where that takes more than the collection knows. It may `waitFor` something. */
  remove?(resource: W, env: Env): Promise<'gone' | 'going'>;
  /** Names what is in the way, when the cloud refuses a deletion without saying. */
  blockers?(resource: W, env: Env): Promise<Blocker[]>;
  /**
   * The kinds whose deletion takes this resource along, each with the field of `status.resource` that holds the ID
   * (or a list of objects with an `id`). Their objects wait for this one, however they are referred to.
   */
  goesWith?: Record<string, string>;
}

/** For the commands. The operator reads none of these. */
export interface Commands<Spec, Written, W> {
  /** For `import`. A kind without it belongs to no project, and is never adopted. */
  existing?: Existing<Written, W>;
  /** For `plan`: what the cloud adds to a new resource's attributes, as far as its status and its users need it. */
  predict?(attributes: Attributes, unknown: Unknown): Partial<W>;
  /** For `plan`: the quota that a new resource takes. */
  quota?(spec: Spec, env: Env): Usage | Promise<Usage>;
  /** For `plan`: the further quota that a change takes. */
  growth?(spec: Spec, resource: W): Usage;
  /** For `orphans`: the `openstack` commands that delete it, unless that is `<noun> delete <ID>`. */
  deletion?(resource: W, api: Api): ClientCommand[] | Promise<ClientCommand[]>;
  /** For `orphans`: what those commands leave alone, and fail on until its owner has removed it. */
  keptBy?(resource: W, api: Api): Promise<Blocker[]>;
  /** For `doctor`. */
  features?: readonly Feature[];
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
  ipv6Address: string;
}

/** Something that only some clouds can give. */
export type Feature = { what: string } & ({ extension: string } | { nova: string } | { cinder: string });

export type ClientCommand = [verb: string, ...operands: string[]];
