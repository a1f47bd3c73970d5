// What `-f` names, as objects that remember where they were written.
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { getSystemErrorMap } from 'node:util';
import { isList, isRecord } from '../../common/json.ts';
import { readYaml, YAML_LIMITS, type FieldPath } from '../../common/yaml.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { FileFlags } from './flags.ts';

export interface Manifest {
  object: KubeObject & { spec?: unknown };
  /** `file:line` of a field, or of the nearest thing around it that is written. */
  where: (field?: FieldPath) => string;
}

const API_VERSION = /^([a-z0-9][a-z0-9.-]*\/)?[a-z0-9]+$/;

export async function readManifests(
  { filename = [], recursive = false }: FileFlags,
  stdin: Readable = process.stdin,
): Promise<Manifest[]> {
  const manifests: Manifest[][] = [];
  for (const path of new Set(filename)) {
    const before = manifests.length;
    try {
      if (path === '-') manifests.push(parseManifests(await textOf(stdin), '<stdin>'));
      for (const file of path === '-' ? [] : await filesAt(path, recursive)) {
        manifests.push(parseManifests(await textOf(createReadStream(file)), file));
      }
    } catch (cause) {
      const { errno = 0, path: culprit = path } = cause as NodeJS.ErrnoException;
      const [, problem] = getSystemErrorMap().get(errno) ?? [];
      throw problem ? new Error(`${culprit}: ${problem}`, { cause }) : cause;
    }
    if (manifests.slice(before).flat().length === 0) {
      throw new Error(`${path === '-' ? '<stdin>' : path}: there is no object in it`);
    }
  }
  return manifests.flat();
}

async function filesAt(path: string, recursive: boolean): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  // Editors and macOS leave hidden files beside the real ones.
  const names = (await readdir(path, { recursive })).filter((name) => !/(^|\/)\./.test(name));
  return names
    .filter((name) => /\.(ya?ml|json)$/i.test(name))
    .sort()
    .map((name) => join(path, name));
}

/** Stops just past the limit, which the parser then reports. */
async function textOf(stream: Readable): Promise<string> {
  let text = '';
  for await (const chunk of stream.setEncoding('utf8') as AsyncIterable<string>) {
    if ((text += chunk).length > YAML_LIMITS.characters) break;
  }
  return text;
}

export function parseManifests(text: string, source: string): Manifest[] {
  return readYaml(text, source).flatMap(({ value, lineOf }) =>
    objectsIn(value, (field = []) => `${source}:${lineOf(field)}`),
  );
}

function objectsIn(value: unknown, where: Manifest['where']): Manifest[] {
  function refuse(field: FieldPath, problem: string): never {
    throw new Error(`${where(field)}: ${problem}`);
  }
  if (!isRecord(value)) refuse([], 'expected an object with apiVersion, kind and metadata');
  const { apiVersion, kind, metadata, items } = value;
  if (typeof kind !== 'string' || kind === '') refuse(['kind'], 'kind is missing');
  if (kind === 'Kustomization') refuse(['kind'], 'build it first: kubectl kustomize FOLDER | moorage … -f -');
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
  return [{ object: withoutNulls(object) as typeof object, where }];
}

/** To kubectl, a key with nothing after it is no key. A server-side apply would refuse it. */
function withoutNulls(value: unknown): unknown {
  if (isList(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const given = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(given.map(([key, inner]) => [key, withoutNulls(inner)]));
}
