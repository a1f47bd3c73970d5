// `--replace`: which objects are made anew with the ones that are named, and which only let go of them meanwhile.
import { canonicalJson, isList, isRecord } from '../../common/json.ts';
import { nearest } from '../../common/nearest.ts';
import { withAnnotations, type KubeObject } from '../../kube/objects.ts';
import type { Api } from '../../openstack/api.ts';
import { markFor } from '../../openstack/marks.ts';
import { findExactly } from '../../openstack/searches.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { resourceKinds } from '../../resources/index.ts';
import { referencesOf } from '../../resources/kind.ts';
import { ADOPT, identityOf, OWNERSHIP, type Ownership } from '../../resources/ownership.ts';
import { mapRefs, parseLookup, type Reference } from '../../resources/refs.ts';
import { resourceKindOf } from '../graph/health.ts';
import { labelOf } from '../shared/apply.ts';
import { parseTarget } from '../shared/kinds.ts';
import type { Manifest } from '../shared/manifests.ts';
import { addressOf, holdsData, type Stored } from './strays.ts';

export interface Replacement {
  /** `because` is the object that it cannot outlive. */
  remade: (Stored & { manifest: Manifest; because?: string })[];
  /** Each manifest is without its references to those. */
  interrupted: { object: KubeObject; manifest: Manifest; loses: string[] }[];
}

function referencesIn(object: KubeObject): Reference[] {
  const kind = resourceKindOf(object);
  return kind ? referencesOf(kind, object as ResourceObject) : [];
}

/** A load balancer's parts do not guard it, and go with it all the same. */
const binds = ({ guard, target }: Reference) => Boolean(guard) || target === 'LoadBalancer';

export function replacementOf(
  targets: readonly string[],
  stored: readonly Stored[],
  manifests: readonly Manifest[],
): Replacement {
  const written = new Map(manifests.map((manifest) => [addressOf(manifest.object), manifest]));
  const manifestOf = ({ object }: Stored, why: string) =>
    written.get(addressOf(object)) ?? refuse(`${labelOf(object)} ${why}, and is not in the files.`);
  const remade: Replacement['remade'] = [...new Set(targets.map((target) => named(target, stored)))].map(
    (each) => ({
      ...each,
      manifest: manifestOf(each, 'is to be made again'),
    }),
  );
  const isRemade = (object: KubeObject) => remade.some((each) => each.object === object);
  const usesOf = ({ object }: Stored) =>
    referencesIn(object).filter(
      (use) =>
        binds(use) &&
        remade.some(
          (each) =>
            labelOf(each.object) === `${use.target}/${use.name}` &&
            each.object.metadata.namespace === object.metadata.namespace,
        ),
    );
  const isBound = (user: Stored) => !isRemade(user.object) && usesOf(user).some(({ immutable }) => immutable);
  for (let user; (user = stored.find(isBound));) {
    const { target, name } = usesOf(user).find(({ immutable }) => immutable) ?? {};
    const [label, because] = [labelOf(user.object), `${target}/${name}`];
    if (holdsData(user.object))
      refuse(
        `${label} cannot outlive ${because}, and its data would be lost. If that may be, give --replace ${label} too.`,
      );
    remade.push({ ...user, because, manifest: manifestOf(user, `cannot outlive ${because}`) });
  }
  for (const { object } of remade) {
    if ((object as ResourceObject).spec.managedOptions?.onDelete === 'detach')
      refuse(
        `${labelOf(object)} says onDelete: detach, so its resource would be left behind. Apply it without that first.`,
      );
  }
  const interrupted = stored
    .filter((user) => !isRemade(user.object) && usesOf(user).length > 0)
    .map((user) => {
      const loses = [...new Set(usesOf(user).map(({ target, name }) => `${target}/${name}`))];
      return {
        object: user.object,
        loses,
        manifest: without(manifestOf(user, `uses ${loses.join(', ')}`), loses),
      };
    });
  return { remade, interrupted };
}

function named(target: string, stored: readonly Stored[]): Stored {
  const { kind, name = refuse(`Say which one, as in --replace ${target}/NAME.`) } = parseTarget(
    resourceKinds,
    [target],
  );
  const kin = stored.filter(({ object }) => resourceKindOf(object) === kind);
  const [found, another] = kin.filter(({ object }) => object.metadata.name === name);
  const near = nearest(
    name,
    kin.map(({ object }) => object.metadata.name),
  );
  if (!found)
    refuse(
      `There is no ${kind.kind}/${name} to replace.${near ? ` Did you mean ${kind.kind}/${near}?` : ''}`,
    );
  if (another)
    refuse(`${kind.kind}/${name} is in more than one namespace, and --replace cannot tell which is meant.`);
  if ((found.object as ResourceObject).spec.managementPolicy === 'unmanaged')
    refuse(`${kind.kind}/${name} is only imported, so it cannot be made again.`);
  return found;
}

const DROPPED = Symbol('dropped');

/** An item of a list goes with the reference in it. */
function without(manifest: Manifest, labels: readonly string[]): Manifest {
  const object = manifest.object as ResourceObject;
  const has = (value: unknown): boolean =>
    value === DROPPED || (isRecord(value) && Object.values(value).some(has));
  const drop = (value: unknown): unknown => {
    if (isList(value)) return value.filter((item) => !has(item)).map(drop);
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).flatMap(([key, inner]) => (inner === DROPPED ? [] : [[key, drop(inner)]])),
    );
  };
  const marked = mapRefs(resourceKindOf(object)?.refs.resource, object.spec.resource, ({ target, name }) =>
    labels.includes(`${target}/${name}`) ? DROPPED : name,
  );
  return { ...manifest, object: { ...object, spec: { ...object.spec, resource: drop(marked) } } };
}

/** A resource can outlive the image or the flavor that it was made from, and could then not be made again. */
export async function requireLookups(api: Api, { remade }: Replacement): Promise<void> {
  for (const { object, manifest } of remade) {
    // It is deleted as it is stored, whatever the files say by now.
    for (const { target, name } of referencesIn(object)) {
      // Nova deletes the ports and volumes that it made with their server, and only an object can be told to stay.
      if (parseLookup(name) && object.kind === 'Server' && ['Port', 'Volume'].includes(target))
        refuse(
          `${manifest.where()}: ${labelOf(manifest.object)} might take its ${target.toLowerCase()} ${name} with it. Give that an object first: moorage import --adopt --kind ${target}`,
        );
    }
    for (const { target, name, hidden } of referencesIn(manifest.object)) {
      const lookup = parseLookup(name);
      const collection = resourceKinds.find(({ kind }) => kind === target)?.definition.collection;
      if (!lookup || !collection || hidden) continue;
      const found =
        lookup.by === 'id'
          ? [(await collection.get(api, lookup.text)) ?? []].flat()
          : await findExactly(api, collection, { name: lookup.text });
      if (found.length !== 1)
        refuse(
          `${manifest.where()}: ${labelOf(manifest.object)} could not be made again: ${found.length || 'no'} ${collection.noun}s match ${name}.`,
        );
    }
  }
}

/** The new object must not look for the resource that its manifest once adopted, so its record says that it has done so. */
export function afresh(manifest: Manifest, ownerId: string): Manifest {
  const { metadata } = manifest.object;
  const adopted = metadata.annotations?.[ADOPT]?.trim();
  if (!adopted) return manifest;
  const object = identityOf({
    ...manifest.object,
    metadata: { ...metadata, namespace: metadata.namespace ?? 'default' },
  });
  const record: Ownership = { format: 1, object, revision: 1, mark: markFor(ownerId, object), adopted };
  return { ...manifest, object: withAnnotations(manifest.object, { [OWNERSHIP]: canonicalJson(record) }) };
}

function refuse(problem: string): never {
  throw new Error(problem);
}
