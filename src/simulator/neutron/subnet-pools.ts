import { z } from 'zod';
import { cidr, ipVersion, normalCidr, overlaps, rangeOf, toAddress } from '../core/addresses.ts';
import { fail, owns, type Caller } from '../core/http.ts';
import { flag, integer } from '../core/input.ts';
import { collection, described } from './collection.ts';
import { badRequest, type Store, type SubnetPool } from './store.ts';

const changes = z.object(described).partial();
const lengths = z
  .object({ default_prefixlen: integer(0), min_prefixlen: integer(0), max_prefixlen: integer(0) })
  .partial();

export const subnetPools = (store: Store) =>
  collection({
    singular: 'subnetpool',
    table: store.subnetPools,
    creation: changes.extend({ ...lengths.shape, prefixes: z.array(cidr).min(1), shared: flag.optional() }),
    changes,
    readOnly: ['ip_version'],
    adminOnly: ['shared'],
    shared: (pool) => pool.shared,
    create(input, base) {
      const ip_version = ipVersion(input.prefixes[0] ?? '');
      const { min_prefixlen = ip_version === 4 ? 8 : 64, max_prefixlen = ip_version === 4 ? 32 : 128 } =
        input;
      return store.subnetPools.save({
        ...base,
        name: '',
        shared: false,
        default_prefixlen: min_prefixlen,
        ...input,
        prefixes: input.prefixes.map(normalCidr),
        ip_version,
        min_prefixlen,
        max_prefixlen,
      });
    },
    update: (_, input) => input,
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
  const pool = store.subnetPools.get(poolId, (row) => row.shared || owns(caller, row.project_id));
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
