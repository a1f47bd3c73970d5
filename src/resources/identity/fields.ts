// What Keystone's kinds have in common.
import { z } from 'zod';
import { immutable, rule, text } from '../../engine/schema.ts';
import type { Attributes } from '../../openstack/collection.ts';
import type { KeystoneResource } from '../../openstack/services/keystone.ts';
import { ref, type Ref } from '../refs.ts';
import { seenIn } from '../seen.ts';

/** Not always a UUID: `default` is a domain's, and a directory's users have longer ones. */
export const keystoneId = rule(text(0, 64), "self != ''", 'may not be empty');

export const shortName = text(1, 64)
  .optional()
  .describe("The name in Keystone. It defaults to the object's.");
export const enabled = z.boolean().optional().describe('Whether it can be used. It can by default.');
export const domainRef = immutable(ref('Domain'))
  .optional()
  .describe(
    "The domain to create it in. It defaults to the credentials' domain scope, or else to `default`.",
  );

export const filterShortName = text(1, 64).optional().describe('Matches this name exactly.');
export const filterDomainRef = ref('Domain').optional().describe('Matches what is in this domain.');

export function wantedInDomain(filter: { name?: string; domainRef?: Ref }): Attributes {
  return { name: filter.name, domain_id: filter.domainRef?.id };
}

export const describedAttributes = { name: 'name', description: { from: 'description', unset: '' } } as const;
export const attributesInDomain = { ...describedAttributes, domain_id: 'domainRef' } as const;
export const enabledAttribute = { from: 'enabled', unset: true } as const;

const seen = seenIn<KeystoneResource>();

export const seenEnabled = seen.flag('enabled', 'Whether it can be used.');

export const statusInDomain = {
  name: seen.text('name', 'The name, which is unique in its domain.'),
  description: seen.text('description', 'The description.'),
  domainID: seen.text('domain_id', 'The domain that it is in.'),
};
