import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PARENT_FINALIZER } from '../../../src/clusterapi/family/labels.ts';
import { LEDGER, ledgerOf, withLedger } from '../../../src/clusterapi/pool/ledger.ts';
import { allocation, ipAddressFor } from '../../../src/clusterapi/pool/objects.ts';
import { planPool } from '../../../src/clusterapi/pool/plan.ts';
import { adoptions } from '../../../src/clusterapi/take-over/pool.ts';
import { capacityOf } from '../../../src/clusterapi/template/capacity.ts';
import { withMetadata } from '../../../src/kube/objects.ts';
import { OWNERSHIP } from '../../../src/resources/ownership.ts';

const poolRef = { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'OpenStackFloatingIPPool', name: 'p' };
const identityRef = { type: 'Secret', name: 's', cloudName: 'c' };
const deleting = (object) => withMetadata(object, { deletionTimestamp: '2026-01-01T00:00:00Z' });

const poolWith = (spec = {}) => ({
  kind: poolRef.kind,
  metadata: { name: 'p', namespace: 'n' },
  spec: { identityRef, reclaimPolicy: 'Delete', ...spec },
});

const claim = (name, uid = `uid-${name}`) => ({
  kind: 'IPAddressClaim',
  metadata: { name, uid },
  spec: { poolRef },
});
const loan = (name, issued = true) => ({ claim: name, uid: `uid-${name}`, issued });

/** Without an address it has allocated nothing. A `silent` one has, and has lost its status. */
function child(name, address?, silent = false) {
  const record = {
    format: 1,
    object: `FloatingIP/n/${name}`,
    revision: 1,
    mark: 'm',
    id: address && `id-${address}`,
  };
  return {
    kind: 'FloatingIP',
    metadata: {
      name,
      namespace: 'n',
      finalizers: [PARENT_FINALIZER],
      annotations: { [OWNERSHIP]: JSON.stringify(record) },
    },
    spec: allocation(poolWith(), name, { floatingNetworkRef: 'id:net' }).spec,
    status: silent ? undefined : { resource: { floatingIP: address } },
  };
}

const seen = (addresses, more = {}) =>
  new Map(
    addresses.map((address) => [
      address,
      { id: `id-${address}`, floating_ip_address: address, port_id: null, ...more },
    ]),
  );

function situation({ loans = {}, listed = [], ...rest }) {
  const nothing = { children: [], claims: [], issued: [], onHold: new Set(), lentElsewhere: new Set() };
  return {
    ...nothing,
    pool: poolWith(),
    inCloud: seen([]),
    networkId: 'net',
    ledger: { loans, children: listed },
    ...rest,
  };
}

/** What a plan does, in short. */
function effects(given) {
  const { issue, create, discard, abandoned, returned } = planPool(situation(given));
  return [
    ...issue.map(({ metadata, spec }) => `issue ${spec.address} to ${metadata.name}`),
    ...create.map(() => 'create'),
    ...[...discard].map(([{ metadata }, how]) => `${how} ${metadata.name}`),
    ...abandoned.map(({ metadata }) => `abandon ${metadata.name}`),
    ...returned.map(({ metadata }) => `return ${metadata.name}`),
  ];
}

describe('a pool', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => claim(name));
  const issued = ipAddressFor(a, 'X', poolWith());
  const collected = withMetadata(issued, { ownerReferences: issued.metadata.ownerReferences.slice(1) });
  const owned = {
    loans: { X: loan('a') },
    listed: ['x'],
    children: [child('x', 'X')],
    inCloud: seen(['X']),
  };
  const released = { ...owned, issued: [deleting(issued)] };
  const borrowing = poolWith({ preAllocatedFloatingIPs: ['Z', 'Z'] });

  test.each([
    [
      'lends what it borrowed, then its own, then allocates',
      { pool: borrowing, claims: [c, b, a], children: [child('x', 'X')], inCloud: seen(['X', 'Z']) },
      ['issue Z to a', 'issue X to b', 'create'],
    ],
    ['counts what is coming', { claims: [a, b], children: [child('x')] }, ['create']],
    ['stops at maxIPs', { pool: poolWith({ maxIPs: 2 }), claims: [a, b, c] }, ['create', 'create']],
    ['allocates nothing at a maxIPs of 0', { pool: poolWith({ maxIPs: 0 }), claims: [a] }, []],
    [
      'lends no address that is on a port',
      { pool: borrowing, claims: [a], inCloud: seen(['Z'], { port_id: 'port' }) },
      ['create'],
    ],
    [
      'lends no address that has passed to somebody else',
      { claims: [a], children: [child('x', 'X')], inCloud: seen(['X'], { id: 'other' }) },
      ['create'],
    ],
    [
      'lends without a network, and allocates nothing',
      { pool: borrowing, claims: [a, b], inCloud: seen(['Z']), networkId: undefined },
      ['issue Z to a'],
    ],
    [
      'drops an allocation that nobody waits for',
      { pool: poolWith({ reclaimPolicy: 'Retain' }), children: [child('x')] },
      ['delete x'],
    ],
    [
      "keeps a paused claim's allocation, and makes it none",
      { claims: [a, b], onHold: new Set([a, b]), children: [child('x')] },
      [],
    ],
    [
      'keeps a promise after a crash',
      { ...owned, loans: { X: loan('b', false) }, claims: [a, b] },
      ['issue X to b', 'create'],
    ],
    [
      'forgets a promise to a claim that has gone',
      { ...owned, loans: { X: loan('b', false) }, claims: [a] },
      ['issue X to a'],
    ],
    ['deletes the IPAddress of a claim that has gone', { ...owned, issued: [issued] }, ['abandon a']],
    [
      'does not pass it to a new claim of the same name',
      { ...owned, issued: [issued], claims: [claim('a', 'new')] },
      ['abandon a'],
    ],
    [
      'nor once the garbage collector has been at it',
      { ...owned, issued: [collected], claims: [claim('a', 'new')] },
      ['abandon a'],
    ],
    [
      'keeps it for a claim that is deleted in the foreground',
      { ...owned, issued: [collected], claims: [deleting(a)] },
      [],
    ],
    ['keeps a deleted IPAddress while its claim is there', { ...released, claims: [deleting(a)] }, []],
    ['keeps it while it is on a port', { ...released, inCloud: seen(['X'], { port_id: 'port' }) }, []],
    ['deletes the address before it lets the IPAddress go', released, ['delete x']],
    ['lets the IPAddress go after that', { ...released, listed: [], children: [] }, ['return a']],
    ['retains it instead', { ...released, pool: poolWith({ reclaimPolicy: 'Retain' }) }, ['return a']],
    [
      'leaves an address that another claim has since been given',
      { ...released, loans: { X: loan('b') } },
      ['return a'],
    ],
    [
      'only detaches one that has come to be borrowed',
      { ...released, pool: poolWith({ preAllocatedFloatingIPs: ['X'] }) },
      ['detach x'],
    ],
    [
      'lends nothing while it is deleted',
      {
        pool: deleting(poolWith({ reclaimPolicy: 'Retain' })),
        claims: [a],
        children: [child('x', 'X')],
        inCloud: seen(['X']),
      },
      ['detach x'],
    ],
    ['in a move, allocates nothing before its children arrive', { listed: ['x'], claims: [b] }, []],
    ['in a move, keeps a loan whose claim and IPAddress are away', { ...owned, claims: [b] }, ['create']],
    [
      'in a move, keeps an IPAddress that it sees before its claim',
      { ...owned, issued: [ipAddressFor(claim('a', 'new'), 'X', poolWith())] },
      [],
    ],
    ['in a move, does not issue again what has been taken away', { ...owned, claims: [a] }, []],
    [
      'in a move, takes nothing back before its children report',
      { ...released, children: [child('x', 'X', true)] },
      [],
    ],
  ])('%s', (_, given, expected) => expect(effects(given)).toEqual(expected));

  test('never lends an address twice, whichever of its writes are lost or not yet seen', () => {
    const addresses = ['X', 'Y', 'Z'];
    const pool = poolWith({ preAllocatedFloatingIPs: addresses });
    const step = fc.record({
      toggle: fc.constantFrom('a', 'b', 'c', 'd'),
      crash: fc.boolean(),
      stale: fc.boolean(),
    });
    const property = fc.property(fc.array(step, { minLength: 20, maxLength: 40 }), (steps) => {
      const claims = new Map();
      const stored = new Map();
      let ledger = { loans: {}, children: [] };
      let cached = [];
      for (const [n, { toggle, crash, stale }] of steps.entries()) {
        if (!claims.delete(toggle)) claims.set(toggle, claim(toggle, `uid-${n}`));
        if (!stale) cached = [...stored.values()];
        const plan = planPool(
          situation({
            pool,
            ledger,
            claims: [...claims.values()],
            issued: cached,
            inCloud: seen(addresses),
          }),
        );
        ledger = plan.ledger;
        if (crash) continue;
        const isStored = ({ metadata }) =>
          stored.get(metadata.name)?.metadata.ownerReferences === metadata.ownerReferences;
        for (const each of plan.issue)
          if (!stored.has(each.metadata.name)) stored.set(each.metadata.name, each);
        for (const each of plan.abandoned.filter(isStored)) stored.set(each.metadata.name, deleting(each));
        for (const each of plan.returned.filter(isStored)) stored.delete(each.metadata.name);
        const held = [...stored.values()]
          .filter(
            ({ metadata }) => claims.get(metadata.name)?.metadata.uid === metadata.ownerReferences[0].uid,
          )
          .map(({ spec }) => spec.address);
        expect(held).toEqual([...new Set(held)]);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });

  test('adopts only what CAPO made for it', () => {
    const pool = { ...borrowing, status: { claimedIPs: ['X'], availableIPs: ['Y', 'Z'] } };
    const tags = ['cluster-api-provider-openstack-fip-pool-p'];
    const inCloud = new Map([...seen(['X', 'Z'], { tags }), ...seen(['Y'])]);
    expect(adoptions(situation({ pool }), { inCloud }).map(({ adopt }) => adopt)).toEqual(['id-X']);
  });

  test('signs an address with a tag only where Neutron has tags', () => {
    const tagsIf = (tagless) =>
      planPool(situation({ claims: [claim('a')], tagless })).create[0].spec.resource.tags;
    expect([tagsIf(false), tagsIf(true)]).toEqual([['cluster-api-provider-openstack-fip-pool-p'], undefined]);
  });

  test('ignores a ledger that is garbled, or was copied from another pool', () => {
    const ledger = { loans: { X: loan('a') }, children: ['x'] };
    const pool = withLedger(poolWith(), ledger);
    expect(ledgerOf(pool)).toEqual(ledger);
    expect(ledgerOf(withMetadata(pool, { name: 'copy' }))).toBeUndefined();
    expect(ledgerOf(withMetadata(pool, { annotations: { [LEDGER]: '{' } }))).toBeUndefined();
  });
});

test("a template's capacity has its root volume in place of the flavor's disk, and nothing that is zero", () => {
  const flavor = { vcpus: 4, ram: 8192, disk: 0 };
  expect(capacityOf(flavor, {})).toEqual({ cpu: '4', memory: '8Gi' });
  expect(capacityOf({ ...flavor, disk: 20 }, { rootVolume: { sizeGiB: 2048 } }).storage).toBe('2Ti');
});
