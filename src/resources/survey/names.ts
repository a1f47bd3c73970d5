import { groupBy, sortBy } from '../../common/collections.ts';
import { digest } from '../../common/json.ts';

/** With a suffix it still fits a label. */
const LONGEST = 54;

function slug(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join('-').slice(0, LONGEST).replace(/-$/, '');
}

/** Valid and distinct names for the objects of one kind, by ID. They do not depend on the order given. */
export function objectNames(kind: string, resources: readonly { id: string; name?: string | null }[]) {
  const names = new Map<string, string>();
  const groups = groupBy(
    sortBy(resources, ({ id }) => id),
    ({ name }) => slug(name ?? ''),
  );
  const taken = new Set(groups.keys());
  for (const [base, namesakes] of groups) {
    for (const { id } of namesakes) {
      let name = base;
      if (base === '' || namesakes.length > 1) {
        // People know a resource by the start of its UUID, which in a longer key comes last.
        let suffix = /(?<=^|\/)[0-9a-f]{8}(?=-[^/]*$)/.exec(id)?.[0] ?? digest(id, 8);
        while (taken.has((name = `${base || slug(kind)}-${suffix}`))) suffix = digest([id, suffix], 8);
      }
      taken.add(name);
      names.set(id, name);
    }
  }
  return names;
}
