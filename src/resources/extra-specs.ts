// Flavors and volume types list their extra specs by name and value. The cloud has a map.
import { sortBy } from '../common/collections.ts';
import { seen } from './fields.ts';

export function extraSpecMap(specs: readonly { name: string; value: string }[]): Record<string, string> {
  return Object.fromEntries(specs.map(({ name, value }) => [name, value]));
}

export function extraSpecList(specs: Record<string, string> = {}) {
  return sortBy(Object.entries(specs), ([name]) => name).map(([name, value]) => ({ name, value }));
}

export const seenExtraSpecs = seen.list('The extra specs that the credentials may see, sorted by name.', {
  name: seen.text('The key.'),
  value: seen.text('The value.'),
});
