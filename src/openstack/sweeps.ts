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
  members: Set<Member>;
  /** The sources and members whose last turn has not ended. */
  busy: Set<object>;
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
      const made: Group = { viewpoint, members: new Set(), busy: new Set(), cancel() {} };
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
      const isShared = members.length > 1;
      const sharing = members.filter((member) => !isShared || !this.#doubted.has(member));
      for (const source of sourcesOf(sharing))
        void unlessBusy(group, source, () => this.#sweep(source, sharing));
      for (const member of members)
        void unlessBusy(group, member, () => (isShared ? this.#checkToken(member) : this.#regroup(member)));
    });
  }

  async #checkToken(member: Member): Promise<void> {
    if (await member.api.isSignedIn()) {
      // It had no part in this sweep.
      if (!this.#doubted.delete(member)) return this.#regroup(member);
    } else this.#doubted.add(member);
    await Promise.all([...sourcesOf([member])].map((source) => this.#sweep(source, [member])));
  }

  async #sweep(source: Source<unknown>, members: Member[]): Promise<void> {
    const asOf = this.#clock.elapsed();
    const holders = members.flatMap(({ api, mirrors }) => {
      const mirror = mirrors.get(source);
      return mirror ? [{ api, mirror }] : [];
    });
    const known = new Map<string, unknown>();
    for (const { mirror } of holders) for (const [key, value] of mirror.confirmable()) known.set(key, value);
    const askers = holders.slice(0, ASKERS).map(({ api }) => api);
    const keys = known.size > 0 ? await unchangedIn(source, known, askers, this.#clock.now()) : [];
    const confirmed = new Map(keys.map((key) => [key, known.get(key)]));
    await Promise.all(holders.map(({ api, mirror }) => mirror.sweep(api, confirmed, asOf)));
  }
}

function sourcesOf(members: Member[]): Set<Source<unknown>> {
  return new Set(members.flatMap(({ mirrors }) => [...mirrors.keys()]));
}

async function unlessBusy({ busy }: Group, who: object, work: () => Promise<void>): Promise<void> {
  if (busy.has(who)) return;
  busy.add(who);
  await work().finally(() => busy.delete(who));
}

/** Where the question fails, nothing is known to be unchanged. The mirrors then meet the failure themselves. */
async function unchangedIn<V>(source: Source<V>, known: Map<string, V>, askers: Api[], now: number) {
  // Without a cheaper way to ask, asking pays only where it saves mirrors or chunks from each making the same list.
  const isWorthGathering = askers.length > 1 || known.size > SWEEP_CHUNK;
  for (const api of askers) {
    try {
      if (source.unchanged) return await source.unchanged(api, known);
      const look = { sweep: true, now, known: (key: string) => known.get(key) };
      const found = isWorthGathering ? await source.gather?.(api, [...known.keys()], look) : undefined;
      return [...known.keys()].filter((key) => sameJson(found?.get(key), known.get(key)));
    } catch (error) {
      if (!isFault(error, 'unauthorized')) break;
    }
  }
  return [];
}
