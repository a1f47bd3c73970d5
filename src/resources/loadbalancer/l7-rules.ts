// The rules of an L7 policy. A request must match them all.
import { z } from 'zod';
import { digest } from '../../common/json.ts';
import { rule, text } from '../../engine/schema.ts';
import { isFault } from '../../openstack/errors.ts';
import { callOnRule, l7Policies, type L7Policy, type L7Rule } from '../../openstack/services/l7-policies.ts';
import type { Difference } from '../diff.ts';
import type { Env } from '../env.ts';
import type { Seen } from '../seen.ts';

const fields = z.object({
  type: z
    .enum(['HOST_NAME', 'PATH', 'FILE_TYPE', 'HEADER', 'COOKIE'])
    .describe('The part of the request to look at.'),
  compareType: z
    .enum(['EQUAL_TO', 'STARTS_WITH', 'ENDS_WITH', 'CONTAINS', 'REGEX'])
    .describe('How it is compared. A FILE_TYPE takes only EQUAL_TO and REGEX.'),
  key: text(1, 255).optional().describe('The name of the header or the cookie.'),
  value: text(1, 255).describe('What it is compared with.'),
  invert: z.boolean().optional().describe('Whether the rule matches when the comparison fails.'),
});

export const ruleSpec = rule(
  rule(
    fields,
    "has(self.key) == (self.type in ['HEADER', 'COOKIE'])",
    'key is required for the types HEADER and COOKIE, and is for no other',
  ),
  "self.type != 'FILE_TYPE' || self.compareType in ['EQUAL_TO', 'REGEX']",
  'a FILE_TYPE is compared with EQUAL_TO or REGEX',
);

export type Rule = z.output<typeof ruleSpec>;

export const ruleStatus = (seen: Seen<L7Rule>) => ({
  id: seen.text('id', 'Its ID.'),
  type: seen.text('type', 'The part of the request that it looks at.'),
  compareType: seen.text('compare_type', 'How that is compared.'),
  key: seen.text('key', 'The name of the header or the cookie.'),
  value: seen.text('value', 'What it is compared with.'),
  invert: seen.flag('invert', 'Whether it matches when the comparison fails.'),
});

type Settings = Pick<L7Rule, 'type' | 'compare_type' | 'key' | 'value' | 'invert' | 'admin_state_up'>;

function settingsOf({ type, compareType, key, value, invert = false }: Rule): Settings {
  return { type, compare_type: compareType, key: key ?? null, value, invert, admin_state_up: true };
}

function inWords({ type, key, invert, compare_type, value, admin_state_up }: Settings): string {
  return [!admin_state_up && 'disabled', type, key, invert && 'not', compare_type, value]
    .filter(Boolean)
    .join(' ');
}

const digestOf = (settings: Settings) => digest(inWords(settings), 12);

export const digestsOfRules = (rules: readonly Rule[]) => rules.map((each) => digestOf(settingsOf(each)));

/** A rule has no mark, and a create that got no reply may take effect after its retry. Deleting the second changes no match. */
export function twinAmong(rules: readonly Rule[], { l7rules: had = [] }: L7Policy): L7Rule | undefined {
  const [asked, digests] = [digestsOfRules(rules), had.map(digestOf)];
  return had.find((each, n) => asked.includes(digestOf(each)) && digests.indexOf(digestOf(each)) < n);
}

async function addRule(policyId: string, settings: Settings, { api, cloud }: Env) {
  try {
    return await callOnRule(api, 'POST', policyId, undefined, settings);
  } catch (error) {
    const until = (now?: L7Policy) =>
      !now?.l7rules || now.l7rules.filter((each) => inWords(each) === inWords(settings)).length > 1;
    if (isFault(error, 'unreachable'))
      cloud.expect(l7Policies, policyId, { label: digestOf(settings), until });
    throw error;
  }
}

/** A rule is rewritten where it can be, and added before another goes, so that the policy never matches too much. */
export function ruleChanges(rules: readonly Rule[], { id, l7rules: had = [] }: L7Policy, env: Env) {
  const asked = new Map(rules.map(settingsOf).map((each) => [inWords(each), each]));
  const kept = [...asked.keys()].map((words) => had.find((each) => inWords(each) === words));
  const missing = [...asked.values()].filter((_, n) => !kept[n]);
  const isOurs = (each: L7Rule) => !env.keepsForeign || env.held('rule').includes(digestOf(each));
  const extra = had.filter((each) => !kept.includes(each) && isOurs(each));

  const added = missing.slice(extra.length).map((each) => () => addRule(id, each, env));
  const changed = extra.map(
    (each, n) => () => callOnRule(env.api, missing[n] ? 'PUT' : 'DELETE', id, each.id, missing[n]),
  );
  const calls = [...added, ...changed];
  const differences: Difference[] = [
    { field: 'rules', desired: [...asked.keys()], actual: had.map(inWords) },
  ];
  return { calls, differences: calls.length > 0 ? differences : [] };
}
