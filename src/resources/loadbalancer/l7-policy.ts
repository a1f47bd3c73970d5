import { z } from 'zod';
import { immutable, int32, rule, text } from '../../engine/schema.ts';
import { callOnRule, l7Policies, policyOrders, type L7Policy } from '../../openstack/services/l7-policies.ts';
import { pools } from '../../openstack/services/load-balancers.ts';
import type { Change, SpecOf } from '../definition.ts';
import type { Env } from '../env.ts';
import { description } from '../fields.ts';
import { defineResource } from '../kind.ts';
import { ref } from '../refs.ts';
import {
  describedOctaviaAttributes,
  octaviaFilter,
  octaviaSpec,
  octaviaState,
  octaviaStatus,
  octaviaWanted,
} from './fields.ts';
import { misplacement, moveOne } from './l7-order.ts';
import { digestsOfRules, ruleChanges, ruleSpec, ruleStatus, twinAmong } from './l7-rules.ts';
import { partOfLoadBalancer } from './turns.ts';

const url = text(1, 255).regex(/^https?:\/\/\S+$/);

const fields = z.object({
  ...octaviaSpec,
  description,
  listenerRef: immutable(ref('Listener')).describe('The listener, which is HTTP or TERMINATED_HTTPS.'),
  action: z
    .enum(['REDIRECT_TO_POOL', 'REDIRECT_TO_URL', 'REDIRECT_PREFIX', 'REJECT'])
    .describe('What becomes of a request that matches.'),
  redirectPoolRef: ref('Pool').optional().describe('For REDIRECT_TO_POOL: a pool of the same load balancer.'),
  redirectURL: url.optional().describe('For REDIRECT_TO_URL: where the client is sent.'),
  redirectPrefix: url.optional().describe("For REDIRECT_PREFIX: what is put before the request's path."),
  redirectHTTPCode: rule(int32(), 'self in [301, 302, 303, 307, 308]', 'must be 301, 302, 303, 307 or 308')
    .optional()
    .describe('The status with which the client is sent to a URL or a prefix. The default is 302.'),
  position: int32()
    .min(1)
    .optional()
    .describe(
      "A listener's policies are kept in the order of these numbers, which may have gaps. Without one it is added last.",
    ),
  rules: z.array(ruleSpec).min(1).max(50).describe('A request must match them all.'),
});

const TARGETS = {
  redirectPoolRef: 'REDIRECT_TO_POOL',
  redirectURL: 'REDIRECT_TO_URL',
  redirectPrefix: 'REDIRECT_PREFIX',
};

const spec = Object.entries(TARGETS).reduce(
  (ruled, [field, action]) =>
    rule(
      ruled,
      `has(self.${field}) == (self.action == '${action}')`,
      `${field} is required for the action ${action}, and is for no other`,
    ),
  rule(
    fields,
    '!has(self.redirectHTTPCode) || has(self.redirectURL) || has(self.redirectPrefix)',
    'redirectHTTPCode is only for redirectURL and redirectPrefix',
  ),
);

const part = partOfLoadBalancer(l7Policies);

/** Makes a call in the load balancer's turn, and reads the policy again however it ends. */
function change(found: L7Policy, env: Env, call: () => Promise<unknown>) {
  const { cloud, reader } = env;
  return part.inTurn({ ...found }, env, () =>
    call().finally(() => cloud.refresh(l7Policies, found.id, reader)),
  );
}

/** With only some of its rules a policy matches too much. So it is made switched off, and switched on last. */
async function matchingChanges(asked: SpecOf<typeof spec>, found: L7Policy, env: Env): Promise<Change[]> {
  const { rules, position, adminStateUp: isOn = true } = asked;
  const { api, cloud, reader } = env;
  const ofRules = ruleChanges(rules, found, env);
  const ofOrder = await misplacement(found, position, env);
  const isSwitched = found.admin_state_up !== isOn;
  const ofState = { field: 'admin_state_up', desired: isOn, actual: found.admin_state_up };

  const inTurn = (call: () => Promise<unknown>) => change(found, env, call);
  const switchOver = () =>
    inTurn(() =>
      l7Policies
        .update(api, found, { admin_state_up: isOn })
        .finally(() => cloud.poke(policyOrders, found.listener_id)),
    );
  async function apply() {
    await env.recordHolds({ rule: [...env.held('rule'), ...digestsOfRules(rules)] });
    if (isSwitched && !isOn) await switchOver();
    for (const call of ofRules.calls) await inTurn(call);
    await env.recordHolds({ rule: digestsOfRules(rules) });
    if (position !== undefined) {
      await cloud.refresh(policyOrders, found.listener_id, reader);
      while (await misplacement(found, position, env)) await inTurn(() => moveOne(found, position, env));
    }
    if (isSwitched && isOn) await switchOver();
  }
  const differences = [
    ...ofRules.differences,
    ...(ofOrder ? [ofOrder] : []),
    ...(isSwitched ? [ofState] : []),
  ];
  return [{ differences, apply }];
}

/** A pool shows the listener of each policy that leads to it and is switched on. */
function pokePools(found: L7Policy | undefined, { cloud, object }: Env): void {
  const { redirectPoolID, adminStateUp } = object.status?.resource ?? {};
  const former = adminStateUp ? redirectPoolID : undefined;
  const current = (found?.admin_state_up && found.redirect_pool_id) || undefined;
  for (const id of former === current ? [] : [former, current])
    if (typeof id === 'string') cloud.poke(pools, id);
}

const { admin_state_up: _switchedLast, ...commonAttributes } = describedOctaviaAttributes;

export const l7Policy = defineResource({
  kind: 'L7Policy',
  plural: 'l7policies',
  group: 'openstack.moorage.dev',
  description: 'What an Octavia listener does with the HTTP requests that match some rules.',
  columns: [{ name: 'Action', jsonPath: '.status.resource.action', description: 'What it does.' }],
  collection: l7Policies,

  spec,
  attributes: {
    ...commonAttributes,
    listener_id: 'listenerRef',
    action: 'action',
    redirect_pool_id: { from: 'redirectPoolRef', unset: null },
    redirect_url: { from: 'redirectURL', unset: null },
    redirect_prefix: { from: 'redirectPrefix', unset: null },
    redirect_http_code: {
      from: ['redirectHTTPCode', 'action'],
      value: ({ redirectHTTPCode = 302, redirectURL, redirectPrefix }) =>
        (redirectURL ?? redirectPrefix) ? redirectHTTPCode : undefined,
    },
  },

  importing: {
    filter: z.object({
      ...octaviaFilter,
      listenerRef: ref('Listener').optional().describe('Matches a policy of this listener.'),
    }),
    wanted: (filter) => ({ ...octaviaWanted(filter), listener_id: filter.listenerRef?.id }),
  },

  status: (seen) => ({
    ...octaviaStatus,
    description: seen.text('description', 'The description.'),
    listenerID: seen.text('listener_id', 'The listener.'),
    action: seen.text('action', 'What becomes of a request that matches.'),
    redirectPoolID: seen.text('redirect_pool_id', 'The pool that takes the request.'),
    redirectURL: seen.text('redirect_url', 'Where the client is sent.'),
    redirectPrefix: seen.text('redirect_prefix', "What is put before the request's path."),
    redirectHTTPCode: seen.count('redirect_http_code', 'The status with which the client is sent on.'),
    position: seen.count('position', "Its place among the listener's policies, from 1."),
    rules: seen.list((found) => found.l7rules, 'The rules.', ruleStatus),
  }),

  state: {
    ...octaviaState,
    async touches(found, env) {
      pokePools(found, env);
      await part.touches(found, env);
    },
  },
  creation: {
    request: () => ({ admin_state_up: false }),
    namesake: ({ name, listenerRef }) => ({ name, listener_id: listenerRef.id }),
  },
  changes: {
    inTurn: part.inTurn,
    parts: [{ from: ['rules', 'position', 'adminStateUp'], changes: matchingChanges }],
    async tend({ rules }, found, env) {
      const twin = twinAmong(rules, found);
      if (twin) await change(found, env, () => callOnRule(env.api, 'DELETE', found.id, twin.id));
      return [];
    },
  },
  deletion: {
    remove: part.remove,
    goesWith: { Listener: 'listenerID' },
  },

  commands: {
    existing: { partOf: ['Listener'] },
    predict: () => ({ provisioning_status: 'ACTIVE', rules: [] }),
    deletion: ({ id }) => [['loadbalancer l7policy delete --wait', id]],
  },
});
