// From a description to a kind that the operator serves.
import { z } from 'zod';
import { isEditOnly, isImmutable, toJsonSchema } from '../engine/schema.ts';
import type { Kind } from '../kube/objects.ts';
import type { Attributes, RelationCollection, Resource } from '../openstack/collection.ts';
import { rowsOf, type Row } from './attributes.ts';
import type { Changes, Commands, Creation, Deletion, Description, State } from './definition.ts';
import type { Envelope, ResourceObject } from './envelope.ts';
import { refMapOf, referencesIn, type Reference, type RefMap } from './refs.ts';
import { seenIn } from './seen.ts';

export const ORC_GROUP = 'openstack.k-orc.cloud';

type AnySpec = Attributes & { name: string };
type AnyDescription = Description<z.ZodObject, z.ZodObject, z.ZodRawShape, Resource>;

/** A description as the lifecycle reads it: with every group present, and without the types of its own kind. */
export interface Definition extends Pick<
  AnyDescription,
  'description' | 'columns' | 'collection' | 'spec' | 'specRules' | 'importing'
> {
  attributes: readonly Row[];
  status: z.ZodRawShape;
  state: State<Resource>;
  creation: Creation<AnySpec, Attributes, Resource>;
  changes: Changes<AnySpec, Resource>;
  deletion: Deletion<Resource>;
  commands: Commands<AnySpec, Attributes, Resource>;
  relation?: Relation;
  /** Set where the fields stand directly in `spec`, with no import and no `status.resource`. */
  flat?: { credentialsFrom: string };
}

/** What has no mark, and is known by its ends. */
export interface Relation {
  keyOf(attributes: Attributes): string;
  /** The key, by the status that ORC left. Undefined where that does not tell. */
  inheritedKey(status: Attributes): string | undefined;
}

/** A definition, and what follows from it. It serves wherever a `Kind` does. */
export interface ResourceKind<T extends ResourceObject = ResourceObject> extends Kind<T> {
  definition: Definition;
  /** On an object of this kind it protects the resource. On another object it is this kind's guard. */
  finalizer: string;
  refs: { resource: RefMap | undefined; filter: RefMap | undefined };
  /** The fields of the spec that no resync applies. Admission refuses a change to them, but for those that an edit applies. */
  immutableFields: readonly string[];
  editOnlyFields: readonly string[];
  defaults: Attributes;
}

type KindOf<S extends z.ZodObject, F extends z.ZodObject, O extends z.ZodRawShape> = ResourceKind<
  ResourceObject<z.input<S>, z.input<F>, z.output<z.ZodObject<O>>>
>;

export function defineResource<
  S extends z.ZodObject,
  F extends z.ZodObject,
  O extends z.ZodRawShape,
  W extends Resource,
>(description: Description<S, F, O, W>): KindOf<S, F, O> {
  return kindOf(description, {});
}

type RelationDescription<
  S extends z.ZodObject,
  F extends z.ZodObject,
  O extends z.ZodRawShape,
  W extends Resource,
> = Omit<Description<S, F, O, W>, 'collection' | 'importing' | 'status'> & {
  collection: RelationCollection<W>;
} & (
    | {
        /** The fields stand directly in `spec`. Without credentials of its own, it uses those of this end's object. */
        credentialsFrom: keyof z.input<S> & string;
      }
    | (Pick<Description<S, F, O, W>, 'importing' | 'status'> & {
        inheritedKey(status: z.output<z.ZodObject<O>>): string | undefined;
      })
  );

/** A kind for what only joins other resources. It carries no mark, and several objects may share one. */
export function defineRelation<
  S extends z.ZodObject,
  W extends Resource,
  F extends z.ZodObject = z.ZodObject<Record<never, never>>,
  O extends z.ZodRawShape = Record<never, never>,
>(description: RelationDescription<S, F, O, W>): KindOf<S, F, O> {
  const keyOf = (ends: Attributes) => description.collection.idFromEnds(ends);
  if (!('credentialsFrom' in description)) {
    return kindOf(description, {
      relation: {
        keyOf,
        inheritedKey: (status) => description.inheritedKey(status as z.output<z.ZodObject<O>>),
      },
    });
  }
  const importing = { filter: z.object({}) as F, wanted: () => ({}) };
  return kindOf(
    { ...description, importing, status: () => ({}) as O },
    {
      relation: { keyOf, inheritedKey: () => undefined },
      flat: { credentialsFrom: description.credentialsFrom },
    },
  );
}

function kindOf<S extends z.ZodObject, F extends z.ZodObject, O extends z.ZodRawShape, W extends Resource>(
  typed: Description<S, F, O, W>,
  more: Pick<Definition, 'relation' | 'flat'>,
): KindOf<S, F, O> {
  // The lifecycle hands each hook only the spec and the resources of its own kind.
  const given: object = typed;
  const description = given as AnyDescription;
  const { kind, group = ORC_GROUP, plural = `${kind.toLowerCase()}s`, spec, importing } = description;
  const { state = {}, creation = {}, changes = {}, deletion = {}, commands = {} } = description;
  const schema = toJsonSchema(spec);
  const fields = Object.entries(schema.properties ?? {});
  const immutableFields = fields.flatMap(([name, field]) =>
    isImmutable(schema) || isImmutable(field) ? name : [],
  );
  return {
    group,
    version: 'v1alpha1',
    kind,
    plural,
    namespaced: true,
    definition: {
      ...description,
      ...more,
      attributes: rowsOf(description.attributes, immutableFields),
      status: description.status(seenIn()),
      state,
      creation,
      changes,
      deletion,
      commands,
    },
    finalizer: `${group}/${kind.toLowerCase()}`,
    refs: { resource: refMapOf(schema), filter: refMapOf(toJsonSchema(importing.filter)) },
    immutableFields,
    editOnlyFields: fields.flatMap(([name, field]) => (isEditOnly(field) ? name : [])),
    defaults: Object.fromEntries(fields.map(([name, field]) => [name, field.default])),
  };
}

/** The path of the kind's own fields in a managed object. */
export function specPathOf({ definition }: ResourceKind): string {
  return definition.flat ? 'spec' : 'spec.resource';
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
