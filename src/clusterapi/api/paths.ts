// Fields by path, such as `bastion.spec.ports.*.tags`, where `*` is each item of a list and a number is one.
// Nothing is changed in place.
import { defined, isList, isRecord } from '../../common/json.ts';

export type Fields = Record<string, unknown>;

export function valueAt(root: unknown, path: string): unknown {
  return path
    .split('.')
    .reduce((node, key) => (isList(node) ? node[Number(key)] : isRecord(node) ? node[key] : undefined), root);
}

/** Replaces each value at the path. Where the way there is missing, nothing happens. Undefined removes a field. */
export function updateAt(root: unknown, path: string, change: (value: unknown) => unknown): unknown {
  const [key = '', ...rest] = path.split('.');
  const next = (child: unknown) =>
    rest.length > 0 ? updateAt(child, rest.join('.'), change) : change(child);
  if (isList(root)) return root.map((item, n) => (key === '*' || key === String(n) ? next(item) : item));
  if (key === '*') return root;
  return isRecord(root) ? defined({ ...root, [key]: next(root[key]) }) : root;
}

/** Sets a field, and makes the objects on the way to it. */
export function setAt(root: unknown, path: string, value: unknown): Fields {
  const [key = '', ...rest] = path.split('.');
  const node = isRecord(root) ? root : {};
  return { ...node, [key]: rest.length > 0 ? setAt(node[key], rest.join('.'), value) : value };
}

export function without(root: unknown, paths: readonly string[]): unknown {
  return paths.reduce((node, path) => updateAt(node, path, () => undefined), root);
}

/** The objects in a list, or none if it is not one. */
export function recordsIn(list: unknown): Fields[] {
  return isList(list) ? list.filter(isRecord) : [];
}
