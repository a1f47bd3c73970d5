// Flavors and volume types list their extra specs by name and value. The cloud has a map.
import type { WithExtraSpecs } from '../openstack/services/extra-specs.ts';
import { entriesOf } from './fields.ts';
import { seenIn } from './seen.ts';

export function extraSpecMap(specs: readonly { name: string; value: string }[]): Record<string, string> {
  return Object.fromEntries(specs.map(({ name, value }) => [name, value]));
}

export const seenExtraSpecs = seenIn<WithExtraSpecs>().list(
  (found) => entriesOf(found.extra_specs),
  'The extra specs that the credentials may see, sorted by name.',
  (spec) => ({ name: spec.text('key', 'The key.'), value: spec.text('value', 'The value.') }),
);
