/** Runs work one at a time for each key. */
export class Mutex {
  readonly #tails = new Map<string, Promise<unknown>>();

  /** All the keys are taken at once, so no order of taking can deadlock. */
  async run<T>(keys: readonly string[], work: () => Promise<T>): Promise<T> {
    const result = Promise.all(keys.flatMap((key) => this.#tails.get(key) ?? [])).then(work);
    const tail = result.catch(() => {});
    for (const key of keys) this.#tails.set(key, tail);
    try {
      return await result;
    } finally {
      for (const key of keys) if (this.#tails.get(key) === tail) this.#tails.delete(key);
    }
  }
}
