// The images that guests are given, since they have no registry.
import { cpSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { withLayer, writeImages } from '../../scripts/release/oci.ts';
import { tar } from '../../scripts/release/programs.ts';
import { VERSION } from '../../src/operator/version.ts';
import { guest, note, pathTo, run } from './programs.ts';

/** Stands in for the distroless base: the guests' glibc, and Node 24 where the entry point expects it. */
async function writeBase() {
  const conda = join(process.env.GUEST_DIR, 'conda');
  const node = join(conda, 'bin/node');
  const libraries = (await run('ldd', [node])).split(/\s/).filter((word) => word.startsWith(conda));
  cpSync(node, pathTo('node/nodejs/bin/node'));
  for (const path of libraries) cpSync(realpathSync(path), pathTo('node/nodejs/lib', basename(path)));

  const layout = pathTo('base');
  const empty = { config: { os: 'linux', architecture: 'amd64', rootfs: { diff_ids: [] } }, layers: [] };
  const layers = [readFileSync(join(process.env.GUEST_DIR, 'base.tar')), tar(pathTo('node'), 'nodejs')];
  const image = layers.reduce((below, layer) => withLayer(layout, below, layer, {}), empty);
  writeImages(layout, 'localhost/base:latest', [image]);
  rmSync(pathTo('node'), { recursive: true });
  return layout;
}

/** Makes a release of the checkout in this folder, and gives guests its image. */
export async function loadRelease(folder) {
  rmSync(folder, { recursive: true, force: true });
  await run('npm', ['run', 'release', '--', '--base', await writeBase(), '--out', folder]);
  await guest('load', join(folder, `moorage-image-${VERSION}.tar`));
  note('the release is built');
}

/** Gives guests an image that holds one of the peers' programs at `path`. */
export async function loadProgram(image, program, path) {
  cpSync(join(process.env.PEER_BINARIES, program), pathTo(program, path));
  await guest('image', image, pathTo(program));
  rmSync(pathTo(program), { recursive: true });
}
