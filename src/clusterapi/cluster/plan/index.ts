// From a cluster's spec to the children that it needs. Nothing here reads or writes anything.
import { observe } from '../observe.ts';
import type { Found, Situation } from '../situation.ts';
import { bastionSteps } from './bastion.ts';
import { endpointSteps } from './endpoint.ts';
import { groupSteps } from './groups.ts';
import { networkSteps, routerSteps } from './network.ts';
import type { Inputs, Step } from './step.ts';

/** The steps, by the condition that tells of them. */
export type Plan = Record<
  'NetworkReady' | 'RouterReady' | 'SecurityGroupsReady' | 'APIEndpointReady' | 'BastionReady',
  Step[]
>;

export function inputsOf(situation: Situation, found: Found, syncPeriodMs: number): Inputs {
  return { ...situation, found, status: observe(situation, found), syncPeriodMs };
}

export function planCluster(inputs: Inputs): Plan {
  return {
    NetworkReady: networkSteps(inputs),
    RouterReady: routerSteps(inputs),
    SecurityGroupsReady: groupSteps(inputs),
    APIEndpointReady: endpointSteps(inputs),
    BastionReady: bastionSteps(inputs),
  };
}
