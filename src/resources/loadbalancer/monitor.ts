// A pool's health monitor. A pool has at most one, so the pool identifies it.
import { z } from 'zod';
import { cloudAtWork } from '../../causes/index.ts';
import { waitFor } from '../../engine/outcome.ts';
import { int32, rule, text } from '../../engine/schema.ts';
import type { Attributes } from '../../openstack/collection.ts';
import { healthMonitors, type HealthMonitor, type Pool } from '../../openstack/services/load-balancers.ts';
import { isDeleting } from '../../openstack/services/octavia.ts';
import type { Change } from '../definition.ts';
import { diff } from '../diff.ts';
import type { Env } from '../env.ts';
import { resourceName } from '../fields.ts';
import type { Seen } from '../seen.ts';
import { states } from './fields.ts';
import { inTurn } from './turns.ts';

const retries = int32().min(1).max(10);

export const monitorSpec = rule(
  z.object({
    name: resourceName.optional().describe('The name in OpenStack.'),
    type: z
      .enum(['TCP', 'HTTP', 'HTTPS', 'PING', 'TLS-HELLO', 'UDP-CONNECT', 'SCTP'])
      .describe('The kind of check. Changing it replaces the monitor.'),
    delay: int32().min(0).describe('The seconds between checks.'),
    timeout: int32().min(0).describe('The seconds that a check may take.'),
    maxRetries: retries.describe('How many checks in a row a member must pass to get traffic.'),
    maxRetriesDown: retries.optional().describe('How many it must fail to lose it. The default is 3.'),
    urlPath: text(1, 2048).regex(/^\//).optional().describe('The path to ask for. The default is `/`.'),
    expectedCodes: text(1, 64)
      .regex(/^(\d{3}( *, *\d{3})*|\d{3}-\d{3})$/)
      .optional()
      .describe('The statuses that pass, such as `200,204` or `200-299`. The default is 200.'),
    httpMethod: z
      .enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS', 'TRACE', 'CONNECT'])
      .optional()
      .describe('The method to ask with. The default is GET.'),
  }),
  "self.type in ['HTTP', 'HTTPS'] || !(has(self.urlPath) || has(self.expectedCodes) || has(self.httpMethod))",
  'urlPath, expectedCodes and httpMethod are only for the types HTTP and HTTPS',
);

type Monitor = z.output<typeof monitorSpec>;

export const monitorStatus = (seen: Seen<HealthMonitor>) => ({
  id: seen.text('id', 'Its ID.'),
  name: seen.text('name', 'Its name.'),
  type: seen.text('type', 'The kind of check.'),
  delay: seen.count('delay', 'The seconds between checks.'),
  timeout: seen.count('timeout', 'The seconds that a check may take.'),
  maxRetries: seen.count('max_retries', 'How many checks a member must pass to get traffic.'),
  maxRetriesDown: seen.count('max_retries_down', 'How many it must fail to lose it.'),
  urlPath: seen.text('url_path', 'The path that is asked for.'),
  expectedCodes: seen.text('expected_codes', 'The statuses that pass.'),
  httpMethod: seen.text('http_method', 'The method that is asked with.'),
  ...states,
});

export async function monitorOf(pool: Pool, env: Env): Promise<HealthMonitor | undefined> {
  return pool.healthmonitor_id ? env.read(healthMonitors, pool.healthmonitor_id) : undefined;
}

function settingsOf(monitor: Monitor): Attributes {
  const { name = '', delay, timeout, maxRetries, maxRetriesDown = 3 } = monitor;
  const { urlPath = '/', expectedCodes = '200', httpMethod = 'GET' } = monitor;
  const http = { url_path: urlPath, expected_codes: expectedCodes, http_method: httpMethod };
  const counts = { delay, timeout, max_retries: maxRetries, max_retries_down: maxRetriesDown };
  return { name, ...counts, ...(monitor.type.startsWith('HTTP') && http) };
}

export async function monitorChanges({ monitor: asked }: { monitor?: Monitor }, pool: Pool, env: Env) {
  const { api, cloud, reader } = env;
  const known = await monitorOf(pool, env);
  const found = known && !isDeleting(known) ? known : undefined;
  const change = (differences: Change['differences'], call: () => Promise<unknown>): Change[] => [
    { differences, apply: () => inTurn(pool.loadbalancer_id, env, call).then(() => {}) },
  ];
  const ofType = [{ field: 'monitor.type', desired: asked?.type, actual: found?.type }];

  if (!found) {
    if (!asked) return [];
    const attributes = { ...settingsOf(asked), type: asked.type, pool_id: pool.id };
    return change(ofType, () => healthMonitors.create(api, attributes));
  }
  if (asked?.type !== found.type) {
    if (!asked && env.keepsForeign) return [];
    return change(ofType, async () => {
      await healthMonitors.remove(api, found);
      await cloud.refresh(healthMonitors, found.id, reader);
      if (!asked) return;
      // The new one needs a turn of its own.
      reader.wake();
      waitFor(cloudAtWork('Waiting for the former health monitor to be deleted'));
    });
  }
  const differences = diff({}, settingsOf(asked), { ...found });
  if (differences.length === 0) return [];
  const changes = Object.fromEntries(differences.map(({ field, desired }) => [field, desired]));
  return change(
    differences.map((difference) => ({ ...difference, field: `monitor.${difference.field}` })),
    async () =>
      cloud.absorb(healthMonitors, found.id, await healthMonitors.update(api, found, changes), reader),
  );
}
