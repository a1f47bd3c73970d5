// A user puts its guard, a finalizer, on what it names. This takes the guard off once no user remains.
import { ensure, sortBy } from '../common/collections.ts';
import { defineController, type Controller, type Index, type Reads } from '../engine/controller.ts';
import { done } from '../engine/outcome.ts';
import {
  hasFinalizer,
  isDeleting,
  secrets,
  withoutFinalizers,
  type Kind,
  type KubeObject,
} from '../kube/objects.ts';
import type { ResourceObject } from './envelope.ts';
import { referencesOf, type ResourceKind } from './kind.ts';
import { rulesOf, type RefRule } from './refs.ts';

export function guardFinalizer(user: ResourceKind, guard: RefRule['guard']): string {
  return typeof guard === 'string' ? `${user.finalizer}-${guard}` : user.finalizer;
}

const guardTables = new WeakMap<readonly ResourceKind[], Map<string, ResourceKind>>();

/** The kind of user behind each guard finalizer. */
export function guardsOf(kinds: readonly ResourceKind[]): Map<string, ResourceKind> {
  return ensure(guardTables, kinds, () => {
    const pairs = kinds.flatMap((user) =>
      [true, ...rulesOf(user.refs.resource).map(({ guard }) => guard)].map(
        (guard) => [guardFinalizer(user, guard), user] as const,
      ),
    );
    return new Map(pairs);
  });
}

const indexes = new WeakMap<ResourceKind, Index<ResourceObject>>();

function byGuarded(user: ResourceKind): Index<ResourceObject> {
  return ensure(indexes, user, () => ({
    keysOf(object) {
      // Once it has let go of its resource it needs nothing, however long others keep it.
      if (isDeleting(object) && !hasFinalizer(object, user.finalizer)) return [];
      return referencesOf(user, object)
        .filter(({ guard }) => guard)
        .map(({ guard, target, name }) => keyOf(guardFinalizer(user, guard), target, object, name));
    },
  }));
}

function keyOf(finalizer: string, kind: string, { metadata }: KubeObject, name: string): string {
  return `${finalizer} ${kind}/${metadata.namespace}/${name}`;
}

/** The objects on whose behalf a target has a guard. */
export async function usersOf(ctx: Reads, target: KubeObject, finalizer: string, user: ResourceKind) {
  const key = keyOf(finalizer, target.kind, target, target.metadata.name);
  return sortBy(await ctx.members(user, byGuarded(user), key), ({ metadata }) => metadata.name);
}

export function guardControllers(kinds: readonly ResourceKind[]): Controller[] {
  const guards = guardsOf(kinds);
  const targets: (Kind & { finalizer?: string })[] = [secrets, ...kinds];
  return targets.map((kind) => {
    const guardsOn = ({ metadata }: KubeObject) =>
      (metadata.finalizers ?? []).flatMap((finalizer) => {
        const user = finalizer === kind.finalizer ? undefined : guards.get(finalizer);
        return user ? [{ finalizer, user }] : [];
      });
    return defineController({
      name: `${kind.kind.toLowerCase()}-guards`,
      kind,
      reads: kinds,
      writes: [],
      writesStatus: false,
      selects: (object) => guardsOn(object).length > 0,
      lane: () => 'guards',
      async reconcile(ctx) {
        const unused: string[] = [];
        for (const { finalizer, user } of guardsOn(ctx.self)) {
          const key = keyOf(finalizer, ctx.self.kind, ctx.self, ctx.self.metadata.name);
          if (!(await ctx.hasMembers(user, byGuarded(user), key))) unused.push(finalizer);
        }
        await ctx.editSelf((object) => withoutFinalizers(object, ...unused));
        return done;
      },
    });
  });
}
