// What a cluster, a machine, a server or a pool says of itself. parent.ts does the rest.
import type { Cause } from '../../causes/index.ts';
import type { Condition } from '../../engine/conditions.ts';
import type { Context } from '../../engine/controller.ts';
import { Interruption, type Outcome } from '../../engine/outcome.ts';
import type { PublishedCause } from '../../engine/published-causes.ts';
import type { Kind, KubeObject } from '../../kube/objects.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import { cloudOutcomeOf } from '../../resources/failures.ts';
import type { IdentityRef, Specified } from '../api/kinds.ts';
import type { ProviderOptions } from '../options.ts';
import type { Child, Family } from './children.ts';
import type { ChildRole } from './removal.ts';
import type { Verdict, Verdicts } from './verdicts.ts';

export type ParentObject = KubeObject & {
  spec?: { identityRef?: IdentityRef };
  status?: { conditions?: Condition[]; causes?: PublishedCause[] };
};

/** All that a parent's pure functions know, besides what its `around` adds. */
export interface State<T extends ParentObject> extends Family {
  self: Specified<T>;
  spec: NonNullable<T['spec']>;
  children: readonly KubeObject[];
  /** The children that are to adopt what CAPO made. */
  inherited: readonly Child[];
  /** How often the children are repaired. */
  resyncPeriod: string;
}

/** A state, and the means to find out more. `R` and `W` are the kinds that may be read and written besides. */
export interface Run<
  T extends ParentObject,
  R extends Kind = never,
  W extends Kind = never,
> extends State<T> {
  ctx: Context<T, R, W>;
  options: ProviderOptions;
  /** Signs in, by default with the parent's own identity. The parent's condition says whether that worked. */
  openCloud(identity?: IdentityRef): Promise<Cloud>;
}

/** What CAPO left of a parent. */
export interface Inheritance {
  /** Each has a spec that serves for deletion. The plan's spec comes before it. */
  children: Child[];
  /** Set where there may be more to find later. */
  isPartial?: boolean;
  /** What the parent is to remember once all is taken over. */
  annotations?: Record<string, string>;
}

export interface Plan {
  children: Child[];
  /** Whether a child that is not among them is to stay. By default it is deleted. */
  keep?: (child: KubeObject) => boolean;
}

/** How far a run has come. */
export interface Progress<Found> {
  /** Undefined if the run was interrupted before its lookups ended. */
  found?: Found;
  /** The plan's children. Those that could not be written have a problem. */
  planned: readonly Child[];
  interruption?: Outcome & { condition?: string };
}

export interface Report<T extends ParentObject> {
  status: NonNullable<T['status']>;
  conditions: Verdicts;
  /** What the parent writes into its own spec. Cluster API reads that as soon as the status says so. */
  edit?: (current: T) => T;
  /** The problems of lookups that did not end the run. */
  problems?: readonly (Outcome | undefined)[];
}

export interface Parent<T extends ParentObject, Around, Found, R extends Kind, W extends Kind> {
  kind: Kind<T>;
  /** The kind of Cluster API's that must own it before anything is built. */
  owner?: Kind;
  /** Every kind of child, with the order in which they are deleted. */
  roles: readonly ChildRole[];
  reads: readonly R[];
  /** What it makes that is no child. */
  writes?: readonly W[];
  /** The objects that it belongs with. While a namespace is deleted, any of them may have gone first. */
  around(ctx: Context<T, R>): Promise<Around & Pick<Family, 'clusterName'>>;
  /** The credentials for its children of one kind, if not its own. */
  identityFor?(state: State<T> & NoInfer<Around>, kind: Kind): IdentityRef | undefined;
  /** Undefined once all is ours. A parent without this puts its finalizer on itself. */
  takeOver?(run: Run<T, R, W> & NoInfer<Around>): Promise<Inheritance | undefined>;
  /** What the spec names, from the cloud and from other objects. */
  lookUp(run: Run<T, R, W> & NoInfer<Around>): Promise<Found>;
  /** Pure: the children that it needs. */
  children(state: State<T> & NoInfer<Around>, found: Found): Plan;
  /** Conditions that are there only while they are False. They hold nothing up, and leave `Ready` alone. */
  warnings?: readonly {
    type: string;
    look(run: Run<T, R, W> & NoInfer<Around>, planned: readonly Child[]): Promise<Verdict | undefined>;
  }[];
  /** Writes what the plan cannot say. */
  write?(run: Run<T, R, W> & NoInfer<Around>, found: Found): Promise<void>;
  /** Pure: what the children have become. */
  status(state: State<T> & NoInfer<Around>, progress: Progress<Found>): Report<T>;
  /** Without this, the functions above serve for deletion too, and it ends when they report no cause. */
  deletion?: {
    /** What must go before anything of the parent's is touched. */
    waitsFor?(run: Run<T, R, W> & NoInfer<Around>): Promise<Cause[]>;
    /** Calls `removeChildren`, and settles whatever else the parent has. Returns the waits. */
    tearDown(run: Run<T, R, W> & NoInfer<Around>): Promise<Cause[]>;
    status(state: State<T> & NoInfer<Around>, outcome: Outcome): Report<T>;
  };
}

/** Names the condition that should tell of it, if this work ends the run. */
export async function concerning<T>(condition: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    const problem: Progress<T>['interruption'] = { ...cloudOutcomeOf(error), condition };
    throw new Interruption(problem);
  }
}
