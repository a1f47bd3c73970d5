// `npm run release`: writes every file of a release into one folder. It publishes nothing.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { program } from 'commander';
import { messageOf } from '../../src/common/log.ts';
import { VERSION } from '../../src/operator/version.ts';
import { buildImage, fetchBase } from './image.ts';
import { sha256 } from './oci.ts';
import { run, tar } from './programs.ts';
import { sbomOf } from './sbom.ts';

interface Options {
  image: string;
  base?: string;
  out: string;
}

/** What the files in deploy/ name. */
const PLACEHOLDER = 'localhost/moorage';
const REPOSITORY = /^[a-z0-9.-]+(:\d+)?(\/[a-z0-9]+([._-]+[a-z0-9]+)*)+$/;

function check({ image, base, out }: Options): void {
  if (!REPOSITORY.test(image))
    throw new Error(
      `--image takes a lower-case name with no tag, such as registry.example.com/moorage: ${image}`,
    );
  if (base !== undefined && !existsSync(join(base, 'index.json')))
    throw new Error(`--base takes a folder in the OCI layout, and ${base} has no index.json`);
  if (existsSync(out) && readdirSync(out).length > 0)
    throw new Error(`${out} is not empty: delete it, or give another --out`);
}

/** Each file's content, by its name. */
function filesOf(options: Options, work: string): Map<string, Buffer> {
  const image = `${options.image}:${VERSION}`;
  const files = new Map<string, Buffer>();
  const naming = (path: string) =>
    Buffer.from(readFileSync(path, 'utf8').replaceAll(`${PLACEHOLDER}:${VERSION}`, image));

  const forClusterctl = readdirSync('deploy/clusterctl').map((name) => join('deploy/clusterctl', name));
  for (const path of ['deploy/install.yaml', ...forClusterctl]) files.set(basename(path), naming(path));

  cpSync('deploy/chart', join(work, 'moorage'), { recursive: true });
  writeFileSync(join(work, 'moorage/values.yaml'), naming('deploy/chart/values.yaml'));
  files.set(`moorage-chart-${VERSION}.tgz`, gzipSync(tar(work, 'moorage')));

  const metafile = join(work, 'bundle.json');
  run(process.execPath, 'scripts/build.js', 'dist', metafile);
  const sbom = sbomOf(JSON.parse(readFileSync(metafile, 'utf8')));
  files.set(`moorage-${VERSION}.cdx.json`, Buffer.from(`${JSON.stringify(sbom, null, 2)}\n`));

  run('npm', 'pack', '--ignore-scripts', '--loglevel=warn', '--pack-destination', work);
  files.set(`moorage-${VERSION}.tgz`, readFileSync(join(work, `moorage-${VERSION}.tgz`)));

  const base = options.base ?? fetchBase(work);
  if (base) {
    const { archive, lacking } = buildImage(image, base, work);
    files.set(`moorage-image-${VERSION}.tar`, archive);
    for (const architecture of lacking) console.warn(`No image for ${architecture}: the base has none.`);
  } else {
    console.warn('No image: it needs --base, or skopeo on PATH to fetch one.');
  }

  const sums = [...files].map(([name, bytes]) => `${sha256(bytes)}  ${name}\n`);
  return files.set('SHA256SUMS', Buffer.from(sums.join('')));
}

const options = program
  .name('npm run release --')
  .option('--image <repository>', 'where the image will be published; the manifests name it', PLACEHOLDER)
  .option('--base <folder>', "the base image, in the OCI layout; by default skopeo fetches the Dockerfile's")
  .option('--out <folder>', 'an empty or new folder', 'release')
  .parse()
  .opts<Options>();

const work = mkdtempSync(join(tmpdir(), 'moorage-release-'));
try {
  check(options);
  const files = filesOf(options, work);
  mkdirSync(options.out, { recursive: true });
  for (const [name, bytes] of files) {
    writeFileSync(join(options.out, name), bytes);
    console.log(join(options.out, name));
  }
} catch (error) {
  console.error(`No release: ${messageOf(error)}`);
  process.exitCode = 1;
} finally {
  rmSync(work, { recursive: true });
}
