import { z } from 'zod';
import { atomic, flag, optional, required, stringList, stringMap } from './fields.ts';

const requirement = z.object({
  key: required('The label.'),
  operator: required('In, NotIn, Exists or DoesNotExist.'),
  values: optional(stringList, 'The values, for In and NotIn.'),
});

const labelSelector = atomic(
  z.object({
    matchLabels: optional(stringMap, 'Labels that must all be present, with these values.'),
    matchExpressions: optional(z.array(requirement), 'Tests that must all pass.'),
  }),
);

export const identitySpec = z.object({
  secretRef: z
    .object({ name: required('Its name.'), namespace: required('Its namespace.') })
    .describe('The Secret that has the key `clouds.yaml`, and may have `cacert`.'),
  namespaceSelector: optional(labelSelector, 'The namespaces that may use this identity. By default all.'),
  allowWorkloadCredentials: flag(
    "Whether clusters that use it may have a `workloadCredential`. Whoever reads Secrets in a cluster's namespace can then act with this identity's roles.",
  ),
});
