import type { Cause } from '../../causes/index.ts';
import type { Resource } from '../../openstack/collection.ts';
import type { Blueprint } from './blueprint.ts';
import type { ToChange, ToOperate } from './decide.ts';
import type { Resolution } from './resolve.ts';
import type { Session } from './session.ts';

/** The resource as some calls left it, and what must happen before they are finished. */
export interface Progress {
  /** Undefined if it went meanwhile. */
  resource: Resource | undefined;
  waits: readonly Cause[];
}

/**
 * Every step of an object's life, short of deletion, that changes the cloud. The operator makes the calls, and a plan
 * takes notes instead. All that leads up to them is the same code for both.
 */
export interface Actions {
  create(session: Session, blueprint: Blueprint): Promise<Resource>;
  /** Puts the mark on a resource that lacks it, and deletes its twins. Returns the one that is kept. */
  secure(session: Session, resource: Resource, twins: readonly Resource[]): Promise<Resource>;
  change(session: Session, resolution: Resolution, resource: Resource, decision: ToChange): Promise<Progress>;
  /** Takes one step. With no waits the operation has moved on, and there is more to decide. */
  operate(session: Session, resource: Resource, decision: ToOperate): Promise<Progress>;
  /** Mends or replaces a child's resource that has failed. Returns what there is to say if it stays so. */
  selfRepair(session: Session, resource: Resource): Promise<Cause[]>;
  /** The kind's work beside the diff, such as an image's upload. */
  tend(session: Session, resolution: Resolution, resource: Resource): Promise<Cause[]>;
}
