// The order of a listener's policies. Octavia numbers them from 1 without gaps, and renumbers them whenever one comes
// or goes, so a position that is simply sent would depend on which object was applied first.
import {
  l7Policies,
  policyOrders,
  type L7Policy,
  type Placed,
} from '../../openstack/services/l7-policies.ts';
import type { Env } from '../env.ts';

interface Ranked extends Placed {
  /** The position in its object's spec. */
  rank: number;
}

/** The policy, and those of the others that are switched on and whose objects give a position. */
async function ranked(order: readonly Placed[], own: string, rank: number, env: Env): Promise<Ranked[]> {
  const each = order.map(async (placed) => {
    if (placed.id === own) return [{ ...placed, rank }];
    const manager = placed.admin_state_up ? await env.managerOf('L7Policy', placed.id) : undefined;
    const theirs = manager?.object.spec.resource?.position;
    return typeof theirs === 'number' ? [{ ...placed, rank: theirs }] : [];
  });
  return (await Promise.all(each)).flat();
}

const inOrder = (all: readonly Ranked[]) => all.toSorted((a, b) => a.rank - b.rank);

/** The ranks as they stand and as they should, unless the policy is on the right side of every other. */
export async function misplacement({ id, listener_id }: L7Policy, rank: number | undefined, env: Env) {
  if (rank === undefined) return undefined;
  const known = await env.read(policyOrders, listener_id);
  const order = known?.some((each) => each.id === id)
    ? known
    : await env.cloud.refresh(policyOrders, listener_id, env.reader);
  const all = await ranked(order ?? [], id, rank, env);
  const place = all.findIndex((each) => each.id === id);
  const isMisplaced =
    place >= 0 && all.some((other, n) => (n < place ? other.rank > rank : other.rank < rank));
  const ranks = (some: readonly Ranked[]) => some.map((each) => each.rank).join(', ');
  return isMisplaced ? { field: 'order', desired: ranks(inOrder(all)), actual: ranks(all) } : undefined;
}

/** Fills the first place that has the wrong policy, whichever that takes. No such move undoes an earlier one. */
export async function moveOne({ id, listener_id }: L7Policy, rank: number, env: Env): Promise<void> {
  const { api, cloud, reader } = env;
  const before = (await cloud.refresh(policyOrders, listener_id, reader)) ?? [];
  const all = await ranked(before, id, rank, env);
  const sorted = inOrder(all);
  const place = all.findIndex((each, n) => each !== sorted[n]);
  const [wrong, right] = [all[place], sorted[place]];
  if (!wrong || !right) return;
  try {
    await l7Policies.call(api, 'PUT', [right.id], { l7policy: { position: wrong.position } });
  } finally {
    for (const each of before) cloud.poke(l7Policies, each.id);
    await cloud.refresh(policyOrders, listener_id, reader);
  }
}
