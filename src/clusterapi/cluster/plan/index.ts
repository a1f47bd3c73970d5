// From a cluster's spec to the children that it needs. Nothing here reads or writes anything.
import type { Inputs } from '../state.ts';
import { bastionSteps } from './bastion.ts';
import { endpointSteps } from './endpoint.ts';
import { groupSteps } from './groups.ts';
import { networkSteps, routerSteps } from './network.ts';
import type { Step } from './step.ts';

const PARTS = {
  NetworkReady: networkSteps,
  RouterReady: routerSteps,
  SecurityGroupsReady: groupSteps,
  APIEndpointReady: endpointSteps,
  BastionReady: bastionSteps,
};

export function planCluster(inputs: Inputs): Step[] {
  return Object.entries(PARTS).flatMap(([condition, stepsOf]) =>
    stepsOf(inputs).map((each) => ({ ...each, condition })),
  );
}
