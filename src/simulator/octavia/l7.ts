import { z } from 'zod';
import { fail } from '../core/http.ts';
import { flag, integer, omit, text, uuid } from '../core/input.ts';
import { described, kind, named, publicView } from './kind.ts';
import { checkProtocols } from './pools.ts';
import { idsOf, type L7Policy, type L7Rule, type Store } from './store.ts';

const action = z.enum(['REJECT', 'REDIRECT_TO_URL', 'REDIRECT_TO_POOL', 'REDIRECT_PREFIX']);
const url = text.regex(/^https?:\/\/\S+$/, 'Value must be a valid URL string').nullable();
const policyChanges = z
  .strictObject({
    ...described,
    action,
    position: integer(1),
    redirect_pool_id: uuid.nullable(),
    redirect_url: url,
    redirect_prefix: url,
    redirect_http_code: z.literal([301, 302, 303, 307, 308]).nullable(),
  })
  .partial();
type PolicyChanges = z.infer<typeof policyChanges>;

const targets = [
  ['REDIRECT_TO_POOL', 'redirect_pool_id', 'redirect_pool_id or redirect_pool'],
  ['REDIRECT_TO_URL', 'redirect_url', 'redirect_url'],
  ['REDIRECT_PREFIX', 'redirect_prefix', 'redirect_prefix'],
] as const;
const nowhere = {
  redirect_pool_id: null,
  redirect_url: null,
  redirect_prefix: null,
  redirect_http_code: null,
};

/** An action needs its target in the same request. A target sets the action, and clears the other targets. */
function targetIn(store: Store, listenerId: string, input: PolicyChanges) {
  for (const [needing, attribute, words] of targets)
    if (input.action === needing && !input[attribute])
      fail(400, `Invalid L7 Policy arguments: ${words} must not be None`);
  if (input.action === 'REJECT') return nowhere;
  const [implied, attribute] = targets.find(([, each]) => input[each]) ?? [];
  if (!attribute) return {};
  if (input.redirect_pool_id) {
    const { protocol, root } = store.listeners.get(listenerId);
    checkProtocols(protocol, store.pools.get(input.redirect_pool_id, (pool) => pool.root === root).protocol);
  }
  const redirect_http_code = input.redirect_pool_id ? null : (input.redirect_http_code ?? 302);
  return { ...nowhere, action: implied, [attribute]: input[attribute], redirect_http_code };
}

export const policiesOf = (store: Store, root: string, listenerId: string) =>
  store.policies
    .by('root', root)
    .filter((policy) => policy.listener_id === listenerId)
    .sort((a, b) => a.position - b.position);

const rulesOf = (store: Store, { root, id }: L7Policy) =>
  store.rules.by('root', root).filter((rule) => rule.l7policy_id === id);

/** Numbers a listener's policies from 1, with this one at a position or, without one, left out. */
function place(store: Store, policy: L7Policy, position?: number) {
  const order = policiesOf(store, policy.root, policy.listener_id).filter(({ id }) => id !== policy.id);
  if (position) order.splice(position - 1, 0, policy);
  for (const [n, each] of order.entries()) each.position = n + 1;
}

export const policies = (store: Store) =>
  kind({
    singular: 'l7policy',
    plural: 'l7policies',
    quota: 'l7policy',
    table: store.policies,
    creation: policyChanges.extend({ action, listener_id: uuid, project_id: text.optional() }),
    changes: policyChanges,
    rootOf: (input) => store.listeners.get(input.listener_id).root,

    create(input, base) {
      const target = targetIn(store, input.listener_id, input);
      const { protocol } = store.listeners.get(input.listener_id);
      if (store.provider === 'ovn')
        fail(
          501,
          "Provider 'ovn' does not support a requested action: This provider does not support creating l7policies.",
        );
      if (!['HTTP', 'TERMINATED_HTTPS'].includes(protocol)) {
        const reason = `${protocol} protocol listeners do not support L7 policies`;
        fail(501, `Provider 'amphora' does not support a requested option: ${reason}`);
      }
      const { project_id } = base;
      const policy = { ...base, description: '', ...nowhere, ...input, ...target, project_id, position: 0 };
      place(store, policy, input.position ?? Infinity);
      return policy;
    },

    check: (policy, input) => void targetIn(store, policy.listener_id, input),

    change(policy, input) {
      Object.assign(policy, targetIn(store, policy.listener_id, input));
      place(store, policy, policy.position);
    },

    remove(policy) {
      store.rules.delete(...rulesOf(store, policy));
      place(store, policy);
    },

    view: (policy) => ({ ...publicView(policy), rules: idsOf(rulesOf(store, policy)) }),
  });

const ruleFields = {
  type: z.enum(['HOST_NAME', 'PATH', 'FILE_TYPE', 'HEADER', 'COOKIE']),
  compare_type: z.enum(['REGEX', 'STARTS_WITH', 'ENDS_WITH', 'CONTAINS', 'EQUAL_TO']),
  value: text,
};
const ruleChanges = z
  .strictObject({ ...ruleFields, key: text.nullable(), invert: flag, admin_state_up: flag, tags: named.tags })
  .partial();

function checkRule({ type, compare_type, key, value }: L7Rule) {
  const refuse = (reason: string) => fail(400, `Error parsing L7Rule: ${reason}`);
  if (['HEADER', 'COOKIE'].includes(type) && !key) refuse('Invalid L7 Rule: L7 rule type requires a key');
  if (type === 'FILE_TYPE' && !['REGEX', 'EQUAL_TO'].includes(compare_type))
    refuse('Invalid L7 Rule: invalid comparison type for rule type');
  if (compare_type !== 'REGEX' && !/^([!-~]+|"[ -~]*")$/.test(value))
    refuse(`Invalid characters in ${{ HEADER: 'header', COOKIE: 'cookie' }[type] ?? 'comparison'} value`);
}

export const rules = (store: Store) =>
  kind({
    singular: 'rule',
    quota: 'l7rule',
    table: store.rules,
    under: { table: store.policies, plural: 'l7policies', key: 'l7policy_id', isPendingToo: true },
    creation: ruleChanges.extend({ ...ruleFields, l7policy_id: uuid.default('') }),
    changes: ruleChanges,
    rootOf: (input) => store.policies.get(input.l7policy_id).root,

    create(input, base) {
      const rule = { ...base, key: null, invert: false, ...input };
      checkRule(rule);
      return rule;
    },

    check: (rule, input) => checkRule({ ...rule, ...input }),
    view: (rule) => omit(publicView(rule), ['name', 'l7policy_id']),
  });
