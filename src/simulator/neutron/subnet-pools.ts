import { z } from 'zod';
import { cidr, ipVersion, overlaps, rangeOf, toAddress } from '../core/addresses.ts';
import { fail, type Caller } from '../core/http.ts';
import { flag, integer, uuid } from '../core/input.ts';
import { collection, described } from './collection.ts';
import { badRequest, invalidInput, mayUse, type Store, type SubnetPool } from './store.ts';

const changes = z
  .object({
    ...described,
    prefixes: z.array(cidr).min(1),
    default_prefixlen: integer(0),
    min_prefixlen: integer(0),
    max_prefixlen: integer(0),
    is_default: flag,
    address_scope_id: uuid.nullable(),
  })
  .partial();

const covers = (outer: string, inner: string) =>
  overlaps(outer, inner) && rangeOf(outer).prefix <= rangeOf(inner).prefix;

/** The largest blocks within this one that the prefixes fill. */
function filled(block: string, prefixes: string[]): string[] {
  if (prefixes.some((prefix) => covers(prefix, block))) return [block];
  if (!prefixes.some((prefix) => overlaps(prefix, block))) return [];
  const halves = halvesOf(block);
  const parts = halves.flatMap((half) => filled(half, prefixes));
  return parts.join() === halves.join() ? [block] : parts;
}

/** Checks a pool, and rewrites its prefixes as Neutron stores them. */
function checked(store: Store, pool: SubnetPool, caller: Caller): SubnetPool {
  const { ip_version, min_prefixlen: min, max_prefixlen: max, default_prefixlen: usual } = pool;
  if (pool.prefixes.some((prefix) => ipVersion(prefix) !== ip_version))
    fail(400, 'Cannot mix IPv4 and IPv6 prefixes in a subnet pool.', 'PrefixVersionMismatch');
  if (usual < min || usual > max || max > (ip_version === 4 ? 32 : 128)) {
    fail(
      400,
      `Illegal prefix bounds: min_prefixlen=${min}, default_prefixlen=${usual}, max_prefixlen=${max}.`,
      'IllegalSubnetPoolPrefixBounds',
    );
  }
  const others = store.subnetPools
    .all()
    .filter((other) => other.id !== pool.id && other.ip_version === ip_version);
  if (pool.is_default && others.some((other) => other.is_default))
    invalidInput(
      'A default subnetpool for this IP family has already been set. Only one default may exist per IP family',
    );
  if (pool.address_scope_id) {
    const scope = store.addressScopes.get(pool.address_scope_id, mayUse(store, caller));
    if (scope.ip_version !== ip_version) {
      fail(
        400,
        `Illegal subnetpool association: subnetpool ${pool.id} cannot associate with address scope ${scope.id} because subnetpool ip_version is not ${scope.ip_version}.`,
        'IllegalSubnetPoolIpVersionAssociationToAddressScope',
      );
    }
    const taken = others.flatMap((other) => (other.address_scope_id === scope.id ? other.prefixes : []));
    if (taken.some((prefix) => pool.prefixes.some((own) => overlaps(own, prefix)))) {
      fail(
        409,
        'Failed to associate address scope: subnetpools within an address scope must have unique prefixes.',
        'AddressScopePrefixConflict',
      );
    }
  }
  return { ...pool, prefixes: filled(ip_version === 4 ? '0.0.0.0/0' : '::/0', pool.prefixes) };
}

export const subnetPools = (store: Store) =>
  collection({
    singular: 'subnetpool',
    table: store.subnetPools,
    creation: changes.extend({ prefixes: z.array(cidr).min(1), shared: flag.optional() }),
    changes,
    readOnly: ['ip_version', 'default_quota'],
    adminOnly: ['shared', 'is_default'],
    shared: (pool) => pool.shared,
    create(input, base, caller) {
      const ip_version = ipVersion(input.prefixes[0] ?? '');
      const { min_prefixlen = ip_version === 4 ? 8 : 64, max_prefixlen = ip_version === 4 ? 32 : 128 } =
        input;
      const pool = {
        ...base,
        name: '',
        shared: false,
        is_default: false,
        address_scope_id: null,
        default_quota: null,
        default_prefixlen: min_prefixlen,
        ...input,
        ip_version,
        min_prefixlen,
        max_prefixlen,
        revision_number: 0,
      };
      return store.subnetPools.save(checked(store, pool, caller));
    },
    update(pool, input, caller) {
      const next = checked(store, { ...pool, ...input }, caller);
      if (!pool.prefixes.every((old) => next.prefixes.some((prefix) => covers(prefix, old)))) {
        fail(
          400,
          'Illegal update to prefixes: Existing prefixes must be a subset of the new prefixes.',
          'IllegalSubnetPoolPrefixUpdate',
        );
      }
      return next;
    },
    view: (pool) => ({
      ...pool,
      min_prefixlen: String(pool.min_prefixlen),
      max_prefixlen: String(pool.max_prefixlen),
      default_prefixlen: String(pool.default_prefixlen),
    }),
    remove({ id }) {
      if (takenFrom(store, id).length > 0)
        fail(
          400,
          'Unable to delete subnet pool: Subnet pool has existing allocations.',
          'SubnetPoolDeleteError',
        );
    },
  });

const takenFrom = (store: Store, poolId: string) =>
  store.subnets.all().flatMap((subnet) => (subnet.subnetpool_id === poolId ? subnet.cidr : []));

function halvesOf(block: string): string[] {
  const { first, last, prefix, version } = rangeOf(block);
  return [first, first + (last - first + 1n) / 2n].map(
    (start) => `${toAddress(start, version)}/${prefix + 1}`,
  );
}

/** The largest blocks that no subnet has, the smallest of them first. */
function freeBlocks(store: Store, pool: SubnetPool): string[] {
  const taken = takenFrom(store, pool.id);
  const freeIn = (block: string): string[] => {
    const inTheWay = taken.filter((other) => overlaps(other, block));
    if (inTheWay.length === 0) return [block];
    const isCovered = inTheWay.some((other) => rangeOf(other).prefix <= rangeOf(block).prefix);
    return isCovered ? [] : halvesOf(block).flatMap(freeIn);
  };
  return pool.prefixes.flatMap(freeIn).sort((a, b) => rangeOf(b).prefix - rangeOf(a).prefix);
}

interface Request {
  ip_version: number;
  cidr?: string;
  prefixlen?: number;
}

/** The range that a new subnet gets from a pool: the one asked for, or any of its size. */
export function rangeFromPool(store: Store, caller: Caller, poolId: string, asked: Request): string {
  const pool = store.subnetPools.get(poolId, mayUse(store, caller));
  if (pool.ip_version !== asked.ip_version) {
    badRequest(
      'subnets',
      `Cannot allocate IPv${asked.ip_version} subnet from IPv${pool.ip_version} subnet pool`,
    );
  }
  const length = asked.cidr ? rangeOf(asked.cidr).prefix : (asked.prefixlen ?? pool.default_prefixlen);
  const outOfBounds = (bound: string, limit: number, type: string) =>
    fail(
      400,
      `Unable to allocate subnet with prefix length ${length}, ${bound} allowed prefix is ${limit}.`,
      `${type}PrefixSubnetAllocationError`,
    );
  if (length > pool.max_prefixlen) outOfBounds('maximum', pool.max_prefixlen, 'Max');
  if (length < pool.min_prefixlen) outOfBounds('minimum', pool.min_prefixlen, 'Min');

  const block = freeBlocks(store, pool).find(
    (each) => rangeOf(each).prefix <= length && overlaps(each, asked.cidr ?? each),
  );
  if (block) return asked.cidr ?? `${block.split('/')[0]}/${length}`;
  const reason = asked.cidr
    ? 'Cannot allocate requested subnet from the available set of prefixes'
    : `Insufficient prefix space to allocate subnet size /${length}`;
  return fail(500, `Failed to allocate subnet: ${reason}.`, 'SubnetAllocationError');
}
