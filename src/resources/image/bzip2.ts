// The library's own stream unpacks all that it has been given at once, and a few bytes of bzip2 can stand for
// gigabytes. This takes one block at a time, which is 46 MB at most.
import { setImmediate } from 'node:timers/promises';
import bitIterator from 'unbzip2-stream/lib/bit_iterator.js';
import bzip2 from 'unbzip2-stream/lib/bzip2.js';
import type { Bytes } from './bytes.ts';

const BLOCK_UNIT = 100_000;
/** More than the largest block takes when packed. The decoder cannot wait for input. */
const READ_AHEAD = 1_200_000;
const CHUNK = 2 ** 16;

export async function* bunzip2(packed: Bytes): AsyncGenerator<Uint8Array> {
  const input = packed[Symbol.asyncIterator]();
  const queue: Uint8Array[] = [];
  let received = 0;
  let bits: ReturnType<typeof bitIterator> | undefined;

  /** Whether there is anything left to decode. */
  async function readAhead(): Promise<boolean> {
    while (received - (bits?.bytesRead ?? 0) < READ_AHEAD) {
      const next = await input.next();
      if (next.done) break;
      received += next.value.length;
      if (next.value.length > 0) queue.push(next.value);
    }
    return received > (bits?.bytesRead ?? 0);
  }

  await readAhead();
  bits = bitIterator(() => queue.shift() ?? endedEarly());
  do {
    const work = new Int32Array(bzip2.header(bits) * BLOCK_UNIT);
    for (let checksum: number | null = 0; checksum !== null;) {
      await readAhead();
      const block = collector();
      checksum = bzip2.decompress(bits, block.add, work, work.length, checksum);
      yield* block.chunks();
      // Decoding never waits, and the rest of the operator needs its turn.
      await setImmediate();
    }
  } while (await readAhead());
}

function endedEarly(): never {
  throw new Error('unexpected end of file');
}

function collector() {
  const full: Uint8Array[] = [];
  let last = new Uint8Array(CHUNK);
  let used = 0;
  return {
    add: (byte: number) => {
      last[used++] = byte;
      if (used < CHUNK) return;
      full.push(last);
      last = new Uint8Array(CHUNK);
      used = 0;
    },
    chunks: () => [...full, last.subarray(0, used)],
  };
}
