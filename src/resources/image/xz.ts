import xz from 'xz-decompress';
import type { Bytes } from './bytes.ts';

/** The library stops after one stream, and a file may hold several, with zeros between them. */
export async function* unxz(packed: Bytes): AsyncGenerator<Uint8Array> {
  const pieces = cutAfterFooters(packed);
  let streams = 0;
  for (let piece = await pieces.next(); !piece.done; piece = await pieces.next()) {
    const start = piece.value.findIndex((byte) => byte !== 0);
    if (start < 0) continue;
    const first = piece.value.subarray(start);
    const input = new ReadableStream<Uint8Array>(
      {
        start: (stream) => stream.enqueue(first),
        async pull(stream) {
          const more = await pieces.next();
          if (more.done) stream.close();
          else stream.enqueue(more.value);
        },
      },
      { highWaterMark: 0 },
    );
    forgetInstance();
    try {
      yield* new xz.XzReadableStream(input);
    } finally {
      forgetInstance();
    }
    streams++;
  }
  if (streams === 0) throw new Error('there is no data');
}

/**
 * The library shares one WebAssembly instance, in which decoders corrupt each other and memory never shrinks. This
 * gives each its own. Version 0.2.3 takes turns instead, so that one slow download would stall the rest.
 */
function forgetInstance(): void {
  Object.assign(xz.XzReadableStream, { _moduleInstance: undefined, _moduleInstancePromise: undefined });
}

/** A stream ends in `YZ`. Cutting there keeps the next one's first bytes from the decoder that would drop them. */
async function* cutAfterFooters(packed: Bytes): AsyncGenerator<Uint8Array> {
  for await (const bytes of packed) {
    const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let from = 0, to = 0; from < chunk.length; from = to) {
      const footer = chunk.indexOf('YZ', from);
      const straddles = from === 0 && chunk.indexOf('Z') === 0;
      to = straddles ? 1 : footer < 0 ? chunk.length : footer + 2;
      yield chunk.subarray(from, to);
    }
  }
}
