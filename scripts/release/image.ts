// The Dockerfile's image, without Docker. The bundle is the same on every processor, so only the base differs.
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyLayers, readImages, withLayer, writeImages } from './oci.ts';
import { run, tar } from './programs.ts';

const ARCHITECTURES = ['amd64', 'arm64'];

/** The argument of the Dockerfile's last instruction of this name. */
function instruction(name: string): string {
  const line = readFileSync('Dockerfile', 'utf8')
    .split(/\r?\n/)
    .findLast((each) => each.startsWith(`${name} `));
  if (!line) throw new Error(`the Dockerfile has no ${name}`);
  return line.slice(name.length + 1);
}

/** Copies the Dockerfile's base into a layout. Undefined means that there is no skopeo to do so. */
export function fetchBase(work: string): string | undefined {
  if (spawnSync('skopeo', ['--version']).error) return undefined;
  const layout = join(work, 'base');
  run('skopeo', 'copy', '--all', `docker://${instruction('FROM')}`, `oci:${layout}`);
  return layout;
}

/** Returns the OCI archive, and the architectures that the base lacks. */
export function buildImage(name: string, base: string, work: string): { archive: Buffer; lacking: string[] } {
  const available = readImages(base).filter(({ config }) => config.os === 'linux');
  const baseFor = (architecture: string) =>
    available.find(({ config }) => config.architecture === architecture);
  const bases = ARCHITECTURES.flatMap((architecture) => baseFor(architecture) ?? []);
  if (bases.length === 0) throw new Error(`${base} has no Linux image for ${ARCHITECTURES.join(' or ')}`);

  for (const path of ['LICENSE', 'package.json', 'dist'])
    cpSync(path, join(work, 'app', path), { recursive: true });
  const layer = tar(work, 'app');
  const settings = {
    User: instruction('USER'),
    Entrypoint: JSON.parse(instruction('ENTRYPOINT')),
    Cmd: JSON.parse(instruction('CMD')),
  };
  const layout = join(work, 'image');
  for (const image of bases) copyLayers(image, base, layout);
  const images = bases.map((image) => withLayer(layout, image, layer, settings));
  writeImages(layout, name, images);
  return {
    archive: tar(layout, 'oci-layout', 'index.json', 'blobs'),
    lacking: ARCHITECTURES.filter((architecture) => !baseFor(architecture)),
  };
}
