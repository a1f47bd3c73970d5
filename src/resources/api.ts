// The CRD of a resource kind.
import { z } from 'zod';
import type { ApiDefinition, Column } from '../engine/crd.ts';
import { rule, text } from '../engine/schema.ts';
import { cloudCredentialsRef, managedOptions, resyncPeriod, specSchema, statusSchema } from './envelope.ts';
import { frozenOnceMade } from './freezing.ts';
import type { ResourceKind } from './kind.ts';

export function apiOf(kind: ResourceKind): ApiDefinition {
  const {
    description,
    spec,
    importing,
    status,
    flat,
    changes,
    specRules = [],
    columns = [],
  } = kind.definition;
  const { id = text(0, 36).meta({ format: 'uuid' }) } = importing;
  const whole = flat
    ? spec
        .extend({
          cloudCredentialsRef: cloudCredentialsRef.optional(),
          managedOptions: managedOptions.optional(),
          resyncPeriod: resyncPeriod.optional(),
        })
        .describe('What is asked for.')
    : specSchema(spec, importing.filter, id || undefined);
  const resource = z.object(status).optional().describe('The resource as the cloud has it.');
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
        status: statusSchema({ ...(!flat && { resource }), ...changes.reports }),
        columns: [ID, ...columns, ...STATE],
        refine: (root) => frozenOnceMade(kind, root),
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
