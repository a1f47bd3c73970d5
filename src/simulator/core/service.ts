import type { Profile } from '../profiles.ts';
import type { CloudRequest, Fault, Routes } from './http.ts';
import type { Invalid } from './input.ts';
import type { Timeline } from './timeline.ts';

/** What every service is given. */
export interface World {
  time: Timeline;
  profile: Profile;
  /** The project that owns the seeded resources. */
  adminProjectId: string;
}

export type Inventory = Record<string, ({ id: string } & Record<string, unknown>)[]>;

export interface Microversions {
  /** The service's name in the `OpenStack-API-Version` header, if it reads that. */
  name?: string;
  /** A header of its own that holds the bare version. */
  header?: string;
  major: number;
  min: number;
  max: number;
}

export interface Service {
  /** Routes that need no token. */
  open: Routes;
  routes: Routes;
  microversions?: Microversions;
  /** Maps the other spellings of a path, such as one with a project ID, to the one in `routes`. */
  canonical?(path: string, projectId: string): string;
  explain(invalid: Invalid): string;
  errorBody(fault: Fault, request: CloudRequest): unknown;
  inventory(): Inventory;
}
