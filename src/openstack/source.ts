import type { Api } from './api.ts';

/** Something in the cloud that can be looked at by key, and so mirrored. Define it once: it is known by identity. */
export interface Source<V> {
  /** Undefined only where the service itself says that there is no such thing. */
  get(api: Api, key: string, look?: Look<V>): Promise<V | undefined>;
  /**
   * Answers for many keys at the cost of few. A key that is left out is only a suspicion, and is put to `get`.
   * A key that maps to undefined is gone.
   */
  gather?(api: Api, keys: string[], look: Look<V>): Promise<Map<string, V | undefined>>;
  /** For a sweep: the keys whose values are still as known, where that is cheaper to learn than the values are. */
  unchanged?(api: Api, known: ReadonlyMap<string, V>): Promise<string[]>;
  /**
   * Whether to look again soon. `changing` must end by itself, and is followed until it does. `settling`
   * usually ends but may not, and is followed for a minute.
   */
  unrest?(value: V | undefined): 'changing' | 'settling' | undefined;
  /** Whether its keys mean something to one user, in any project, rather than to one project. */
  isPerUser?: boolean;
  /** Bounds on the time between looks at what is restless. */
  pace?: { firstMs: number; longestMs: number };
  /** A number that grows with each change, where the service has one. */
  revision?(value: V): number | undefined;
}

export interface Look<V> {
  /** A sweep must see every change. Other looks may use a cheaper list that shows only some. */
  sweep: boolean;
  now: number;
  known(key: string): V | undefined;
  /** For a key that has not been seen yet: the mark that its object says it has. */
  expectedMark?(key: string): string | undefined;
  /** Hands on whole resources that came with the answer, which saves their own mirror a look. */
  offer?<W extends { id: string }>(source: Source<W>, resources: readonly W[]): void;
}

/** A change that a call has set going, and that the cloud will show later. */
export interface Expectation<V> {
  /** Tells it from other expectations of the same resource. */
  label: string;
  until(value: V | undefined): boolean;
}
