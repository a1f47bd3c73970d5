// While the API server is behind, more runs would only lengthen its queue, and a run that waits there takes several times
// its object's memory. So runs wait to begin, when they are still no more than a key.
import { setImmediate } from 'node:timers/promises';
import { ensure } from '../common/collections.ts';
import { Limiter, Limiters } from '../common/limiter.ts';
import { namespaceIn, type KubeClient, type KubeRequest } from '../kube/client.ts';

/** Requests that are sent or queued. A namespace counts toward the whole with no more than its own bound. */
const IN_A_NAMESPACE = 256;
const IN_ALL = 1024;

/**
 * A few busy lanes can hold a bound for as long as their backlog lasts, so a lane or a namespace with hardly any requests
 * passes it. Where more are active none does, and so those that pass cannot fill a bound by themselves.
 */
const CALM = { requests: 8, amongLanes: 16, amongNamespaces: 64 };

export class Backpressure {
  /** Counts the requests that pass through it. */
  readonly client: KubeClient;
  readonly #namespaces = new Map<string, { requests: number; byLane: Map<string | undefined, number> }>();
  #inAll = 0;
  readonly #namespaceTurns = new Limiters(1);
  readonly #turns = new Limiter(1);
  #waiting = 0;
  #onReply: (() => void)[] = [];

  constructor(client: KubeClient) {
    const request = <Reply>(asked: KubeRequest) => {
      const namespace = namespaceIn(asked);
      this.#count(namespace, asked.lane, 1);
      return client.request<Reply>(asked).finally(() => {
        this.#count(namespace, asked.lane, -1);
        for (const wake of this.#onReply.splice(0)) wake();
      });
    };
    this.client = { ...client, request };
  }

  /** Resolves when a run may begin. Of those that wait, namespaces take turns, and so do the lanes in each. */
  async untilRoom(namespace: string, lane: string | undefined, cause = ''): Promise<void> {
    const hasOwnRoom = () => (this.#namespaces.get(namespace)?.requests ?? 0) < IN_A_NAMESPACE;
    const hasRoom = () => this.#inAll < IN_ALL;
    if ((this.#waiting === 0 && hasOwnRoom() && hasRoom()) || this.#isCalm(namespace, lane)) return;
    this.#waiting++;
    await this.#namespaceTurns.run(namespace, `${lane} ${cause}`, async () => {
      await this.#until(hasOwnRoom);
      await this.#turns.run(namespace, () => this.#until(hasRoom));
    });
    this.#waiting--;
  }

  #isCalm(namespace: string, lane: string | undefined): boolean {
    const own = this.#namespaces.get(namespace);
    if (this.#namespaces.size >= CALM.amongNamespaces) return false;
    if (!own || own.requests < CALM.requests) return true;
    const isAmongFew = own.byLane.size < CALM.amongLanes && this.#inAll < IN_ALL;
    return isAmongFew && (own.byLane.get(lane) ?? 0) < CALM.requests;
  }

  async #until(condition: () => boolean): Promise<void> {
    // Gives the run that went before the time to send its requests.
    await setImmediate();
    while (!condition()) await new Promise<void>((wake) => this.#onReply.push(wake));
  }

  #count(namespace: string, lane: string | undefined, change: 1 | -1): void {
    const own = ensure(this.#namespaces, namespace, () => ({ requests: 0, byLane: new Map() }));
    this.#inAll += Math.min(own.requests + change, IN_A_NAMESPACE) - Math.min(own.requests, IN_A_NAMESPACE);
    own.requests += change;
    const inLane = (own.byLane.get(lane) ?? 0) + change;
    if (inLane > 0) own.byLane.set(lane, inLane);
    else own.byLane.delete(lane);
    if (own.requests === 0) this.#namespaces.delete(namespace);
  }
}
