import type { z } from 'zod';
import type { Kind, KubeObject } from '../kube/objects.ts';
import { mapChildren, toJsonSchema, type JsonSchema } from './schema.ts';

/** A column of `kubectl get`. Priority 1 shows only with `-o wide`. */
export interface Column {
  name: string;
  jsonPath: string;
  description: string;
  type?: 'string' | 'integer' | 'boolean' | 'date';
  priority?: number;
}

export interface ServedVersion {
  name: string;
  spec: z.ZodType;
  status?: z.ZodType;
  /** Whether an object must have a `spec`. */
  specRequired?: boolean;
  columns?: Column[];
  deprecationWarning?: string;
  /** The last word on the CRD's schema, for rules that need the whole object. */
  refine?: (root: JsonSchema) => JsonSchema;
}

/** Everything that a CRD says. The version of `kind` is the stored one. */
export interface ApiDefinition {
  kind: Kind;
  description: string;
  shortNames?: string[];
  categories?: string[];
  labels?: Record<string, string>;
  versions: ServedVersion[];
}

export interface CustomResourceDefinition extends KubeObject {
  spec: {
    group: string;
    scope: 'Namespaced' | 'Cluster';
    names: {
      kind: string;
      listKind: string;
      plural: string;
      singular: string;
      shortNames?: string[];
      categories?: string[];
    };
    versions: { name: string; served: boolean; storage: boolean; schema: { openAPIV3Schema: JsonSchema } }[];
    conversion?: unknown;
  };
}

export const customResourceDefinitions: Kind<CustomResourceDefinition> = {
  group: 'apiextensions.k8s.io',
  version: 'v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
};

export function toCrd(api: ApiDefinition): CustomResourceDefinition {
  const { group, kind, plural, namespaced } = api.kind;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${plural}.${group}`,
      labels: { 'app.kubernetes.io/part-of': 'moorage', ...api.labels },
    },
    spec: {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        shortNames: api.shortNames,
        categories: api.categories,
      },
      versions: api.versions.map((version) => ({
        name: version.name,
        served: true,
        storage: version.name === api.kind.version,
        ...(version.deprecationWarning && {
          deprecated: true,
          deprecationWarning: version.deprecationWarning,
        }),
        additionalPrinterColumns: version.columns?.map((column) => ({ type: 'string', ...column })),
        subresources: version.status && { status: {} },
        schema: { openAPIV3Schema: (version.refine ?? same)(rootSchema(api, version)) },
      })),
    },
  };
}

const same = (root: JsonSchema) => root;

function rootSchema(api: ApiDefinition, version: ServedVersion): JsonSchema {
  return {
    type: 'object',
    description: api.description,
    required: version.specRequired ? ['spec'] : undefined,
    properties: {
      apiVersion: { type: 'string', description: 'The group and version of this object.' },
      kind: { type: 'string', description: 'The kind of this object.' },
      metadata: { type: 'object' },
      spec: withoutOurKeywords(toJsonSchema(version.spec)),
      ...(version.status && { status: withoutOurKeywords(toJsonSchema(version.status)) }),
    },
  };
}

function withoutOurKeywords(node: JsonSchema): JsonSchema {
  const kept = Object.entries(node).filter(([keyword]) => !keyword.startsWith('x-moorage-'));
  return mapChildren(Object.fromEntries(kept), withoutOurKeywords);
}
