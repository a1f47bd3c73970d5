// The Secret in which an object hands on what its resource holds, such as a key.
import type { Controller } from '../../engine/controller.ts';
import { secrets } from '../../kube/objects.ts';
import type { Attributes, Resource } from '../../openstack/collection.ts';
import type { ResourceKind } from '../kind.ts';
import { ownSecret, textIn, writeSecret } from '../own-secrets.ts';
import type { Session } from './session.ts';

/** Only the controller of a kind with an output may create Secrets. */
export function withOutput({ definition }: ResourceKind, controller: Controller): Controller {
  if (!definition.changes.output) return controller;
  return { ...controller, writes: [...controller.writes, { kind: secrets, verbs: ['create'] }] };
}

export async function writeOutput(session: Session, spec: Attributes & { name: string }, resource: Resource) {
  const { ctx, kind } = session.run;
  const { output } = kind.definition.changes;
  if (!output) return;
  const name = output.secretName(spec);
  const written = await ownSecret(ctx, ctx.self, name);
  if (written && output.isCurrent((key) => textIn(written, key), resource)) return;
  await writeSecret(ctx, ctx.self, name, await output.contents(resource, session));
}
