// Who may mount a share. Manila adds and removes each rule in the background.
import { z } from 'zod';
import { cloudAtWork, type Cause } from '../../causes/index.ts';
import { digest } from '../../common/json.ts';
import { refuse, waitFor } from '../../engine/outcome.ts';
import { listBy, text } from '../../engine/schema.ts';
import { act, isPending, type AccessRule, type Share } from '../../openstack/services/shares.ts';
import type { Change, Part } from '../definition.ts';

export const accessRules = listBy(
  ['accessType', 'accessTo'],
  z.object({
    accessType: z
      .enum(['ip', 'user', 'cert', 'cephx'])
      .describe('How a client is known. Usually NFS takes `ip`, CIFS `user`, and CEPHFS `cephx`.'),
    accessTo: text(1, 255).describe(
      "An address or a range, a user, a certificate's common name, or a CephX ID.",
    ),
    accessLevel: z.enum(['rw', 'ro']).default('rw').describe('Whether the client may write.'),
  }),
).max(128);

type Rule = Omit<AccessRule, 'id' | 'state'>;

const AT_WORK = cloudAtWork("Waiting for the share's access rules");

/** To Manila, an address and the range of just that address are one client. */
function clientOf({ access_type: type, access_to: to }: Rule): string {
  return `${type} ${type === 'ip' ? to.toLowerCase().replace(/^([\d.]+)\/32$|\/128$/, '$1') : to}`;
}

const inWords = (rule: Rule) => `${clientOf(rule)} ${rule.access_level}`;
const holdOf = (rule: Rule) => digest(clientOf(rule), 12);
const isLeaving = ({ state }: AccessRule) => state.includes('deny');

export const access: Part<{ accessRules?: z.output<typeof accessRules> }, Share> = {
  from: ['accessRules'],
  changes(spec, share, env) {
    const { api } = env;
    const had = share.access_rules ?? [];
    const asked = (spec.accessRules ?? []).map(({ accessType, accessTo, accessLevel }) => ({
      access_type: accessType,
      access_to: accessTo,
      access_level: accessLevel,
    }));
    const wanted = new Map(asked.map((rule) => [clientOf(rule), rule]));
    const staying = had.filter((rule) => !isLeaving(rule));
    const isWanted = (rule: Rule) => wanted.get(clientOf(rule))?.access_level === rule.access_level;
    const isOurs = (rule: Rule) =>
      !env.keepsForeign || wanted.has(clientOf(rule)) || env.held('rule').includes(holdOf(rule));
    const holds = env.keepsForeign ? asked.map(holdOf) : [];
    const recording = (rule: string[]): Change => ({
      differences: [],
      apply: () => env.recordHolds({ rule }),
    });

    const allowing = [...wanted.values()]
      .filter((rule) => !staying.some((each) => inWords(each) === inWords(rule)))
      .map((rule): Change => ({
        differences: [{ field: 'access_rules', desired: inWords(rule), actual: undefined }],
        async apply() {
          // A client has one rule, so for another level the old one must be gone first.
          if (had.some((each) => clientOf(each) === clientOf(rule))) waitFor(AT_WORK);
          await act(api, share, { allow_access: rule });
        },
      }));
    const denying = staying
      .filter((rule) => !isWanted(rule) && isOurs(rule))
      .map((rule): Change => ({
        differences: [{ field: 'access_rules', desired: undefined, actual: inWords(rule) }],
        apply: () => act(api, share, { deny_access: { access_id: rule.id } }),
      }));
    // If a new rule is refused, those that it was to replace stay.
    return [recording([...env.held('rule'), ...holds]), ...allowing, ...denying, recording(holds)];
  },
};

/** The share itself works whatever becomes of a rule, and an edit can take the rule back. */
export function awaitRules({ access_rules: rules = [] }: Share): Cause[] {
  if (rules.some(isPending)) return [AT_WORK];
  const failed = rules.filter(({ state }) => state === 'error').map(clientOf);
  if (failed.length > 0) refuse({ code: 'AccessRuleFailed', rules: failed.sort().join(', ') });
  return [];
}
