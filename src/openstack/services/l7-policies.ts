import { sortBy } from '../../common/collections.ts';
import type { Api, Request } from '../api.ts';
import { byId, type Attributes, type RestCollection } from '../collection.ts';
import { unlessMissing } from '../errors.ts';
import type { Source } from '../source.ts';
import { isDeleting, octavia, type OctaviaResource } from './octavia.ts';

export interface L7Rule extends OctaviaResource {
  type: string;
  compare_type: string;
  key: string | null;
  value: string;
  invert: boolean;
}

export interface L7Policy extends OctaviaResource {
  listener_id: string;
  action: string;
  position: number;
  redirect_pool_id: string | null;
  redirect_url: string | null;
  redirect_prefix?: string | null;
  redirect_http_code?: number | null;
  rules: { id: string }[];
  /** The rules in full, which take a request of their own. A search leaves them out. */
  l7rules?: L7Rule[];
}

const base = octavia<L7Policy>({
  noun: 'l7policy',
  one: 'l7policy',
  many: 'l7policies',
  home: 'listener_id',
});

async function withRules(api: Api, policy: L7Policy): Promise<L7Policy> {
  const request = { service: 'loadbalancer', path: ['l7policies', policy.id, 'rules'] } as const;
  const rules = policy.rules.length > 0 ? await unlessMissing(api.list<L7Rule>(request, 'rules')) : [];
  const staying = (rules ?? []).filter((rule) => !isDeleting(rule));
  return { ...policy, l7rules: sortBy(staying, ({ type, key, value }) => `${type} ${key} ${value}`) };
}

const TARGET = ['action', 'redirect_pool_id', 'redirect_url', 'redirect_prefix', 'redirect_http_code'];

/** An action needs its target beside it, a new URL resets the status code, and Octavia clears the rest by itself. */
function withWholeTarget(current: Attributes, changes: Attributes): Attributes {
  if (!TARGET.some((name) => name in changes)) return changes;
  const wanted = { ...current, ...changes };
  return { ...changes, ...Object.fromEntries(TARGET.map((name) => [name, wanted[name] ?? undefined])) };
}

export const l7Policies: RestCollection<L7Policy> = {
  ...base,
  homeOf: (attributes) => String(attributes.listener_id),
  isUsed: (policy) => policy.rules.length > 0,

  async get(api, id) {
    const policy = await base.get(api, id);
    return policy && withRules(api, policy);
  },

  async gather(api, ids, look) {
    const found = [...((await base.gather?.(api, ids, look))?.values() ?? [])].flatMap((each) => each ?? []);
    return byId(await Promise.all(found.map((policy) => withRules(api, policy))));
  },

  async update(api, current, changes) {
    await base.update(api, current, withWholeTarget({ ...current }, changes));
    return undefined;
  },
};

export type Placed = Pick<L7Policy, 'id' | 'position' | 'admin_state_up'>;

/** By listener: its policies, in the order in which they are tried. */
export const policyOrders: Source<Placed[]> = {
  get: async (api, listener_id) =>
    (await base.list(api, { listener_id }))
      .map(({ id, position, admin_state_up }) => ({ id, position, admin_state_up }))
      .sort((a, b) => a.position - b.position),
};

export function callOnRule(
  api: Api,
  method: Request['method'],
  policy: string,
  id?: string,
  rule?: Attributes,
) {
  return base.call(api, method, [policy, 'rules', ...(id ? [id] : [])], rule && { rule });
}
