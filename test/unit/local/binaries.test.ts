import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findBinaries } from '../../../src/local/binaries.ts';
import { envtestArchive } from '../../../src/local/install.ts';
import { scratch, script } from './scratch.ts';

/** A machine with an empty cache, whose PATH holds only a few basic tools, and whose release server is ours. */
async function machine(packed = ['etcd', 'kube-apiserver', 'kubectl']) {
  const home = scratch();
  const bin = join(home, 'bin');
  mkdirSync(bin);
  for (const tool of ['tar', 'gzip', 'mkdir', 'cp']) {
    symlinkSync(
      execFileSync('sh', ['-c', `command -v ${tool}`], { encoding: 'utf8' }).trim(),
      join(bin, tool),
    );
  }
  for (const name of packed) script(join(home, 'controller-tools/envtest'), name, `echo envtest ${name}`);
  const body = execFileSync('tar', ['-czf', '-', '-C', home, 'controller-tools']);

  const release = { downloads: 0, reply: (response) => response.end(body) };
  const server = createServer((request, response) => {
    if (request.url === '/release') return void response.writeHead(302, { location: '/asset' }).end();
    release.downloads++;
    release.reply(response);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');

  const archive = {
    url: `http://127.0.0.1:${server.address().port}/release`,
    sha512: createHash('sha512').update(body).digest('hex'),
  };
  const progress = [];
  const find = (env = {}) =>
    findBinaries({
      env: { HOME: home, PATH: bin, ...env },
      archive,
      onProgress: (text) => progress.push(text),
    });
  return { home, bin, cache: join(home, '.cache/moorage'), release, progress, find };
}

const output = (program) => execFileSync(program, { encoding: 'utf8' }).trim();

/** Notes its arguments, and fills the prefix with copies of itself. */
const CONDA = `
  printf '%s\\n' "$@" >"$HOME/arguments"
  while [ "$1" != --prefix ]; do shift; done
  mkdir -p "$2/bin"
  for name in etcd kube-apiserver kube-controller-manager kubectl kubelet; do cp "$0" "$2/bin/$name"; done`;

describe('what is already there', () => {
  test('KUBEBUILDER_ASSETS comes before PATH, and PATH before the cache', async () => {
    const { home, bin, find } = await machine();
    await find();
    const assets = join(home, 'assets');
    for (const name of ['etcd', 'kube-apiserver']) for (const place of [assets, bin]) script(place, name);
    script(bin, 'kube-controller-manager');

    expect(await find({ KUBEBUILDER_ASSETS: assets })).toEqual({
      etcd: join(assets, 'etcd'),
      apiServer: join(assets, 'kube-apiserver'),
    });
    expect(await find()).toMatchObject({ controllerManager: join(bin, 'kube-controller-manager') });
  });

  test('a wrong KUBEBUILDER_ASSETS is named', async () => {
    const { home, find } = await machine();
    await expect(find({ KUBEBUILDER_ASSETS: home })).rejects.toThrow(`KUBEBUILDER_ASSETS is ${home}, which`);
  });

  test('a directory or a plain file with the name of a program is passed over', async () => {
    const { bin, find } = await machine();
    mkdirSync(join(bin, 'etcd'));
    writeFileSync(join(bin, 'kube-apiserver'), '');
    expect(output((await find()).etcd)).toBe('envtest etcd');
  });
});

describe('conda-forge', () => {
  test.each(['micromamba', 'mamba', 'conda'])(
    'is reached with %s, and only four programs stay',
    async (name) => {
      const { home, bin, release, find } = await machine();
      script(bin, name, CONDA);
      const { etcd } = await find();
      expect(readdirSync(dirname(etcd))).toEqual([
        'etcd',
        'kube-apiserver',
        'kube-controller-manager',
        'kubectl',
      ]);
      expect(readFileSync(join(home, 'arguments'), 'utf8').split('\n')).toEqual(
        expect.arrayContaining(['--override-channels', 'conda-forge', 'kubernetes-server=1.34']),
      );
      expect(release.downloads).toBe(0);
    },
  );

  test('gives way to the archive when it fails, and both causes are told when both fail', async () => {
    const { bin, release, find } = await machine();
    script(bin, 'micromamba', 'echo nothing provides etcd; exit 1');
    const { reply } = release;
    release.reply = (response) => response.writeHead(503).end();
    await expect(find()).rejects.toThrow(/KUBEBUILDER_ASSETS.*nothing provides etcd.*HTTP 503/s);
    release.reply = reply;
    expect(output((await find()).apiServer)).toBe('envtest kube-apiserver');
  });
});

describe('the envtest archive', () => {
  test('is fetched once, with progress, into XDG_CACHE_HOME', async () => {
    const { home, release, progress, find } = await machine();
    const env = { XDG_CACHE_HOME: join(home, 'elsewhere') };
    const binaries = await find(env);
    expect(dirname(dirname(binaries.etcd))).toBe(join(home, 'elsewhere/moorage'));
    expect(output(binaries.kubectl)).toBe('envtest kubectl');
    expect(binaries.controllerManager).toBeUndefined();
    expect(progress).toContain('Downloading Kubernetes 1.34 and etcd: 100%');
    expect(await find(env)).toEqual(binaries);
    expect(release.downloads).toBe(1);
  });

  test('is fetched once by several who want it together', async () => {
    const { cache, release, progress, find } = await machine();
    const found = await Promise.all([find(), find(), find()]);
    expect(new Set(found.map(({ etcd }) => etcd)).size).toBe(1);
    expect(release.downloads).toBe(1);
    expect(readdirSync(cache)).toHaveLength(1);
    expect(progress).toContain(`Waiting for process ${process.pid}, which is installing Kubernetes`);
  });

  test.each([
    [
      'other bytes',
      (response) => response.end('<html>Sign in</html>'),
      /has the SHA-512 \w+, but should have/,
    ],
    ['a 404', (response) => response.writeHead(404).end('gone'), /Could not download .*HTTP 404/],
    [
      'a broken connection',
      (response) => response.writeHead(200, { 'content-length': 99 }).write('x', () => response.destroy()),
      /Could not download/,
    ],
  ])('leaves nothing in the cache after %s', async (_, reply, message) => {
    const { cache, release, find } = await machine();
    release.reply = reply;
    await expect(find()).rejects.toThrow(message);
    expect(readdirSync(cache)).toEqual([]);
  });

  test('is refused if it lacks a program', async () => {
    const { cache, find } = await machine(['etcd']);
    await expect(find()).rejects.toThrow('It lacks etcd or kube-apiserver.');
    expect(readdirSync(cache)).toEqual([]);
  });

  test('replaces a damaged cache and the remains of a killed install', async () => {
    const { cache, find } = await machine();
    const { etcd } = await find();
    rmSync(etcd);
    script(`${dirname(etcd)}.partial/controller-tools/envtest`, 'kube-controller-manager');
    expect((await find()).controllerManager).toBeUndefined();
    expect(output(etcd)).toBe('envtest etcd');
    expect(readdirSync(cache)).toHaveLength(1);
  });

  test('is named as Go names platforms, and other platforms are refused', () => {
    expect(envtestArchive('linux', 'x64').url).toMatch(
      /\/envtest-v1.34.1\/envtest-v1.34.1-linux-amd64.tar.gz$/,
    );
    expect(envtestArchive('darwin', 'arm64').url).toMatch(/-darwin-arm64.tar.gz$/);
    expect(() => envtestArchive('freebsd', 'x64')).toThrow('no known archive for freebsd-amd64');
  });
});
