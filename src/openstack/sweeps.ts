// The periodic look at everything that is mirrored. It first asks what is unchanged, and reads only the rest.
//
// Credentials with one viewpoint ask that question once. The answer shows nobody anything new: whatever has changed, each
// reads for itself. Each also has its token checked, so that one which was revoked finds out within the period.
import type { Clock } from '../common/clock.ts';
import { ensure } from '../common/collections.ts';
import { sameJson } from '../common/json.ts';
import type { Api } from './api.ts';
import { isFault } from './errors.ts';
import { SWEEP_CHUNK, type Mirror } from './mirror.ts';
import type { Source } from './source.ts';

/** The mirrors of one set of credentials. */
export interface Member {
  /** Its requests are marked as a sweep's. */
  api: Api;
  mirrors: ReadonlyMap<Source<unknown>, Mirror<unknown>>;
}

interface Group {
  viewpoint: object;
  /** The first asks for all. */
  members: Set<Member>;
  /** The sources whose last question has not been answered. */
  asking: Set<object>;
  cancel(): void;
}

/** How many members are tried, in case the first has just been revoked. */
const ASKERS = 3;

export function forSweeps(api: Api): Api {
  return {
    ...api,
    request: (request) => api.request({ ...request, isSweep: true }),
    list: (request, key) => api.list({ ...request, isSweep: true }, key),
  };
}

export class Sweeps {
  readonly #clock: Clock;
  readonly #periodMs: number;
  readonly #groups = new Map<object, Group>();
  readonly #groupOf = new Map<Member, Group>();
  /** Those whose token failed its last check. */
  readonly #doubted = new WeakSet<Member>();
  /** The mirrors that are still reading, and the members whose token is still being checked. */
  readonly #busy = new Set<object>();

  /** A period of 0 never sweeps. */
  constructor(clock: Clock, periodMs: number) {
    this.#clock = clock;
    this.#periodMs = periodMs;
  }

  add(member: Member): void {
    if (this.#periodMs === 0) return;
    // Its viewpoint is known only once it has signed in.
    this.#place(member, member);
    void this.#regroup(member);
  }

  delete(member: Member): void {
    const group = this.#groupOf.get(member);
    this.#groupOf.delete(member);
    if (!group?.members.delete(member) || group.members.size > 0) return;
    group.cancel();
    this.#groups.delete(group.viewpoint);
  }

  #place(member: Member, viewpoint: object): void {
    const group = ensure(this.#groups, viewpoint, () => {
      const made: Group = { viewpoint, members: new Set(), asking: new Set(), cancel() {} };
      // Groups that start together, as they do after a restart, must not sweep together for ever.
      this.#sweepAfter(made, this.#periodMs * (1 - Math.random() / 4));
      return made;
    });
    this.#groupOf.set(member, group);
    group.members.add(member);
  }

  async #regroup(member: Member): Promise<void> {
    const viewpoint = await member.api.viewpoint().catch(() => undefined);
    const group = this.#groupOf.get(member);
    if (!group || !viewpoint || viewpoint === group.viewpoint) return;
    this.delete(member);
    this.#place(member, viewpoint);
  }

  #sweepAfter(group: Group, ms: number): void {
    group.cancel = this.#clock.after(ms, () => {
      this.#sweepAfter(group, this.#periodMs);
      const members = [...group.members];
      const sharing = members.filter((member) => !this.#doubted.has(member));
      for (const source of new Set(sharing.flatMap(({ mirrors }) => [...mirrors.keys()])))
        void unlessAmong(group.asking, source, () => this.#sweep(source, sharing));
      for (const member of members) {
        if (this.#doubted.has(member)) this.#sweepAlone(member);
        void unlessAmong(this.#busy, member, () => this.#check(member, members.length > 1));
      }
    });
  }

  async #check(member: Member, isSharing: boolean): Promise<void> {
    // One that sweeps alone meets any refusal itself.
    if (!isSharing || (await member.api.isSignedIn())) {
      this.#doubted.delete(member);
      return this.#regroup(member);
    }
    if (!this.#doubted.has(member)) this.#sweepAlone(member);
    this.#doubted.add(member);
  }

  #sweepAlone(member: Member): void {
    for (const [source, mirror] of member.mirrors)
      void unlessAmong(this.#busy, mirror, async () => {
        const asOf = this.#clock.elapsed();
        await mirror.sweep(member.api, await this.#confirm(source, [member]), asOf);
      });
  }

  /** Resolves once the question has been answered. Each mirror then reads at its own pace. */
  async #sweep(source: Source<unknown>, members: Member[]): Promise<void> {
    const asOf = this.#clock.elapsed();
    const confirmed = await this.#confirm(source, members);
    for (const { api, mirrors } of members) {
      const mirror = mirrors.get(source);
      if (mirror) void unlessAmong(this.#busy, mirror, () => mirror.sweep(api, confirmed, asOf));
    }
  }

  /** The values that still hold. Where the question fails there are none, and the mirrors meet the failure themselves. */
  async #confirm(source: Source<unknown>, members: Member[]): Promise<Map<string, unknown>> {
    const holders = members.filter(({ mirrors }) => mirrors.has(source));
    const known = new Map(holders.flatMap(({ mirrors }) => [...(mirrors.get(source)?.confirmable() ?? [])]));
    const isShared = holders.length > 1;
    if (known.size === 0 || (isShared && source.isPerUser)) return new Map();
    for (const asker of holders.slice(0, ASKERS)) {
      try {
        const keys = await unchangedIn(asker.api, source, known, { isShared, now: this.#clock.now() });
        return new Map(keys.map((key) => [key, known.get(key)]));
      } catch (error) {
        // The fault may be its own, so another asks from now on.
        const peers = this.#groupOf.get(asker)?.members;
        if (peers?.delete(asker)) peers.add(asker);
        if (!isFault(error, 'unauthorized')) break;
      }
    }
    return new Map();
  }
}

async function unlessAmong(busy: Set<object>, who: object, work: () => Promise<void>): Promise<void> {
  if (busy.has(who)) return;
  busy.add(who);
  await work().finally(() => busy.delete(who));
}

async function unchangedIn<V>(
  api: Api,
  source: Source<V>,
  known: Map<string, V>,
  { isShared, now }: { isShared: boolean; now: number },
): Promise<string[]> {
  if (source.unchanged) return source.unchanged(api, known);
  // Without a cheaper way to ask, asking pays only where it saves mirrors or chunks from each making the same list.
  if (!isShared && known.size <= SWEEP_CHUNK) return [];
  const found = await source.gather?.(api, [...known.keys()], {
    sweep: true,
    now,
    known: (key) => known.get(key),
  });
  return [...known.keys()].filter((key) => sameJson(found?.get(key), known.get(key)));
}
