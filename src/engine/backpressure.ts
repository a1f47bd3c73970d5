// While the API server is behind, more runs would only lengthen its queue, and a run that waits there takes several times
// its object's memory. So runs wait to begin, when they are still no more than a key.
import { setImmediate } from 'node:timers/promises';
import { Limiter, Limiters } from '../common/limiter.ts';
import { namespaceIn, type KubeClient, type KubeRequest } from '../kube/client.ts';

/** Requests that are sent or queued. A namespace counts toward the whole with no more than its own bound. */
const IN_A_NAMESPACE = 256;
const IN_ALL = 1024;

export class Backpressure {
  /** Counts the requests that pass through it. */
  readonly client: KubeClient;
  readonly #byNamespace = new Map<string, number>();
  #inAll = 0;
  readonly #namespaceTurns = new Limiters(1);
  readonly #turns = new Limiter(1);
  #waiting = 0;
  #onReply: (() => void)[] = [];

  constructor(client: KubeClient) {
    const request = <Reply>(asked: KubeRequest) => {
      const namespace = namespaceIn(asked);
      this.#count(namespace, 1);
      return client.request<Reply>(asked).finally(() => {
        this.#count(namespace, -1);
        for (const wake of this.#onReply.splice(0)) wake();
      });
    };
    this.client = { ...client, request };
  }

  /** Resolves when a run may begin. Of those that wait, namespaces take turns, and so do the lanes in each. */
  async untilRoom(namespace: string, lane: string): Promise<void> {
    const hasOwnRoom = () => (this.#byNamespace.get(namespace) ?? 0) < IN_A_NAMESPACE;
    const hasRoom = () => this.#inAll < IN_ALL;
    if (this.#waiting === 0 && hasOwnRoom() && hasRoom()) return;
    this.#waiting++;
    await this.#namespaceTurns.run(namespace, lane, async () => {
      await this.#until(hasOwnRoom);
      await this.#turns.run(namespace, () => this.#until(hasRoom));
    });
    this.#waiting--;
  }

  async #until(condition: () => boolean): Promise<void> {
    // Gives the run that went before the time to send its requests.
    await setImmediate();
    while (!condition()) await new Promise<void>((wake) => this.#onReply.push(wake));
  }

  #count(namespace: string, change: 1 | -1): void {
    const before = this.#byNamespace.get(namespace) ?? 0;
    const after = before + change;
    this.#inAll += Math.min(after, IN_A_NAMESPACE) - Math.min(before, IN_A_NAMESPACE);
    if (after > 0) this.#byNamespace.set(namespace, after);
    else this.#byNamespace.delete(namespace);
  }
}
