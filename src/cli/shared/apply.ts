// Manifests meet the API server. Whatever it refuses is reported with its file and line.
import { ensure } from '../../common/collections.ts';
import { sameJson } from '../../common/json.ts';
import { nearest } from '../../common/nearest.ts';
import type { FieldPath } from '../../common/yaml.ts';
import { KubeError, type KubeClient } from '../../kube/client.ts';
import { keyOf, withMetadata, type Kind, type KubeObject } from '../../kube/objects.ts';
import { applyObject } from '../../kube/verbs.ts';
import { kindsIn } from './kinds.ts';
import type { Manifest } from './manifests.ts';

/** A manifest whose kind is served, and whose namespace is filled in. */
export interface Placed extends Manifest {
  kind: Kind;
}

/** An object that is written twice alike counts once. */
export async function placeManifests(
  client: KubeClient,
  manifests: readonly Manifest[],
  namespace: string,
): Promise<Placed[]> {
  const served = new Map<string, Promise<Kind[]>>();
  const placed = new Map<string, Placed>();
  await eachOrAllErrors(manifests, async (manifest) => {
    const { apiVersion, metadata } = manifest.object;
    const kind = kindOf(manifest, await ensure(served, apiVersion, () => kindsIn(client, apiVersion)));
    const home = kind.namespaced ? (metadata.namespace ?? namespace) : undefined;
    const object = withMetadata(manifest.object, { namespace: home });
    const key = `${kind.group} ${kind.kind} ${keyOf(object.metadata)}`;
    const first = ensure(placed, key, () => ({ ...manifest, kind, object }));
    if (!sameJson(first.object, object)) {
      throw new Error(`${manifest.where()}: ${labelOf(object)} is already defined at ${first.where()}`);
    }
  });
  return [...placed.values()];
}

function kindOf(manifest: Manifest, kinds: readonly Kind[]): Kind {
  const { apiVersion, kind: name } = manifest.object;
  const kind = kinds.find((each) => each.kind === name);
  if (kind) return kind;
  if (kinds.length === 0) throw new Error(`${manifest.where(['apiVersion'])}: there is no API ${apiVersion}`);
  const near = nearest(
    name,
    kinds.map((each) => each.kind),
  );
  const hint = near ? `; did you mean ${near}?` : '';
  throw new Error(`${manifest.where(['kind'])}: ${apiVersion} has no kind ${name}${hint}`);
}

/** Server-side apply. Returns the object as it is stored, or with `dryRun` as it would be. */
export async function applyManifest(client: KubeClient, placed: Placed, { dryRun = false } = {}) {
  const { kind, object } = placed;
  try {
    return await applyObject(client, kind, object, { dryRun });
  } catch (cause) {
    if (!(cause instanceof KubeError) || cause.status === 0) throw cause;
    throw new Error(refusalOf(placed, cause), { cause });
  }
}

export function refusalOf({ where, object }: Placed, { message }: KubeError): string {
  const problem = plainly(message);
  return `${where(fieldIn(problem, object))}: ${labelOf(object)}: ${problem}`;
}

/** Fails with every refusal, one to a line. */
export function applyManifests(client: KubeClient, all: readonly Placed[], options?: { dryRun?: boolean }) {
  return eachOrAllErrors(all, (placed) => applyManifest(client, placed, options));
}

export function labelOf({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name}`;
}

async function eachOrAllErrors<T, R>(items: readonly T[], run: (item: T) => Promise<R>): Promise<R[]> {
  const results = await Promise.allSettled(items.map(run));
  const errors = results.flatMap((result) => (result.status === 'rejected' ? [result.reason as Error] : []));
  if (errors.length > 0) throw new Error([...new Set(errors.map(({ message }) => message))].join('\n'));
  return results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
}

/** Without the parts that repeat the object's name or speak of the server's insides. */
function plainly(message: string): string {
  return message
    .replace(/^failed to create typed patch object \(.*?\): (errors:\s+)?/, '')
    .replace(/^admission webhook ".*?" denied the request: /, '')
    .replace(/^\S+ ".*?" is invalid: /, '')
    .replace(/,? <nil>: Invalid value: "?null"?: some validation rules were not checked[^\]]*/, '')
    .replace(/^\[(.*)\]$/s, '$1')
    .replace(/&(?:value\.valueUnstructured)?\{(?:Value:)?(.*?)\}/g, '$1')
    .replace(/(^|\n\s*)\.(?=\w)/g, (_, start) => (start ? '; ' : ''));
}

/** The first of the object's fields that a message names, as in `spec.resource.ports[0].portRef: …`. */
function fieldIn(message: string, object: KubeObject): FieldPath {
  const paths = [...message.matchAll(/(?<![\w.])\w+(\.[\w-]+|\[\d+\])*(?=[:"[])/g)].map(([text]) =>
    (text.match(/[\w-]+/g) ?? []).map((step) => (/^\d+$/.test(step) ? Number(step) : step)),
  );
  return paths.find(([first = '']) => first in object) ?? [];
}
