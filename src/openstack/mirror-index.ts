// Which mirrors hold each key. One resource may be read under several sets of credentials, and a change that we make
// under one must reach the others without asking them all.
import { ensure, unique } from '../common/collections.ts';
import type { Mirror } from './mirror.ts';
import type { Source } from './source.ts';

export class MirrorIndex {
  readonly #bySource = new Map<object, unknown>();

  note<V>(source: Source<V>, key: string, mirror: Mirror<V>, isHeld: boolean): void {
    const byKey = this.#of(source);
    const others = byKey.get(key)?.filter((each) => each !== mirror) ?? [];
    if (isHeld || others.length > 0) byKey.set(key, isHeld ? [...others, mirror] : others);
    else byKey.delete(key);
  }

  /** Those that hold this key, or without one, any key. */
  holding<V>(source: Source<V>, key?: string): readonly Mirror<V>[] {
    const byKey = this.#of(source);
    return key === undefined ? unique([...byKey.values()].flat()) : (byKey.get(key) ?? []);
  }

  #of<V>(source: Source<V>): Map<string, Mirror<V>[]> {
    return ensure(this.#bySource, source, () => new Map()) as Map<string, Mirror<V>[]>;
  }
}
