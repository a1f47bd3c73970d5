import { sortBy } from '../../common/collections.ts';
import type { Api } from '../api.ts';
import type { RestCollection } from '../collection.ts';
import { neutron, type NeutronResource } from './neutron.ts';

/** A policy has at most one rule of each type and direction. */
export interface QosRule {
  type: string;
  direction?: string;
  max_kbps?: number;
  max_burst_kbps?: number;
  min_kbps?: number;
  dscp_mark?: number;
}

export interface QosPolicy extends NeutronResource {
  shared: boolean;
  is_default?: boolean;
  rules: (QosRule & { id: string })[];
}

export function slotOf({ type, direction }: QosRule): string {
  return direction ? `${direction} ${type}` : type;
}

export const qosPolicies: RestCollection<QosPolicy> = neutron<QosPolicy>({
  noun: 'network qos policy',
  below: 'qos',
  path: 'policies',
  one: 'policy',
  many: 'policies',
  extension: 'qos',
  tidy: (policy) => ({ ...policy, rules: sortBy(policy.rules, slotOf) }),
});

/** Adds a rule, or changes the one with this ID. */
export function putQosRule(api: Api, policyId: string, { type, ...values }: QosRule, id?: string) {
  const path = [policyId, `${type}_rules`, ...(id ? [id] : [])];
  return qosPolicies.call(api, id ? 'PUT' : 'POST', path, { [`${type}_rule`]: values });
}

export function removeQosRule(api: Api, policyId: string, { type, id }: QosPolicy['rules'][number]) {
  return qosPolicies.call(api, 'DELETE', [policyId, `${type}_rules`, id]);
}
