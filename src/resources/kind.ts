import type { z } from 'zod';
import type { ApiDefinition, Column } from '../engine/crd.ts';
import { rule, text, toJsonSchema } from '../engine/schema.ts';
import type { Kind } from '../kube/objects.ts';
import type { Attributes, Resource } from '../openstack/collection.ts';
import type { Definition } from './definition.ts';
import {
  cloudCredentialsRef,
  managedOptions,
  resyncPeriod,
  specSchema,
  statusSchema,
  type Envelope,
  type ResourceObject,
} from './envelope.ts';
import { refMapOf, referencesIn, type Reference, type RefMap } from './refs.ts';

export const ORC_GROUP = 'openstack.k-orc.cloud';

/** A definition, and what follows from it. It serves wherever a `Kind` does. */
export interface ResourceKind<T extends ResourceObject = ResourceObject> extends Kind<T> {
  definition: Definition;
  /** On an object of this kind it protects the resource. On another object it is this kind's guard. */
  finalizer: string;
  refs: { resource: RefMap | undefined; filter: RefMap | undefined };
}

export function defineResource<
  S extends z.ZodObject,
  F extends z.ZodObject,
  O extends z.ZodObject,
  W extends Resource,
>(definition: Definition<S, F, O, W>): ResourceKind<ResourceObject<z.input<S>, z.input<F>, z.output<O>>> {
  const { kind, group = ORC_GROUP, plural = `${kind.toLowerCase()}s`, spec, filter } = definition;
  return {
    group,
    version: 'v1alpha1',
    kind,
    plural,
    namespaced: true,
    definition: definition as Definition<z.ZodObject, z.ZodObject, z.ZodObject, W>,
    finalizer: `${group}/${kind.toLowerCase()}`,
    refs: { resource: refMapOf(toJsonSchema(spec)), filter: refMapOf(toJsonSchema(filter)) },
  };
}

/** An object's spec in the usual shape, even where its kind is flat. */
export function envelopeOf(kind: ResourceKind, { spec }: ResourceObject): Envelope {
  if (!kind.definition.flat) return spec;
  const { cloudCredentialsRef: credentials, managedOptions: options, resyncPeriod: period, ...fields } = spec;
  const resource: Attributes = fields;
  return { cloudCredentialsRef: credentials, managedOptions: options, resyncPeriod: period, resource };
}

const CREDENTIALS = {
  target: 'Secret',
  path: '.secretName',
  guard: true,
  needs: 'id',
  immutable: false,
} as const;

/** Everything that an object names, its credentials first. What an import's filter names is never guarded. */
export function referencesOf(kind: ResourceKind, object: ResourceObject): Reference[] {
  const spec = envelopeOf(kind, object);
  const name = spec.cloudCredentialsRef?.secretName;
  return [
    ...(name ? [{ ...CREDENTIALS, name }] : []),
    ...referencesIn(kind.refs.resource, spec.resource),
    ...referencesIn(kind.refs.filter, spec.import?.filter).map((use) => ({ ...use, guard: false })),
  ];
}

export function apiOf(kind: ResourceKind): ApiDefinition {
  const {
    description,
    spec,
    filter,
    status,
    flat,
    moreStatus,
    specRules = [],
    columns = [],
  } = kind.definition;
  const { importId = text(0, 36).meta({ format: 'uuid' }) } = kind.definition;
  const whole = flat
    ? spec
        .extend({
          cloudCredentialsRef: cloudCredentialsRef.optional(),
          managedOptions: managedOptions.optional(),
          resyncPeriod: resyncPeriod.optional(),
        })
        .describe('What is asked for.')
    : specSchema(spec, filter, importId || undefined);
  const resource = status.optional().describe('The resource as the cloud has it.');
  return {
    kind,
    description,
    categories: ['openstack'],
    labels: { 'clusterctl.cluster.x-k8s.io': '' },
    versions: [
      {
        name: kind.version,
        specRequired: true,
        spec: specRules.reduce((ruled, [cel, message]) => rule(ruled, cel, message), whole),
        status: statusSchema({ ...(!flat && { resource }), ...moreStatus }),
        columns: [ID, ...columns, ...STATE],
      },
    ],
  };
}

const ID: Column = { name: 'ID', jsonPath: '.status.id', description: 'The ID in OpenStack.' };

const STATE: Column[] = [
  {
    name: 'Available',
    jsonPath: ".status.conditions[?(@.type=='Available')].status",
    description: 'Whether the resource can be used.',
  },
  {
    name: 'Message',
    jsonPath: ".status.conditions[?(@.type=='Progressing')].message",
    description: 'What is awaited, or what failed.',
  },
  { name: 'Age', jsonPath: '.metadata.creationTimestamp', type: 'date', description: "The object's age." },
];
