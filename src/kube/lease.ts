// Leader election. No time that another machine wrote is believed: a Lease lapses when we have seen it stand still.
import { pause, type Clock } from '../common/clock.ts';
import { messageOf, type Log } from '../common/log.ts';
import { hasStatus, unlessGone, type KubeClient } from './client.ts';
import { apiVersionOf, keyOf, type Kind, type KubeObject } from './objects.ts';
import { pathOf } from './verbs.ts';

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

export const leases: Kind<Lease> = {
  group: 'coordination.k8s.io',
  version: 'v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
};

/** Tells whether Leases are held, by remembering when each was last seen to be renewed. */
export function leaseJudge(clock: Clock): (lease: Lease) => boolean {
  const sightings = new Map<string, { renewal: string; at: number }>();
  return ({ metadata, spec: { holderIdentity, renewTime, leaseDurationSeconds = 0 } = {} }) => {
    const renewal = `${holderIdentity} ${renewTime}`;
    const before = sightings.get(keyOf(metadata));
    const at = before?.renewal === renewal ? before.at : clock.elapsed();
    sightings.set(keyOf(metadata), { renewal, at });
    return Boolean(holderIdentity) && clock.elapsed() - at < leaseDurationSeconds * 1000;
  };
}

export interface LeaseTimes {
  /** How long the others wait for a silent leader. */
  durationMs: number;
  /** How long after its last renewal the leader still acts. The rest of the duration is for requests in flight. */
  renewDeadlineMs: number;
  retryMs: number;
}

export interface ElectionOptions extends LeaseTimes {
  client: KubeClient;
  clock: Clock;
  log: Log;
  namespace: string;
  name: string;
  identity: string;
  onElected(): void;
  /** Final: whoever has lost does not stand again. */
  onLost(reason: Error): void;
}

export class Election {
  readonly #options: ElectionOptions;
  readonly #isHeld: (lease: Lease) => boolean;
  readonly #ending = new AbortController();
  readonly #campaign: Promise<void>;
  /** The Lease as we last saw it. */
  #lease: Lease | undefined;
  /** Undefined until we are elected. */
  #validUntil: number | undefined;
  #cancelAlarm = () => {};

  constructor(options: ElectionOptions) {
    this.#options = options;
    this.#isHeld = leaseJudge(options.clock);
    this.#campaign = this.#run();
  }

  /** Looks at the clock, since a process that was paused may run other code before its timers. */
  get leading(): boolean {
    if (this.#validUntil === undefined || this.#ending.signal.aborted) return false;
    if (this.#options.clock.elapsed() < this.#validUntil) return true;
    this.#lose('it could not be renewed in time');
    return false;
  }

  /** Lets the next leader start at once. Call it only when nothing more will be sent. */
  async resign(): Promise<void> {
    const { leading } = this;
    this.#ending.abort();
    this.#cancelAlarm();
    await this.#campaign;
    if (!leading) return;
    const { identity, log, retryMs } = this.#options;
    const signal = AbortSignal.timeout(retryMs);
    try {
      const lease = await this.#read(signal);
      if (lease?.spec?.holderIdentity !== identity) return;
      await this.#write(lease, { ...lease.spec, holderIdentity: '' }, signal);
    } catch (error) {
      log.warn({ error: messageOf(error) }, 'cannot release the Lease');
    }
  }

  async #run(): Promise<void> {
    const { clock, log, retryMs, renewDeadlineMs } = this.#options;
    for (const { signal } = this.#ending; !signal.aborted; await pause(clock, retryMs, signal)) {
      // One request that hangs must leave time for another.
      const attempt = new AbortController();
      void pause(clock, renewDeadlineMs / 2, signal).then(() => attempt.abort());
      await this.#claim(attempt.signal).catch((error: unknown) => {
        if (!signal.aborted && !hasStatus(error, 409))
          log.warn({ error: messageOf(error) }, 'cannot claim the Lease');
      });
    }
  }

  async #claim(signal: AbortSignal): Promise<void> {
    const { clock, identity, durationMs, renewDeadlineMs } = this.#options;
    const lease = await this.#read(signal);
    const elected = this.#validUntil !== undefined;
    const ours = lease?.spec?.holderIdentity === identity;
    if (elected && lease && !ours) return this.#lose('another replica holds it');
    if (elected && !this.leading) return;
    // A leader may not know yet that its Lease has been deleted.
    if (lease) this.#lease = lease;
    if (!ours && !elected && this.#lease && this.#isHeld(this.#lease)) return;

    const sentAt = clock.elapsed();
    const now = new Date(clock.now()).toISOString().replace('Z', '000Z');
    const tenure = ours
      ? lease.spec
      : { acquireTime: now, leaseTransitions: (lease?.spec?.leaseTransitions ?? -1) + 1 };
    const leaseDurationSeconds = Math.ceil(durationMs / 1000);
    await this.#write(
      lease,
      { ...tenure, holderIdentity: identity, leaseDurationSeconds, renewTime: now },
      signal,
    );
    if (this.#ending.signal.aborted || (elected && !this.leading)) return;

    this.#validUntil = sentAt + renewDeadlineMs;
    this.#cancelAlarm();
    this.#cancelAlarm = clock.after(this.#validUntil - clock.elapsed(), () =>
      this.#lose('it could not be renewed in time'),
    );
    if (!elected && this.leading) this.#options.onElected();
  }

  #lose(why: string): void {
    if (this.#ending.signal.aborted) return;
    this.#ending.abort();
    this.#cancelAlarm();
    this.#options.onLost(new Error(`lost the Lease ${keyOf(this.#options)}: ${why}`));
  }

  #read(signal: AbortSignal): Promise<Lease | undefined> {
    const path = pathOf(leases, this.#options);
    return unlessGone(this.#options.client.request<Lease>({ method: 'GET', path, signal }));
  }

  /** Fails with a 409 if somebody has written since `lease` was read. */
  async #write(lease: Lease | undefined, spec: Lease['spec'], signal: AbortSignal): Promise<void> {
    const { client, namespace, name } = this.#options;
    const metadata = lease?.metadata ?? { namespace, name };
    await client.request({
      method: lease ? 'PUT' : 'POST',
      path: pathOf(leases, lease ? metadata : { namespace }),
      body: { apiVersion: apiVersionOf(leases), kind: leases.kind, metadata, spec },
      signal,
    });
  }
}
