import type { Cause } from '../causes/index.ts';
import { sortBy } from '../common/collections.ts';
import { waitFor } from '../engine/outcome.ts';
import type { Env, Manager } from './env.ts';

/** Ends the run if there are any of these, since the deletion would take their resources along. */
export function waitForManagers({ object: self }: Pick<Env, 'object'>, managers: readonly Manager[]): void {
  const objects = sortBy(managers, ({ object }) => `${object.kind}/${object.metadata.name}`).map(
    ({ object }) => object,
  );
  const waits = objects.map(({ kind, metadata: { name, namespace } }): Cause =>
    namespace === self.metadata.namespace
      ? { code: 'WouldTakeAlong', kind, name }
      : { code: 'WouldTakeAlongElsewhere', what: kind },
  );
  if (waits.length > 0) waitFor(...waits);
}
