import { z } from 'zod';
import { causeList } from '../../../engine/published-causes.ts';
import { clusterResources } from './cluster-status.ts';
import { integer, olderConditions, optional, stringList } from './fields.ts';
import { identityRef, networkParam } from './params.ts';

export const poolSpec = z.object({
  identityRef: identityRef.describe('The credentials to use.'),
  floatingIPNetwork: optional(networkParam, 'The external network. Needed if the cloud has more than one.'),
  preAllocatedFloatingIPs: optional(
    stringList,
    'Existing addresses to hand out first. They are never deleted.',
  ),
  maxIPs: integer('Allocate no more once this many addresses are claimed. By default there is no limit.'),
  reclaimPolicy: z
    .enum(['Retain', 'Delete'])
    .describe('Whether a released address is kept for the next claim or given back to the cloud.'),
});

export const poolStatus = z.object({
  conditions: olderConditions,
  causes: causeList,
  claimedIPs: stringList.default([]).describe('The addresses that a claim holds.'),
  availableIPs: stringList.default([]).describe('The addresses that wait for a claim.'),
  failedIPs: optional(stringList, 'Addresses that could not be used.'),
  floatingIPNetwork: clusterResources(stringList).externalNetwork.describe(
    'The network that the addresses are on.',
  ),
});
