// What every resource object has around its kind's own fields.
import { z } from 'zod';
import { conditionList } from '../engine/conditions.ts';
import { causeList } from '../engine/published-causes.ts';
import { dateTime, immutable, rule, setOf, text } from '../engine/schema.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { Attributes } from '../openstack/collection.ts';
import { ownership } from './ownership.ts';

export const cloudCredentialsRef = rule(
  z.object({
    cloudName: text(1, 256).describe('The entry of clouds.yaml to use.'),
    secretName: text(1, 253)
      .optional()
      .describe(
        'A Secret in this namespace with a `clouds.yaml` key, and a `cacert` key if the cloud needs one.',
      ),
    clusterIdentityName: text(1, 253)
      .optional()
      .describe('An OpenStackClusterIdentity to use instead. Only the parts of a cluster or a machine may.'),
    region: text(1, 255).optional().describe('The region, in place of the one in clouds.yaml.'),
  }),
  'has(self.secretName) != has(self.clusterIdentityName)',
  'exactly one of secretName and clusterIdentityName must be specified',
).describe('The credentials for OpenStack.');

/** The operations that stop or wipe a workload. An object allows each by name. */
const disruption = z.enum(['Resize', 'Rebuild']);

export const managedOptions = z
  .object({
    onDelete: z
      .enum(['delete', 'detach'])
      .default('delete')
      .describe('Whether deleting the object deletes the resource, or only takes the mark off it.'),
    onLoss: z
      .enum(['recreate', 'fail'])
      .optional()
      .describe(
        'What a spec change or a resync does about a resource that has vanished. The default is to recreate it.',
      ),
    foreignItems: z
      .enum(['remove', 'keep'])
      .optional()
      .describe(
        'What a repair does with the tags, attachments and other list items that somebody else added. ' +
          'The default is to remove them.',
      ),
    allowDisruption: setOf(disruption)
      .max(16)
      .optional()
      .describe(
        'The changes that may interrupt a running workload. Without its name here, an edit that needs one is refused. ' +
          "`Resize` lets a Server's `flavorRef` change, and `Rebuild` its `imageRef`, which wipes its root disk.",
      ),
  })
  .describe('How a managed resource is treated.');

export const resyncPeriod = rule(
  z.string(),
  "self.matches('^(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$')",
  'must be a duration such as 30s, 10m or 1h30m',
).describe('How often drift is repaired, such as `10m`. 0 means never. The default is set on the operator.');

const POLICY_RULES = [
  [
    "self.managementPolicy == 'managed' ? has(self.resource) : true",
    'resource must be specified when policy is managed',
  ],
  [
    "self.managementPolicy == 'managed' ? !has(self.__import__) : true",
    'import may not be specified when policy is managed',
  ],
  [
    "self.managementPolicy == 'unmanaged' ? !has(self.resource) : true",
    'resource may not be specified when policy is unmanaged',
  ],
  [
    "self.managementPolicy == 'unmanaged' ? has(self.__import__) : true",
    'import must be specified when policy is unmanaged',
  ],
  [
    "has(self.managedOptions) ? self.managementPolicy == 'managed' : true",
    'managedOptions may only be provided when policy is managed',
  ],
] as const;

export function specSchema(
  resource: z.ZodType,
  filter: z.ZodType,
  importId: z.ZodType | undefined,
): z.ZodType {
  const spec = z.object({
    cloudCredentialsRef,
    managementPolicy: immutable(z.enum(['managed', 'unmanaged']))
      .default('managed')
      .describe(
        'A managed resource is created, updated and deleted. An unmanaged one is only imported and observed.',
      ),
    managedOptions: managedOptions.optional(),
    resource: resource.optional().describe('The resource as it should be. Only for a managed object.'),
    import: z
      .object({
        ...(importId && { id: importId.optional().describe('The ID of the resource. It must exist.') }),
        filter: filter
          .meta({ minProperties: filter.meta()?.minProperties ?? 1 })
          .optional()
          .describe('Must match exactly one resource. While it matches none, the object waits.'),
      })
      .meta({ minProperties: 1, ...(importId && { maxProperties: 1 }) })
      .optional()
      .describe('The existing resource to observe. Only for an unmanaged object.'),
    resyncPeriod: resyncPeriod.optional(),
  });
  return POLICY_RULES.reduce((ruled, [cel, message]) => rule(ruled, cel, message), spec).describe(
    'What is asked for.',
  );
}

export const MAX_DRIFT = 32;

const difference = z.object({
  field: z.string().describe('The attribute, as OpenStack names it.'),
  paths: z.array(text(0, 128)).max(8).optional().describe('The fields of the spec that ask for it.'),
  desired: z.string().describe('What the spec asks for.'),
  actual: z.string().describe('What the cloud has.'),
});

const commonStatus = z.object({
  conditions: conditionList
    .optional()
    .describe(
      'Available says whether the resource can be used. Progressing says what is awaited or what failed.',
    ),
  causes: causeList,
  id: z.string().optional().describe('The ID of the resource in OpenStack.'),
  lastSyncTime: dateTime().optional().describe('When the spec was last applied, or a resync last ran.'),
  drift: z.array(difference).max(MAX_DRIFT).optional().describe('Where the resource differs from the spec.'),
  appliedDigest: z.string().optional().describe('A digest of the last spec that was applied in full.'),
  ownership: ownership
    .optional()
    .describe('What the object knows of its resource. An annotation holds a copy.'),
});

export function statusSchema(more: z.ZodRawShape): z.ZodType {
  return commonStatus.extend(more).describe('What was last observed.');
}

export type CredentialsRef = z.infer<typeof cloudCredentialsRef>;
export type ManagedOptions = z.input<typeof managedOptions>;
export type Drift = z.infer<typeof difference>;

export interface Envelope<Spec = Attributes, Filter = Attributes> {
  cloudCredentialsRef?: CredentialsRef;
  managementPolicy?: 'managed' | 'unmanaged';
  managedOptions?: ManagedOptions;
  resource?: Spec;
  import?: { id?: string; filter?: Filter };
  resyncPeriod?: string;
}

export type ResourceStatus<Observed = Attributes> = z.infer<typeof commonStatus> & { resource?: Observed };

export interface ResourceObject<
  Spec = Attributes,
  Filter = Attributes,
  Observed = Attributes,
> extends KubeObject {
  spec: Envelope<Spec, Filter>;
  status?: ResourceStatus<Observed>;
}
