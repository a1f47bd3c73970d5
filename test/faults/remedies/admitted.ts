// The rig's API server takes any edit. A remedy must be one that a real one takes.
import { Environment } from '@marcbachmann/cel-js';
import { faultsOf, forCel } from '../../../src/cli/files/conformity.ts';
import { servedSchemas } from '../../../src/cli/files/schemas.ts';
import { resourceKindOf } from '../../../src/cli/graph/health.ts';
import { admit } from '../../../src/clusterapi/admission/index.ts';
import { frozenEdits } from '../../../src/resources/freezing.ts';

const cel = new Environment({ unlistedVariablesAreDyn: true });

function refusalsOf(oldObject, object) {
  const kind = resourceKindOf(object);
  if (!kind) return admit({ operation: 'UPDATE', object, oldObject, dryRun: false });
  const { schema } = servedSchemas().find((each) => each.kind === object.kind);
  const both = { self: forCel(object), oldSelf: forCel(oldObject) };
  return [
    ...faultsOf(schema, structuredClone({ ...object, status: {} })).map(({ problem }) => problem),
    ...(schema['x-kubernetes-validations'] ?? []).flatMap(({ rule, message }) =>
      cel.evaluate(rule, both) ? [] : message,
    ),
    ...frozenEdits(kind, oldObject, object),
  ];
}

/** A merge patch, which throws if the schema, its rules or the webhook would refuse it. */
export async function edit(world, kind, name, patch) {
  const before = await world.get(kind, name);
  const refusals = refusalsOf(before, await world.patch(kind, name, patch));
  if (refusals.length > 0) throw new Error(`refused: ${refusals.join('; ')}`);
}
