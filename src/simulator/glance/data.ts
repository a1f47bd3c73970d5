import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import { accepted, fail, Fault, noContent, ok, type Call, type Routes } from '../core/http.ts';
import { parse } from '../core/input.ts';
import { change, ownImage, type Digest, type Image, type Store } from './store.ts';

type Bytes = AsyncIterable<Uint8Array>;

const importMethods = ['glance-direct', 'web-download'];
const importSchema = z.object({
  method: z.object({ name: z.enum(importMethods), uri: z.string().optional() }),
});

/** Hashes data as it passes, and looks at its header as Glance's format inspector does. */
async function digest(data: Bytes) {
  const [md5, sha512] = [createHash('md5'), createHash('sha512')];
  const header = Buffer.alloc(32);
  let size = 0;
  for await (const chunk of data) {
    if (size < header.length) header.set(chunk.subarray(0, header.length - size), size);
    size += chunk.length;
    md5.update(chunk);
    sha512.update(chunk);
  }
  const qcow2 = header.toString('latin1', 0, 4) === 'QFI\xfb';
  const virtual_size = qcow2 ? Number(header.readBigUInt64BE(24)) : size;
  return {
    qcow2,
    result: {
      size,
      virtual_size,
      checksum: md5.digest('hex'),
      os_hash_algo: 'sha512',
      os_hash_value: sha512.digest('hex'),
    },
  };
}

async function inspect(image: Image, data: Bytes): Promise<Digest> {
  const { qcow2, result } = await digest(data);
  const { container_format, disk_format } = image;
  if (container_format === 'bare' && disk_format === (qcow2 ? 'raw' : 'qcow2')) {
    fail(
      415,
      `The image format is not acceptable: it was declared as ${disk_format} but is ${qcow2 ? 'qcow2' : 'raw'}.`,
    );
  }
  return result;
}

/** An import unpacks gzip, as Glance's decompression plugin does. */
async function inspectUnpacked(image: Image, data: Bytes) {
  const chunks = data[Symbol.asyncIterator]();
  const first = await chunks.next();
  async function* whole() {
    if (first.done) return;
    yield first.value;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  const packed =
    !first.done &&
    first.value[0] === 0x1f &&
    first.value[1] === 0x8b &&
    image.container_format !== 'compressed';
  return packed
    ? pipeline(whole(), createGunzip(), (unpacked) => inspect(image, unpacked))
    : inspect(image, whole());
}

const isLoopback = (uri: string) =>
  URL.canParse(uri) && /^https?:\/\/(127\.0\.0\.1|localhost)(:\d+)?$/.test(new URL(uri).origin);

async function download(uri: string, redirectsLeft = 10): Promise<Bytes> {
  const { ok: succeeded, status, headers, body } = await fetch(uri, { redirect: 'manual' });
  // Glance fails on a reply that does not state its length.
  if (succeeded && body && headers.has('content-length')) return body;
  await body?.cancel();
  const next = new URL(headers.get('location') ?? 'about:blank', uri).href;
  if (redirectsLeft === 0 || !isLoopback(next)) throw new Error(`${uri} answered ${status}`);
  return download(next, redirectsLeft - 1);
}

export function dataRoutes(store: Store): Routes {
  async function receive(call: Call, id: string, status: string, read: typeof inspect) {
    const image = ownImage(store, call.caller, id, 'upload_image');
    const data = call.data ?? fail(415, `Content-Type ${call.headers['content-type']} is not supported.`);
    if (image.status !== 'queued')
      fail(409, `Image status transition from ${image.status} to ${status} is not allowed`);
    if (status === 'saving' && !(image.disk_format && image.container_format)) {
      fail(400, 'Properties disk_format, container_format must be set prior to saving data.');
    }
    change(store, image, { status });
    const result = await read(image, data).catch((error: unknown) => {
      change(store, image, { status: 'queued' });
      throw error instanceof Fault ? error : new Fault(400, 'The image data could not be read.');
    });
    if (!store.images.holds(image))
      fail(
        410,
        `Image ${id} could not be found after upload. The image may have been deleted during the upload.`,
      );
    return { image, result };
  }

  function startImport(call: Call, id: string) {
    const { name, uri = '' } = parse(importSchema, call.body).method;
    if (name === 'web-download' && !isLoopback(uri))
      fail(400, `URI for web-download does not pass filtering: ${uri}`);
    const image = ownImage(store, call.caller, id, 'modify_image');
    const staged = store.staged.get(image);
    if (image.status === 'active') fail(409, 'Image with status active cannot be target for import');
    if (name === 'web-download' && image.status !== 'queued')
      fail(409, "Image needs to be in 'queued' state to use 'web-download' method");
    if (name === 'glance-direct' && !staged)
      fail(409, "Image needs to be staged before 'glance-direct' method can be used");
    if (!image.container_format || !image.disk_format)
      fail(409, "'container_format' and 'disk_format' need to be set before import");

    store.staged.delete(image);
    change(store, image, {
      status: 'importing',
      os_glance_importing_to_stores: 'file',
      os_glance_failed_import: '',
    });
    const finish = (outcome: Partial<Image>) =>
      store.time.after('import', () =>
        change(store, image, { ...outcome, os_glance_importing_to_stores: '' }),
      );
    (staged ? Promise.resolve(staged) : download(uri).then((data) => inspectUnpacked(image, data))).then(
      (result) => finish({ ...result, status: 'active', stores: 'file' }),
      () => finish({ status: 'queued', os_glance_failed_import: 'file' }),
    );
    return accepted();
  }

  return {
    'PUT /v2/images/*/file': async (call, id) => {
      const { image, result } = await receive(call, id, 'saving', inspect);
      change(store, image, { ...result, status: 'active', stores: 'file' });
      return noContent;
    },
    'PUT /v2/images/*/stage': async (call, id) => {
      const { image, result } = await receive(call, id, 'uploading', inspectUnpacked);
      store.staged.set(change(store, image, { size: result.size }), result);
      return noContent;
    },
    'POST /v2/images/*/import': startImport,
    'GET /v2/info/import': () =>
      ok({
        'import-methods': { description: 'Import methods available.', type: 'array', value: importMethods },
      }),
  };
}
