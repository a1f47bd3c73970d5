import { z } from 'zod';
import { created, fail, noContent, ok, type Call, type Caller, type Routes } from '../core/http.ts';
import { flag, integer, omit, unwrap } from '../core/input.ts';
import { newId } from '../core/table.ts';
import { collection, described } from './collection.ts';
import { disallowed, mayUse, revise, type QosPolicy, type QosRule, type Store } from './store.ts';

const fields = z.object({ ...described, shared: flag, is_default: flag }).partial();

function requireSoleDefault(store: Store, { id, project_id }: QosPolicy) {
  if (store.qosPolicies.by('project_id', project_id).some((other) => other.is_default && other.id !== id))
    fail(409, `A default QoS policy exists for project ${project_id}.`, 'QoSPolicyDefaultAlreadyExists');
}

export const qosPolicies = (store: Store) =>
  collection({
    singular: 'policy',
    plural: 'policies',
    below: '/qos',
    table: store.qosPolicies,
    creation: fields,
    changes: fields,
    readOnly: ['rules'],
    shared: (policy) => policy.shared,
    create(input, base, { admin }) {
      if (!admin) disallowed('create_policy');
      const policy = { ...base, name: '', shared: false, is_default: false, rules: [], ...input };
      if (input.is_default) requireSoleDefault(store, policy);
      return store.qosPolicies.save(policy);
    },
    update(policy, input, { admin }) {
      if (!admin) disallowed('update_policy');
      if (input.is_default) requireSoleDefault(store, policy);
      return input;
    },
    remove({ id }, { admin }) {
      if (!admin) disallowed('delete_policy');
      const users = { network: store.networks.all(), port: store.ports.all(), fip: store.floatingIps.all() };
      for (const [type, rows] of Object.entries(users)) {
        const user = rows.find((row) => row.qos_policy_id === id);
        if (user) fail(409, `QoS Policy ${id} is used by ${type} ${user.id}.`, 'QosPolicyInUse');
      }
    },
  });

export function requireQosPolicy(store: Store, caller: Caller, id: string | null | undefined): void {
  if (id) store.qosPolicies.get(id, mayUse(store, caller));
}

const direction = z.enum(['egress', 'ingress']).default('egress');
const marks = [0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 44, 46, 48, 56];

const ruleSchemas = {
  bandwidth_limit: z.strictObject({ direction, max_kbps: integer(0), max_burst_kbps: integer(0).default(0) }),
  minimum_bandwidth: z.strictObject({ direction, min_kbps: integer(0) }),
  dscp_marking: z.strictObject({ dscp_mark: integer(0).pipe(z.literal(marks)) }),
};

function refuseConflicts({ id, rules }: QosPolicy, rule: QosRule) {
  for (const other of rules.filter((each) => each.id !== rule.id && each.direction === rule.direction)) {
    if (other.type === rule.type) {
      fail(
        409,
        `Rule ${rule.type} conflicts with rule ${other.id} which already exists in QoS Policy ${id}.`,
        'QoSRulesConflict',
      );
    }
    if ((rule.min_kbps ?? other.min_kbps ?? 0) > (rule.max_kbps ?? other.max_kbps ?? Infinity)) {
      fail(
        409,
        `Unable to add the rule with value ${rule.min_kbps ?? rule.max_kbps} to the policy ${id} as the existing rule of type ${other.type} has value ${other.min_kbps ?? other.max_kbps}.`,
        'QoSRuleParameterConflict',
      );
    }
  }
}

function routesOfType(store: Store, type: string, schema: z.ZodType<object>): Routes {
  const [path, one] = [`/v2.0/qos/policies/*/${type}_rules`, `${type}_rule`];

  function writable({ caller }: Call, verb: string, id: string) {
    const policy = store.qosPolicies.get(id, mayUse(store, caller));
    return caller.admin ? policy : disallowed(`${verb}_policy_${one}`);
  }
  const ruleIn = (policy: QosPolicy, id: string) =>
    policy.rules.find((rule) => rule.id === id && rule.type === type) ??
    fail(404, `QoS rule ${id} for policy ${policy.id} could not be found.`, 'QosRuleNotFound');

  function put({ body }: Call, policy: QosPolicy, old?: QosRule) {
    const given = {
      ...omit(old ?? {}, ['id', 'type', 'qos_policy_id']),
      ...unwrap(body, one, z.looseObject({})),
    };
    const values = { ...unwrap({ [one]: given }, one, schema), id: old?.id ?? newId() };
    const rule = { ...values, type, qos_policy_id: policy.id };
    refuseConflicts(policy, rule);
    revise(store, store.qosPolicies, policy, {
      rules: [...policy.rules.filter((each) => each !== old), rule],
    });
    return { [one]: values };
  }

  return {
    [`POST ${path}`]: (call, id) => created(put(call, writable(call, 'create', id))),
    [`PUT ${path}/*`]: (call, id, ruleId) => {
      const policy = writable(call, 'update', id);
      return ok(put(call, policy, ruleIn(policy, ruleId)));
    },
    [`DELETE ${path}/*`]: (call, id, ruleId) => {
      const policy = writable(call, 'delete', id);
      const gone = ruleIn(policy, ruleId);
      revise(store, store.qosPolicies, policy, { rules: policy.rules.filter((rule) => rule !== gone) });
      return noContent;
    },
  };
}

export const qosRuleRoutes = (store: Store): Routes =>
  Object.entries(ruleSchemas).reduce(
    (all, [type, schema]) => ({ ...all, ...routesOfType(store, type, schema) }),
    {},
  );
