import { isIPv4 } from 'node:net';
import { digest } from '../../../common/json.ts';
import { isDeleting } from '../../../kube/objects.ts';
import type { OpenStackServerSpec } from '../../api/kinds.ts';
import { isUnseen } from '../../family/index.ts';
import { serverSpecFor } from '../../server/spec.ts';
import { hasBastionAddress } from '../spec.ts';
import { childIn, roles, type Inputs } from '../state.ts';
import { allocation, association, ownAddress } from './addresses.ts';
import { later, MADE_FROM, placeFor, type Step } from './step.ts';
import { usableSubnets } from './subnets.ts';

export function bastionSteps(inputs: Inputs): Step[] {
  if (!inputs.spec.bastion?.enabled || !inputs.spec.bastion.spec) return [];
  const refusal = inputs.found.bastionRefusal;
  if (refusal) {
    const present = [roles.bastion, roles.bastionAddress, roles.bastionAssociation];
    return present.map((role) => ({ ...placeFor(inputs, role), problem: refusal }));
  }
  const server = serverStep(inputs);
  if (!hasBastionAddress(inputs.spec)) return [server];
  const address = addressSteps(inputs);
  // An address comes off a port before either of them goes.
  const isLeaving = [server, ...address].some(({ replaces }) => replaces);
  return [
    server,
    ...address,
    isLeaving ? { ...awaitingBastion(inputs), replaces: true } : associationStep(inputs),
  ];
}

/** The bastion that the spec asks for. Undefined until the cluster has what it is made from. */
function desiredBastion(inputs: Inputs) {
  const { spec, status } = inputs;
  const { identityRef, primarySubnet, bastion: { availabilityZone, spec: machineSpec } = {} } = spec;
  const groupId = status.bastionSecurityGroup?.id;
  const subnets = usableSubnets(inputs);
  if (!machineSpec || !status.network || !subnets || (spec.managedSecurityGroups && !groupId))
    return undefined;
  // A bastion is needed most when something is wrong, so it does not wait for its zone's subnet as a machine does.
  const managedSubnets = spec.managedSubnets?.slice(0, subnets.length);
  const networkId = status.network.id;
  return {
    madeFrom: digest({ machineSpec, availabilityZone, primarySubnet, groupId, networkId }, 16),
    spec: serverSpecFor({
      machineSpec,
      identityRef,
      tags: [...(machineSpec.tags ?? []), ...(spec.tags ?? [])],
      availabilityZone,
      defaultSecurityGroupId: groupId,
      cluster: { spec: { ...spec, managedSubnets }, status },
    }),
  };
}

/** The spec of the bastion that is to take the place of the present one, if that is out of date. */
export function bastionReplacement(inputs: Inputs): OpenStackServerSpec | undefined {
  const madeFrom = childIn(inputs, roles.bastion)?.metadata.annotations?.[MADE_FROM];
  const desired = inputs.spec.bastion?.enabled ? desiredBastion(inputs) : undefined;
  return madeFrom !== undefined && madeFrom !== desired?.madeFrom ? desired?.spec : undefined;
}

/** A bastion holds nothing, so one that somebody deletes is replaced, like one whose spec has changed. */
function serverStep(inputs: Inputs): Step {
  const desired = desiredBastion(inputs);
  if (!desired) return later(inputs, roles.bastion, "the cluster's network and security groups");
  const existing = childIn(inputs, roles.bastion);
  const { identityRef } = inputs.spec;
  return {
    ...placeFor(inputs, roles.bastion),
    spec: { ...(existing?.spec ?? desired.spec), identityRef, tags: desired.spec.tags },
    annotations: { [MADE_FROM]: desired.madeFrom },
    replaces: bastionReplacement(inputs) !== undefined || (existing !== undefined && isDeleting(existing)),
  };
}

function addressSteps(inputs: Inputs): Step[] {
  const role = roles.bastionAddress;
  const [asked, child] = [inputs.spec.bastion?.floatingIP, childIn(inputs, role)];
  // One whose address is not known may be the very one that is asked for, as it is right after a move.
  if (asked && child && ownAddress(inputs, role) !== asked)
    return [{ ...later(inputs, role, "the bastion's former address to go"), replaces: !isUnseen(child) }];
  return allocation(inputs, role, inputs.found.bastionAddress ?? (asked ? { address: asked } : undefined));
}

function awaitingBastion(inputs: Inputs): Step {
  return later(inputs, roles.bastionAssociation, 'the bastion');
}

function associationStep(inputs: Inputs): Step {
  const { status } = inputs;
  const server = childIn(inputs, roles.bastion);
  const { ready, resolved, resources } = server?.status ?? {};
  const place = resolved?.ports?.findIndex(({ networkID }) => networkID === status.network?.id) ?? 0;
  const portId = resources?.ports?.[Math.max(place, 0)]?.id;
  // Until all the ports are listed, a place in the list may be another's.
  const hasAllPorts = resources?.ports?.length === resolved?.ports?.length;
  if (!ready || !portId || !hasAllPorts) return awaitingBastion(inputs);
  const { ip = '' } = status.bastion ?? {};
  return association(inputs, 'bastion', portId, isIPv4(ip) ? ip : undefined);
}
