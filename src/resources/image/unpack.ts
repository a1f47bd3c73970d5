// From downloaded bytes to an image's data, in constant memory.
import { createHash } from 'node:crypto';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf } from '../../common/log.ts';
import { CloudError } from '../../openstack/errors.ts';
import type { Bytes } from './bytes.ts';
import { MAX_SIZE_MB, type Download } from './content.ts';

export const MIB = 2 ** 20;

const DECOMPRESSORS = {
  gz: () => Promise.resolve(gunzip),
  xz: async () => (await import('./xz.ts')).unxz,
  bz2: async () => (await import('./bzip2.ts')).bunzip2,
};

function gunzip(packed: Bytes): Bytes {
  // An error reaches whoever reads the result.
  return pipeline(Readable.from(packed, { objectMode: false }), createGunzip(), () => {});
}

/** Bad data throws in place of ending, so that an upload of it is never completed. */
export async function* unpack(source: Bytes, download: Omit<Download, 'url'>): AsyncGenerator<Uint8Array> {
  const { hash, decompress, maxSizeMB = MAX_SIZE_MB } = download;
  const checked = hash ? verified(source, hash) : source;
  let size = 0;
  for await (const chunk of decompress ? decompressed(checked, decompress) : checked) {
    size += chunk.length;
    if (size > maxSizeMB * MIB) {
      throw new CloudError('invalid', `the image's data is larger than the limit of ${maxSizeMB} MiB`);
    }
    if (chunk.length > 0) yield chunk;
  }
}

async function* verified(source: Bytes, { algorithm, value }: NonNullable<Download['hash']>) {
  const hash = createHash(algorithm);
  for await (const chunk of source) {
    hash.update(chunk);
    yield chunk;
  }
  const got = hash.digest('hex');
  if (got !== value) throw new CloudError('unreachable', `download hash verification failed. got: ${got}`);
}

async function* decompressed(packed: Bytes, format: keyof typeof DECOMPRESSORS) {
  const input = packed[Symbol.asyncIterator]();
  let ended = false;
  const next = async () => {
    const result = await input.next();
    ended ||= result.done === true;
    return result;
  };
  try {
    yield* (await DECOMPRESSORS[format]())({ [Symbol.asyncIterator]: () => ({ next }) });
  } catch (error) {
    if (error instanceof CloudError) throw error;
    throw new Error(`cannot decompress the download as ${format}: ${messageOf(error)}`, { cause: error });
  }
  // A decompressor may stop at padding, and the hash is known only at the very end.
  while (!ended) await next();
}
