// Images in the OCI layout: a folder of blobs named by their digests, and an index.
import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

export interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
  platform?: { os: string; architecture: string; variant?: string };
  annotations?: Record<string, string>;
}

export interface Image {
  config: NonNullable<Descriptor['platform']> & {
    config?: object;
    rootfs: { type: 'layers'; diff_ids: string[] };
    history?: object[];
  };
  layers: Descriptor[];
}

const INDEX = 'application/vnd.oci.image.index.v1+json';
const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';
const CONFIG = 'application/vnd.oci.image.config.v1+json';
const LAYER = 'application/vnd.oci.image.layer.v1.tar+gzip';

export const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');
export const blobPath = (layout: string, { digest }: Descriptor) =>
  join(layout, 'blobs', ...digest.split(':'));
const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

function writeBlob(layout: string, mediaType: string, content: object): Descriptor {
  const bytes = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
  const descriptor = { mediaType, digest: `sha256:${sha256(bytes)}`, size: bytes.length };
  mkdirSync(join(layout, 'blobs/sha256'), { recursive: true });
  writeFileSync(blobPath(layout, descriptor), bytes);
  return descriptor;
}

/** Every image in a layout, however deep its indexes nest. */
export function readImages(layout: string, path = join(layout, 'index.json')): Image[] {
  const { manifests, config, layers } = readJson(path);
  if (manifests) return manifests.flatMap((each: Descriptor) => readImages(layout, blobPath(layout, each)));
  return [{ config: readJson(blobPath(layout, config)), layers }];
}

export function copyLayers({ layers }: Image, from: string, to: string): void {
  mkdirSync(join(to, 'blobs/sha256'), { recursive: true });
  for (const layer of layers) copyFileSync(blobPath(from, layer), blobPath(to, layer));
}

/** The image with one more layer, and with `settings` such as `Entrypoint` in place of its own. */
export function withLayer(layout: string, { config, layers }: Image, tar: Buffer, settings: object): Image {
  return {
    config: {
      ...config,
      config: { ...config.config, ...settings },
      rootfs: { type: 'layers', diff_ids: [...config.rootfs.diff_ids, `sha256:${sha256(tar)}`] },
      history: config.history && [...config.history, { created_by: 'npm run release' }],
    },
    layers: [...layers, writeBlob(layout, LAYER, gzipSync(tar, { level: 1 }))],
  };
}

/** Makes the layout hold one image of several platforms. `name` ends in a tag. */
export function writeImages(layout: string, name: string, images: Image[]): void {
  const manifests = images.map(({ config, layers }) => {
    const manifest = {
      schemaVersion: 2,
      mediaType: MANIFEST,
      config: writeBlob(layout, CONFIG, config),
      layers,
    };
    const { os, architecture, variant } = config;
    return { ...writeBlob(layout, MANIFEST, manifest), platform: { os, architecture, variant } };
  });
  const indexOf = (entries: Descriptor[]) => ({ schemaVersion: 2, mediaType: INDEX, manifests: entries });
  const annotations = {
    'org.opencontainers.image.ref.name': name.slice(name.lastIndexOf(':') + 1),
    'io.containerd.image.name': name,
  };
  const whole = { ...writeBlob(layout, INDEX, indexOf(manifests)), annotations };
  writeFileSync(join(layout, 'index.json'), JSON.stringify(indexOf([whole])));
  writeFileSync(join(layout, 'oci-layout'), JSON.stringify({ imageLayoutVersion: '1.0.0' }));
}
