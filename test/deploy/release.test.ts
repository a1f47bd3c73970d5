// `npm run release`, on a made-up base of three platforms. `npm run test:pod` runs its image on a base that works.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { blobPath, readImages, withLayer, writeImages } from '../../scripts/release/oci.ts';
import { tar } from '../../scripts/release/programs.ts';
import { VERSION } from '../../src/operator/version.ts';

const REPOSITORY = 'registry.example.com:5000/team/moorage';
const work = mkdtempSync(join(tmpdir(), 'moorage-test-'));
const [base, out] = [join(work, 'base'), join(work, 'out')];
const run = (program, ...args) =>
  execFileSync(program, args, { cwd: out, encoding: 'utf8', maxBuffer: Infinity });
const release = (...args) =>
  spawnSync('npm', ['run', '--ignore-scripts', 'release', '--', '--base', base, ...args], { encoding: 'utf8' });

function unpack(archive, name) {
  mkdirSync(join(work, name));
  run('tar', '--extract', '--file', archive, '--directory', join(work, name));
  return join(work, name);
}

beforeAll(() => {
  const images = ['s390x', 'arm64', 'amd64'].map((architecture) => {
    writeFileSync(join(work, architecture), '');
    const config = { os: 'linux', architecture, config: { Env: ['KEPT=1'] }, rootfs: { diff_ids: [] } };
    return withLayer(base, { config, layers: [] }, tar(work, architecture), {});
  });
  writeImages(base, 'localhost/base:latest', images);
  expect(release('--image', REPOSITORY, '--out', out)).toMatchObject({ status: 0 });
});
afterAll(() => rmSync(work, { recursive: true }));

test('every file has its checksum', () => {
  const checked = run('sha256sum', '--check', 'SHA256SUMS').trim().split('\n');
  const others = readdirSync(out).filter((name) => name !== 'SHA256SUMS');
  expect(checked.sort()).toEqual(others.map((name) => `${name}: OK`).sort());
  expect(others).toEqual(expect.arrayContaining(['metadata.yaml', 'cluster-template.yaml']));
});

test('each way to install names the image', () => {
  const chart = run('helm', 'template', `moorage-chart-${VERSION}.tgz`, '--kube-version=1.34.0');
  for (const text of [chart, run('cat', 'install.yaml'), run('cat', 'infrastructure-components.yaml')]) {
    expect(text.match(/[\w.:/]+\/moorage:[\w.-]+/g)).toEqual([`${REPOSITORY}:${VERSION}`]);
  }
});

test("each platform's image is its own base, with a bundle that runs", () => {
  const layout = unpack(`moorage-image-${VERSION}.tar`, 'image');
  const images = readImages(layout);
  expect(images.map(({ config }) => config.architecture)).toEqual(['amd64', 'arm64']);
  for (const { config, layers } of images) {
    expect(config.config).toMatchObject({ Env: ['KEPT=1'], User: '65532:65532', Cmd: ['run'] });
    expect(run('tar', '--list', '--file', blobPath(layout, layers[0]))).toBe(`${config.architecture}\n`);
    const root = unpack(blobPath(layout, layers[1]), `root-${config.architecture}`);
    expect(run(process.execPath, join(root, config.config.Entrypoint[1]), '--version')).toContain(VERSION);
  }
});

test('the npm package runs, and the bill of materials lists what is bundled in it', () => {
  const root = unpack(`moorage-${VERSION}.tgz`, 'npm');
  expect(run(process.execPath, join(root, 'package/dist/moorage.js'), '--version')).toContain(VERSION);
  const { components } = JSON.parse(readFileSync(join(out, `moorage-${VERSION}.cdx.json`), 'utf8'));
  const names = components.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['undici', 'zod', 'sonic-boom', '@peculiar/x509']));
  expect(names).not.toContain('vitest');
});

test.each([
  [['--out', out], 'is not empty'],
  [['--image', `${REPOSITORY}:latest`], 'with no tag'],
  [['--base', work], 'has no index.json'],
])('it refuses %j', (args, message) => {
  expect(release(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});
