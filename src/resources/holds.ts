// What an object has taken or put in place, and how the record spells that: `<kind>:<ID>`, or the kind alone.

/**
 * - `port`, `volume`: what a server has or is about to have, and the port that a floating IP was put on.
 * - `subport`: a port that the spec put on a trunk.
 * - `doomed`: somebody else's subport that has been taken off a trunk to be deleted.
 * - `rule`: a digest of a rule that the spec put in a security group, an L7 policy or a share, or its type and direction in a QoS policy.
 * - `route`: a route that the spec put on a router.
 * - `limit`: a limit that a Quota has set, such as `compute.cores`.
 * - `default-rules`: the rules that Neutron gave a new group. Its ID is empty.
 */
export type HoldKind =
  'port' | 'volume' | 'subport' | 'doomed' | 'rule' | 'route' | 'limit' | 'default-rules';

export type Holds = Partial<Record<HoldKind, readonly string[]>>;

/** Something that an object takes for itself, such as a port. */
export interface Hold {
  kind: HoldKind;
  id: string;
  /** As messages name it, such as `Port/web`. */
  label: string;
  /** Whether others may hold it too. */
  shared?: boolean;
  /** Who else has it, by the cloud's account. */
  takenBy?: { holder: string; id: string };
}

/** Unique in the namespace. */
export function holdKey({ kind, id }: { kind: string; id: string }): string {
  return id ? `${kind}:${id}` : kind;
}

const kindIn = (key: string) => key.split(':', 1).join();

export function heldIds(keys: readonly string[] = [], kind: HoldKind): string[] {
  return keys.filter((key) => kindIn(key) === kind).map((key) => key.slice(kind.length + 1));
}

export function withHolds(keys: readonly string[] = [], holds: Holds): string[] {
  const given = Object.entries(holds).flatMap(([kind, ids]) => ids.map((id) => holdKey({ kind, id })));
  return [...keys.filter((key) => !(kindIn(key) in holds)), ...given];
}

/** In the one form that is stored. */
export function storedHolds(keys: readonly string[]): string[] | undefined {
  return keys.length > 0 ? [...new Set(keys)].sort() : undefined;
}
