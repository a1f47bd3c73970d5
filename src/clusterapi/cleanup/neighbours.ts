// What the clusters of one project have learnt of its load balancers, so that each does not read those of all the others.
// It only narrows a search: whatever a cluster records, it has read for itself.
import { timestamp } from '../../common/clock.ts';
import { ensure } from '../../common/collections.ts';
import type { Cloud } from '../../openstack/clouds.ts';
import type { LoadBalancer } from '../../openstack/services/load-balancers.ts';
import { isOlder, type Address } from './evidence.ts';

export type Served = Address & { createdAt: string | undefined };

interface Learnt<T> {
  at: number;
  /** Undefined where the read failed. */
  answer: Promise<T | undefined>;
}

interface Knowledge {
  list?: Learnt<LoadBalancer[]>;
  /** By load balancer. `version` is its time of change, which a change of its members moves. */
  members: Map<string, Learnt<Served[]> & { version: LoadBalancer['updated_at'] }>;
}

const MEMBERS_MS = 3_600_000;
/** Times of change are in whole seconds and by Octavia's clock, so a recent one may stand for a later change too. */
const SETTLED_MS = 60_000;

const byViewpoint = new WeakMap<object, Knowledge>();

export async function neighboursIn({ api, options: { clock } }: Cloud) {
  const known = ensure(byViewpoint, await api.viewpoint(), () => ({ members: new Map() }));
  const learnt = <T>(reading: Promise<T>) => ({
    at: clock.elapsed(),
    answer: reading.catch(() => undefined),
  });
  const unlessOld = <T>(what: Learnt<T> | undefined, maxAgeMs: number) =>
    what && clock.elapsed() - what.at < maxAgeMs ? what.answer : undefined;

  return {
    list: (maxAgeMs: number) => unlessOld(known.list, maxAgeMs),

    async shareList(reading: Promise<LoadBalancer[]>): Promise<LoadBalancer[]> {
      known.list = learnt(reading);
      const all = await reading;
      const ids = new Set(all.map(({ id }) => id));
      for (const id of known.members.keys()) if (!ids.has(id)) known.members.delete(id);
      return all;
    },

    membersOf({ id, updated_at }: LoadBalancer) {
      const members = known.members.get(id);
      return members?.version === updated_at ? unlessOld(members, MEMBERS_MS) : undefined;
    },

    shareMembers({ id, updated_at, created_at }: LoadBalancer, reading: Promise<Served[]>) {
      const isSettled = isOlder(updated_at ?? created_at, timestamp(clock.now()), SETTLED_MS);
      if (isSettled) known.members.set(id, { ...learnt(reading), version: updated_at });
      return reading;
    },
  };
}

export type Neighbours = Awaited<ReturnType<typeof neighboursIn>>;
