import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { parseTarget } from '../../../src/cli/shared/kinds.ts';
import { parseManifests, readManifests } from '../../../src/cli/shared/manifests.ts';

const secret = (name) => `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${name}\n`;
const namesOf = (manifests) => manifests.map(({ object }) => object.metadata.name);

test('reads folders in order, standard input, and files as editors save them', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'moorage-manifests-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'deep'));
  mkdirSync(join(folder, 'empty'));
  const files = {
    'b.YML': `\uFEFF---\n# nothing\n---\n${secret('b')}---\n`.replaceAll('\n', '\r\n'),
    'a.json': '{\n\t"apiVersion": "v1",\n\t"kind": "Secret",\n\t"metadata": {"name": "a"}\n}',
    '._a.yaml': '\0',
    'README.md': 'words',
    'deep/c.yaml': secret('c'),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

  expect(namesOf(await readManifests({ filename: [folder, '-'] }, Readable.from([secret('d')])))).toEqual([
    'a',
    'b',
    'd',
  ]);
  expect(namesOf(await readManifests({ filename: [folder], recursive: true }))).toEqual(['a', 'b', 'c']);
  await expect(readManifests({ filename: [join(folder, 'x')] })).rejects.toThrow(
    /x: no such file or directory$/,
  );
  await expect(readManifests({ filename: [join(folder, 'empty')] })).rejects.toThrow(/no object in it/);
});

test('stops reading an endless input at the limit', async () => {
  const endless = new Readable({ read: () => void endless.push('#'.repeat(1 << 16)) });
  await expect(readManifests({ filename: ['-'] }, endless)).rejects.toThrow(
    '<stdin>:1: larger than the limit',
  );
});

test('opens lists, drops what the server added, and knows the line of each field', () => {
  const text = `apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: SecretList
    items:
      - metadata: { name: a, uid: u, resourceVersion: '1', namespace: '' }
        data:
          key: value`;
  const [{ object, where }] = parseManifests(text, 'f');
  expect(object).toEqual({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'a' },
    data: { key: 'value' },
  });
  expect([where(), where(['data', 'key']), where(['data', 'absent'])]).toEqual(['f:7', 'f:9', 'f:8']);
});

test.each([
  ['words', 'f:6: expected an object'],
  ['apiVersion: v1', 'f:6: kind is missing'],
  ['kind: Secret\napiVersion: ../v1', 'f:7: apiVersion must be given'],
  [secret(''), 'f:8: metadata.name is missing'],
  [secret('no'), 'f:9: metadata.name must be text: quote it'],
  [secret('..'), 'f:9: ".." is not a valid name'],
  ['kind: Kustomization', 'f:6: build it first'],
])('refuses %j with its line', (text, message) => {
  expect(() => parseManifests(`${secret('good')}---\n${text}`, 'f')).toThrow(message);
});

test('names kinds as kubectl does', () => {
  const cluster = {
    kind: 'OpenStackCluster',
    plural: 'openstackclusters',
    group: 'infra.io',
    shortNames: ['osc'],
  };
  const pools = ['a.io', 'b.io'].map((group) => ({ kind: 'Pool', plural: 'pools', group }));
  const parse = (text) => parseTarget([cluster, ...pools], text.split(' '));
  for (const text of ['osc/X', 'OPENSTACKCLUSTER X', 'openstackclusters.infra/X', 'osc.v1beta2.infra.io/X']) {
    expect(parse(text)).toEqual({ kind: cluster, name: 'X' });
  }
  expect(parse('pool.b.io')).toEqual({ kind: pools[1], name: undefined });
  expect(() => parse('pool/x')).toThrow('pools.a.io or pools.b.io');
  expect(() => parse('opnestackcluster/x')).toThrow('Did you mean OpenStackCluster?');
  expect(() => parse('osc/a/b')).toThrow('Expected KIND/NAME');
});

test('reads UTF-16 as PowerShell saves it', async () => {
  const little = Buffer.from(`\uFEFF${secret('é')}`.replaceAll('\n', '\r\n'), 'utf16le');
  for (const bytes of [little, Buffer.from(little).swap16()])
    expect(namesOf(await readManifests({ filename: ['-'] }, Readable.from([bytes])))).toEqual(['é']);
});

test.each(['\n', '\r\n', '', ' \n\n'])('reads JSON objects that are parted by %j', (gap) => {
  const json = (name) =>
    JSON.stringify({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData: { a: '}"{\\' } });
  const manifests = parseManifests(json('a') + gap + json('b') + gap, 'f');
  expect(namesOf(manifests)).toEqual(['a', 'b']);
  expect(manifests[1].where()).toBe(`f:${gap.split('\n').length}`);
});

test.each([
  ['base/kustomization.yaml', 'resources: [a.yaml]', 'base/kustomization.yaml:1: this is a kustomization'],
  ['clouds.yaml', 'clouds: { a: { auth: { password: hunter2 } } }', 'clouds.yaml:1: this is a clouds.yaml'],
  [
    'big.yaml',
    `${secret('big')}data: { a: ${'x'.repeat(3 << 20)} }`,
    "big.yaml:1: Secret/big is larger than Kubernetes' limit",
  ],
  [
    'long.yaml',
    `${secret('a')}---\n${secret('long')}x: [${'a,'.repeat(260_000)}]`,
    'long.yaml:10: Secret/long: the document is longer',
  ],
  [
    'many.yaml',
    `${secret('many')}x: [${'a,'.repeat(240_000)}]\n---\n`.repeat(15),
    'many.yaml:23: Secret/many: the file is longer',
  ],
])('%s is named for what it is', (name, text, problem) => {
  expect(() => parseManifests(text, name)).toThrow(problem);
});
