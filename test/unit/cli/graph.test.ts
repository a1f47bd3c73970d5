import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import { awaitsObject, sentenceOf } from '../../../src/causes/index.ts';
import { causesOf } from '../../../src/cli/graph/causes.ts';
import { explanationLines } from '../../../src/cli/graph/explanation.ts';
import { mermaidLines, treeJson } from '../../../src/cli/graph/formats.ts';
import { graphOf, labelOf } from '../../../src/cli/graph/graph.ts';
import { svgLines } from '../../../src/cli/graph/svg.ts';
import { treeLines } from '../../../src/cli/graph/text.ts';
import { hopelessnessJudge } from '../../../src/cli/local/verdict.ts';
import { harmlessJson, terminalOf, widthOf } from '../../../src/cli/shared/terminal.ts';
import { publish } from '../../../src/engine/published-causes.ts';

const DONE = { status: 'False', reason: 'Success' };
const waits = (message) => ({ status: 'True', reason: 'Progressing', message });
const retries = (message) => ({ status: 'True', reason: 'TransientError', message });

function resource(label, fields = {}, progress = DONE, metadata = {}) {
  const [kind, name] = label.split('/');
  return {
    apiVersion: 'openstack.k-orc.cloud/v1alpha1',
    kind,
    metadata: { name, namespace: 'n', generation: 1, ...metadata },
    spec: { cloudCredentialsRef: { secretName: 'cloud' }, resource: fields },
    status: { conditions: [{ type: 'Progressing', observedGeneration: 1, ...progress }] },
  };
}

function parent(label, ready, metadata = {}) {
  const { kind, metadata: named } = resource(label, {}, DONE, metadata);
  const status = ready && { conditions: [{ type: 'Ready', ...ready }] };
  return { apiVersion: 'infrastructure.cluster.x-k8s.io/v1beta2', kind, metadata: named, status };
}

const ownedBy = (kind, name) => ({ ownerReferences: [{ kind, name, controller: true }] });
const nodesOf = (objects) => [...graphOf(objects).values()];
const pipe = terminalOf({}, {});

function causesIn(objects) {
  const graph = graphOf(objects);
  return causesOf(graph, [...graph.values()]);
}

const gist = (objects) =>
  causesIn(objects).map(({ chain, outlook }) => `${outlook}: ${chain.map(labelOf).join(' ')}`);

describe('the tree', () => {
  test('shows each object in full once, under its owner, and nothing that a sibling implies', () => {
    const [inCluster, inServer] = [ownedBy('OpenStackCluster', 'c'), ownedBy('OpenStackServer', 's')];
    const objects = [
      parent('OpenStackCluster/c', { status: 'True' }),
      resource('Network/net', {}, DONE, inCluster),
      resource('Subnet/sub', { networkRef: 'net' }, DONE, inCluster),
      parent('OpenStackServer/s', { status: 'True' }),
      resource('Port/p', { networkRef: 'net', addresses: [{ subnetRef: 'sub' }] }, DONE, inServer),
      resource('Server/vm', { ports: [{ portRef: 'p' }] }, DONE, inServer),
    ];
    expect(treeLines(nodesOf(objects), pipe)).toEqual([
      '✓ OpenStackServer/s   Available',
      '└─ ✓ Server/vm        Available',
      '   └─ ✓ Port/p        Available',
      '      └─ ✓ Subnet/sub …',
      '✓ OpenStackCluster/c  Available',
      '└─ ✓ Subnet/sub       Available',
      '   └─ ✓ Network/net   Available',
    ]);
  });

  test('shows objects that only name each other', () => {
    const group = (name, other) => resource(`SecurityGroup/${name}`, { rules: [{ remoteGroupRef: other }] });
    expect(treeLines(nodesOf([group('a', 'b'), group('b', 'a')]), pipe)).toHaveLength(2);
  });

  const NASTY = `name:\x1b[2J\x9b\r\u202e"]<script>&'日本語 ${'long'.repeat(20)}`;
  const nasty = [
    resource(
      'Port/p',
      { networkRef: NASTY },
      waits(`Waiting for Network/${NASTY.replace('\r', '')} to be created`),
    ),
  ];

  test("keeps others' text as text in every format", () => {
    const nodes = nodesOf(nasty);
    const [svg, mermaid, json] = [
      svgLines(nodes).join(''),
      mermaidLines(nodes).join(''),
      harmlessJson(treeJson(nodes)),
    ];
    for (const text of [
      svg,
      mermaid,
      json,
      ...treeLines(nodes, pipe),
      ...explanationLines(causesIn(nasty), pipe),
    ]) {
      for (const active of ['\x1b', '\x9b', '\r', '\u202e']) expect(text).not.toContain(active);
    }
    expect(svg).toContain('&#60;script&#62;&#38;');
    expect(mermaid).toContain('#34;#93;#60;script#62;');
    expect(JSON.parse(json).nodes.map(({ name }) => name)).toContain(NASTY);
  });

  test.each([30, 60, 100])('fits %i columns, and is coloured unless NO_COLOR is set', (columns) => {
    const draw = (env) => {
      const terminal = terminalOf({ isTTY: true, columns }, env);
      return [...treeLines(nodesOf(nasty), terminal), ...explanationLines(causesIn(nasty), terminal)];
    };
    const [coloured, plain] = [draw({}), draw({ NO_COLOR: '1' })];
    expect(Math.max(...coloured.map(widthOf))).toBeLessThanOrEqual(columns);
    expect(coloured).not.toEqual(plain);
    expect(coloured.map((line) => stripVTControlCharacters(line))).toEqual(plain);
  });
});

describe('causes', () => {
  const deleting = { deletionTimestamp: '2030-01-01T00:00:00Z' };

  test('a deletion is traced through users that are going too, and ends at one that is not', () => {
    const used = (by) => waits(`Waiting for ${by} to stop using it`);
    const objects = [
      resource('Network/net', {}, used('Subnet/sub'), deleting),
      resource('Subnet/sub', {}, used('Port/p'), deleting),
      resource('Port/p'),
    ];
    expect(gist(objects)).toEqual(['stuck: Network/net Subnet/sub Port/p']);
  });

  test('a circle is named', () => {
    const server = (name, other) =>
      resource(`Server/${name}`, {}, waits(`Waiting for Server/${other} to be ready`));
    expect(causesIn([server('a', 'b'), server('b', 'a')])).toMatchObject([
      { outlook: 'stuck', summary: 'Server/b and Server/a wait for each other' },
    ]);
  });

  test('a status from before the last change is not believed', () => {
    expect(gist([resource('Network/net', {}, DONE, { generation: 2 })])).toEqual(['working: Network/net']);
  });

  test('a part in trouble is found under a parent that is ready, and a parent without an owner is stuck', () => {
    const objects = [
      parent('OpenStackCluster/c', { status: 'True' }),
      resource('Router/r', {}, retries('Neutron answered 500'), ownedBy('OpenStackCluster', 'c')),
      parent('OpenStackCluster/alone'),
    ];
    expect(gist(objects)).toEqual(['stuck: OpenStackCluster/alone', 'retrying: OpenStackCluster/c Router/r']);
  });
});

describe('giving up', () => {
  const building = resource('Server/s', {}, waits('Waiting for OpenStack resource to be ready'));
  const lost = resource('Port/p', { networkRef: 'x' }, waits('Waiting for Network/x to be created'));
  const erring = (n) => resource('Router/r', {}, retries(`Neutron answered 503 (request req-${n})`));
  const failed = resource('Volume/v', {}, { status: 'False', reason: 'InvalidConfiguration', message: 'no' });

  /** The second at which the judge gives up on the objects of each second. */
  function secondsUntilHopeless(objectsAt) {
    const judge = hopelessnessJudge(200_000);
    for (let second = 0; ; second++)
      if (judge(causesIn(objectsAt(second)), second * 1000).length > 0) return second;
  }

  test.each([
    ['a failure, whatever else goes on', () => [failed, building], 5],
    ['an error that lasts', (second) => [erring(second)], 60],
    ['errors that pass', (second) => [second % 50 ? erring(second) : building], 200],
    ['a dead end, once the rest is done', (second) => (second < 30 ? [lost, building] : [lost]), 35],
    ['work that never ends', () => [building], 200],
  ])('on %s', (_, objectsAt, seconds) => expect(secondsUntilHopeless(objectsAt)).toBe(seconds));
});

test("a build that used up Nova's retries is not taken for a full quota", () => {
  const nextAfter = (message) => {
    const failure = { status: 'False', reason: 'UnrecoverableError', message };
    return causesIn([resource('Server/vm', {}, failure)])[0].next;
  };
  expect(nextAfter('Server is in ERROR state: Exceeded maximum number of retries.')).toBe(
    'Repair the resource in the cloud, or delete Server/vm, which destroys it with any data, and create it again.',
  );
  expect(nextAfter('Maximum number of ports exceeded')).toMatch(/quota raised/);
});

describe('published causes', () => {
  const publishing = (label, progress, ...causes) => {
    const object = resource(label, {}, { ...progress, message: causes.map(sentenceOf).join('\n') });
    return { ...object, status: { ...object.status, causes: publish(causes, undefined) } };
  };

  test("decide the advice, whatever words a user's names put in the message", () => {
    const refusal = { code: 'CloudConflict', said: 'Neutron answered 409: network "quota" is busy' };
    expect(causesIn([publishing('Port/p', retries(), refusal)])).toMatchObject([
      { code: 'CloudConflict', outlook: 'retrying', next: expect.stringMatching(/^It is retried/) },
    ]);
  });

  test('lead to the object that they point at, and keep the field', () => {
    const field = 'spec.resource.networkRef';
    const port = publishing('Port/p', waits(), { ...awaitsObject('Network', 'nett', 'created'), field });
    expect(causesIn([port, resource('Network/net')])).toMatchObject([
      { field, outlook: 'stuck', next: expect.stringContaining('Did you mean Network/net?') },
    ]);
  });

  test('of a later release keep their sentence', () => {
    const port = resource('Port/p', {}, waits('Waiting for the tide'));
    port.status.causes = [{ code: 'Tide', outlook: 'working', message: 'Waiting for the tide' }];
    expect(causesIn([port])).toMatchObject([{ outlook: 'working', summary: 'Waiting for the tide' }]);
  });

  test('are not written again for a retry that differs only in its request ID', () => {
    const tried = () => {
      const requestID = `req-${crypto.randomUUID()}`;
      return [{ code: 'CloudUnreachable', said: `Nova answered 500 (request ${requestID})`, requestID }];
    };
    const first = publish(tried(), undefined);
    expect(publish(tried(), first)).toBe(first);
    expect(publish([{ code: 'NotReady' }], first)).toMatchObject([{ code: 'NotReady' }]);
  });
});
