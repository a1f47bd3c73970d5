import { isIPv4 } from 'node:net';
import { digest } from '../../../common/json.ts';
import { isDeleting } from '../../../kube/objects.ts';
import type { OpenStackMachineSpec } from '../../api/kinds.ts';
import { isUnseen } from '../../family/causes.ts';
import { serverSpecFor } from '../../server/spec.ts';
import { childIn, roles } from '../situation.ts';
import { hasBastionAddress } from '../wishes.ts';
import { allocation, association, ownAddress } from './addresses.ts';
import { later, step, type Inputs, type Step } from './step.ts';

/** On the bastion: a digest of what it was made from. Its spec will not do, as other releases spell it otherwise. */
const MADE_FROM = 'moorage.dev/made-from';

export function bastionSteps(inputs: Inputs): Step[] {
  const { enabled, spec: machineSpec } = inputs.spec.bastion ?? {};
  if (!enabled || !machineSpec) return [];
  const server = serverStep(inputs, machineSpec);
  if (!hasBastionAddress(inputs.spec)) return [server];
  const address = addressSteps(inputs);
  // An address comes off a port before either of them goes.
  const isLeaving = [server, ...address].some(({ replaces }) => replaces);
  return [server, ...address, isLeaving ? { ...awaitingBastion(inputs), replaces: true } : loanStep(inputs)];
}

/** A bastion holds nothing, so one that somebody deletes is replaced, like one whose spec has changed. */
function serverStep(inputs: Inputs, machineSpec: OpenStackMachineSpec): Step {
  const { spec, status } = inputs;
  const groupId = status.bastionSecurityGroup?.id;
  if (!status.network?.subnets?.length || (spec.managedSecurityGroups && !groupId)) {
    return later(inputs, roles.bastion, "the cluster's network and security groups");
  }
  const { identityRef, primarySubnet, bastion: { availabilityZone } = {} } = spec;
  const madeFrom = digest(
    { machineSpec, availabilityZone, primarySubnet, groupId, networkId: status.network.id },
    16,
  );
  const existing = childIn(inputs, roles.bastion);
  const wanted =
    existing?.spec ??
    serverSpecFor({
      machineSpec,
      identityRef,
      tags: [...(machineSpec.tags ?? []), ...(spec.tags ?? [])],
      availabilityZone,
      defaultSecurityGroupId: groupId,
      cluster: { spec, status },
    });
  const isOutdated = (existing?.metadata.annotations?.[MADE_FROM] ?? madeFrom) !== madeFrom;
  return {
    ...step(inputs, roles.bastion, { ...wanted, identityRef }),
    annotations: { [MADE_FROM]: madeFrom },
    replaces: isOutdated || (existing !== undefined && isDeleting(existing)),
  };
}

function addressSteps(inputs: Inputs): Step[] {
  const role = roles.bastionAddress;
  const asked = inputs.spec.bastion?.floatingIP;
  const had = ownAddress(inputs, role);
  if (asked && childIn(inputs, role) && had !== asked) {
    // One whose address is not known may be the very one that is asked for, as it is right after a move.
    const isKnown = !isUnseen(childIn(inputs, role));
    return [{ ...later(inputs, role, "the bastion's former address to go"), replaces: isKnown }];
  }
  return allocation(inputs, role, inputs.found.bastionAddress ?? (asked ? { address: asked } : undefined));
}

function awaitingBastion(inputs: Inputs): Step {
  return later(inputs, roles.bastionAssociation, 'the bastion');
}

function loanStep(inputs: Inputs): Step {
  const { status, found } = inputs;
  const server = childIn(inputs, roles.bastion);
  const { ready, resolved, resources } = server?.status ?? {};
  const place = resolved?.ports?.findIndex(({ networkID }) => networkID === status.network?.id) ?? 0;
  const portId = resources?.ports?.[Math.max(place, 0)]?.id;
  // Until all the ports are listed, a place in the list may be another's.
  const hasAllPorts = resources?.ports?.length === resolved?.ports?.length;
  if (!ready || !portId || !hasAllPorts) return awaitingBastion(inputs);
  const { ip = '' } = status.bastion ?? {};
  return association(inputs, {
    role: roles.bastionAssociation,
    lender: roles.bastionAddress,
    borrowed: found.bastionAddress,
    portId,
    fixedIP: isIPv4(ip) ? ip : undefined,
  });
}
