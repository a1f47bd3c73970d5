// The floating IPs of the API and the bastion. Each is a child, unless the spec names one that exists.
import * as kinds from '../../child-kinds.ts';
import { byId, isSettled } from '../../family/index.ts';
import { isNamedAddress } from '../spec.ts';
import {
  childIn,
  nameOf,
  roles,
  type ClusterState,
  type Inputs,
  type NamedAddress,
  type Role,
} from '../state.ts';
import { impossible, later, neutronTags, step, type Step } from './step.ts';
import { usableSubnets } from './subnets.ts';

type AddressRole = Role<typeof kinds.floatingIp>;

/** The address of a FloatingIP child, which its spec may know before its status does. */
export function ownAddress(state: ClusterState, role: AddressRole): string | undefined {
  const child = childIn(state, role);
  return child?.status?.resource?.floatingIP ?? child?.spec.resource?.floatingIP;
}

/** `wanted` with no ID is allocated at that address. With nothing wanted, Neutron chooses. */
export function allocation(inputs: Inputs, role: AddressRole, wanted: NamedAddress | undefined): Step[] {
  if (wanted?.id) return [];
  const { spec, found, names } = inputs;
  if (!found.externalNetwork) {
    return [impossible(inputs, role, 'a floating IP is needed, and the cloud has no external network')];
  }
  const resource = {
    description: names.description,
    tags: neutronTags(inputs),
    floatingNetworkRef:
      childIn(inputs, role)?.spec.resource?.floatingNetworkRef ?? byId(found.externalNetwork.id),
    floatingIP: wanted?.address,
  };
  return [
    step(
      inputs,
      role,
      { resource },
      { onDelete: isNamedAddress(spec, wanted?.address) ? 'detach' : 'delete' },
    ),
  ];
}

/** Puts the API's or the bastion's address on a port. */
export function association(inputs: Inputs, user: 'api' | 'bastion', portId: string, fixedIP?: string): Step {
  const role = roles[`${user}Association`];
  const existing = childIn(inputs, role);
  // Neutron refuses it until the port is routed to the external network.
  const subnets = inputs.spec.managedSubnets?.slice(0, usableSubnets(inputs)?.length) ?? [];
  if (!existing && !subnets.every((_, n) => isSettled(childIn(inputs, roles.interfaceAt(n)))))
    return later(inputs, role, 'the subnet to be joined to its router');
  const borrowed = inputs.found[`${user}Address`]?.id;
  const floatingIPRef = borrowed ? byId(borrowed) : nameOf(inputs, roles[`${user}Address`]);
  const portRef = byId(portId);
  const had: Record<string, unknown> | undefined = existing && { ...existing.spec };
  const replaces = had && (had.floatingIPRef !== floatingIPRef || had.portRef !== portRef);
  return { ...step(inputs, role, { floatingIPRef, portRef, fixedIP }), replaces };
}
