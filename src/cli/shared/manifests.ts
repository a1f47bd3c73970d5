// What `-f` names, as objects that remember where they were written.
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { readJsonStream } from '../../common/json-stream.ts';
import { isList, isRecord } from '../../common/json.ts';
import { readYaml, YAML_LIMITS, type FieldPath } from '../../common/yaml.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { FileFlags } from './flags.ts';
import { textOf, withFileErrors } from './text-files.ts';

export interface Manifest {
  object: KubeObject & { spec?: unknown };
  /** `file:line` of a field, or of the nearest thing around it that is written. */
  where: (field?: FieldPath) => string;
}

const API_VERSION = /^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9]+$/;
const BUILD_IT = 'build it first: kubectl kustomize FOLDER | moorage … -f -';
/** No API server takes a larger request. */
const MAX_OBJECT_MIB = 3;

export async function readManifests(
  { filename = [], recursive = false }: FileFlags,
  stdin: Readable = process.stdin,
): Promise<Manifest[]> {
  const manifests: Manifest[][] = [];
  for (const path of new Set(filename)) {
    const before = manifests.length;
    await withFileErrors(path, async () => {
      if (path === '-') manifests.push(await manifestsIn(stdin, '<stdin>'));
      for (const file of path === '-' ? [] : await filesAt(path, recursive))
        manifests.push(await manifestsIn(createReadStream(file), file));
    });
    if (manifests.slice(before).flat().length === 0) {
      throw new Error(`${path === '-' ? '<stdin>' : path}: there is no object in it`);
    }
  }
  return manifests.flat();
}

export async function filesAt(path: string, recursive: boolean): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  // Editors and macOS leave hidden files beside the real ones.
  const names = (await readdir(path, { recursive })).filter((name) => !/(^|\/)\./.test(name));
  return names
    .filter((name) => /\.(ya?ml|jsonl?)$/i.test(name))
    .sort()
    .map((name) => join(path, name));
}

async function manifestsIn(stream: Readable, source: string): Promise<Manifest[]> {
  return parseManifests(await textOf(stream, source, YAML_LIMITS.characters / 2 ** 20), source);
}

export function parseManifests(text: string, source: string): Manifest[] {
  return (readJsonStream(text) ?? readYaml(text, source)).flatMap(({ value, lineOf }) => {
    const where: Manifest['where'] = (field = []) => `${source}:${lineOf(field)}`;
    const other = isRecord(value) && otherFile(value, basename(source));
    if (other) throw new Error(`${where()}: ${other}`);
    return objectsIn(value, where);
  });
}

/** What often lies in a folder of manifests, and is none. */
function otherFile(
  { kind, clouds, terraform_version: terraform }: Record<string, unknown>,
  name: string,
): string | undefined {
  if (kind !== undefined) return undefined;
  if (/^kustomization\.ya?ml$/i.test(name)) return `this is a kustomization; ${BUILD_IT}`;
  if (clouds)
    return 'this is a clouds.yaml, which holds credentials; move it away from the manifests, to ~/.config/openstack';
  return terraform
    ? 'this is a Terraform state; `moorage import --from-state` makes manifests from it'
    : undefined;
}

function objectsIn(value: unknown, where: Manifest['where']): Manifest[] {
  function refuse(field: FieldPath, problem: string): never {
    throw new Error(`${where(field)}: ${problem}`);
  }
  if (!isRecord(value)) refuse([], 'expected an object with apiVersion, kind and metadata');
  const { apiVersion, kind, metadata, items } = value;
  if (typeof kind !== 'string' || kind === '') refuse(['kind'], 'kind is missing');
  if (kind === 'Kustomization') refuse(['kind'], BUILD_IT);
  if (kind.endsWith('List') && items !== undefined) {
    if (items !== null && !isList(items)) refuse(['items'], 'items must be a list');
    // The API server leaves the kind out of the items of, say, a SecretList.
    const implied = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    return (items ?? []).flatMap((item, n) =>
      objectsIn(isRecord(item) ? { ...implied, ...item } : item, (field = []) =>
        where(['items', n, ...field]),
      ),
    );
  }
  if (typeof apiVersion !== 'string' || !API_VERSION.test(apiVersion)) {
    refuse(['apiVersion'], 'apiVersion must be given, as GROUP/VERSION in lower case');
  }
  if (!isRecord(metadata) || (metadata.name ?? '') === '') refuse(['metadata'], 'metadata.name is missing');
  const word = (field: string): string => {
    const text = metadata[field] ?? '';
    if (typeof text !== 'string') refuse(['metadata', field], `metadata.${field} must be text: quote it`);
    return /^\.\.?$|[/%]/.test(text)
      ? refuse(['metadata', field], `"${text}" is not a valid ${field}`)
      : text;
  };
  // What `kubectl get -o yaml` adds would make the server refuse the object.
  const { uid: _uid, resourceVersion: _version, managedFields: _fields, ...written } = metadata;
  const address = { name: word('name'), namespace: word('namespace') || undefined };
  const object = { ...value, apiVersion, kind, metadata: { ...written, ...address } };
  if (JSON.stringify(object).length > MAX_OBJECT_MIB * 2 ** 20)
    refuse([], `${kind}/${address.name} is larger than Kubernetes' limit of ${MAX_OBJECT_MIB} MiB`);
  return [{ object: withoutNulls(object) as typeof object, where }];
}

/** To kubectl, a key with nothing after it is no key. A server-side apply would refuse it. */
function withoutNulls(value: unknown): unknown {
  if (isList(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const given = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(given.map(([key, inner]) => [key, withoutNulls(inner)]));
}
