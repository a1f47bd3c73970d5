export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  status?: unknown;
}

/** Where a kind is served. `T` is the type of its objects. */
export interface Kind<T extends KubeObject = KubeObject> {
  group: string;
  version: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** Versions that are alike in all that we read and write. The first that is served stands in for `version`. */
  olderVersions?: readonly string[];
  /** Watch and cache the metadata alone. */
  metadataOnly?: boolean;
  /** Never set: it carries the type. */
  readonly object?: T;
}

export type ObjectOf<K extends Kind> = NonNullable<K['object']>;

export interface Secret extends KubeObject {
  type?: string;
  /** Values are base64. */
  data?: Record<string, string>;
}

export const secrets: Kind<Secret> = {
  group: '',
  version: 'v1',
  kind: 'Secret',
  plural: 'secrets',
  namespaced: true,
  metadataOnly: true,
};

export const namespaces: Kind = {
  group: '',
  version: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  namespaced: false,
};

export function apiVersionOf(kind: Kind): string {
  return kind.group ? `${kind.group}/${kind.version}` : kind.version;
}

/** `namespace/name`, which is unique within a kind. */
export function keyOf({ namespace = '', name }: Pick<Metadata, 'namespace' | 'name'>): string {
  return `${namespace}/${name}`;
}

export function hasFinalizer(object: KubeObject, finalizer: string): boolean {
  return object.metadata.finalizers?.includes(finalizer) ?? false;
}

export function isDeleting(object: KubeObject): boolean {
  return object.metadata.deletionTimestamp !== undefined;
}

export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((owner) => owner.controller);
}

export function controlledBy({ apiVersion, kind, metadata }: KubeObject): OwnerReference {
  return {
    apiVersion,
    kind,
    name: metadata.name,
    uid: metadata.uid ?? '',
    controller: true,
    blockOwnerDeletion: true,
  };
}

export function withFinalizer<T extends KubeObject>(object: T, finalizer: string): T {
  // The API server refuses a new finalizer on an object that is being deleted.
  if (hasFinalizer(object, finalizer) || isDeleting(object)) return object;
  return withMetadata(object, { finalizers: [...(object.metadata.finalizers ?? []), finalizer] });
}

export function withoutFinalizers<T extends KubeObject>(object: T, ...unwanted: string[]): T {
  const finalizers = object.metadata.finalizers?.filter((finalizer) => !unwanted.includes(finalizer));
  return withMetadata(object, { finalizers: finalizers?.length ? finalizers : undefined });
}

export function withAnnotations<T extends KubeObject>(object: T, annotations: Record<string, string>): T {
  return withMetadata(object, { annotations: { ...object.metadata.annotations, ...annotations } });
}

export function withMetadata<T extends KubeObject>(object: T, metadata: Partial<Metadata>): T {
  return { ...object, metadata: { ...object.metadata, ...metadata } };
}

/** The text under one key of a Secret. */
export function secretText(secret: Secret, key: string): string | undefined {
  const base64 = secret.data?.[key];
  return base64 === undefined ? undefined : Buffer.from(base64, 'base64').toString();
}
