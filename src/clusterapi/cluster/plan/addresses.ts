// The floating IPs of the API and the bastion. Each is a child, unless the spec names one that exists.
import type { floatingIpAssociation } from '../../../resources/network/floating-ip-association.ts';
import type { floatingIp } from '../../../resources/network/floating-ip.ts';
import { isSettled } from '../../family/causes.ts';
import { childIn, nameOf, roles, type NamedAddress, type Role, type Situation } from '../situation.ts';
import { isNamedAddress } from '../wishes.ts';
import { byId, envelope, impossible, later, neutronTags, step, type Inputs, type Step } from './step.ts';

export type AddressRole = Role<typeof floatingIp>;

/** The address of a FloatingIP child, which its spec may know before its status does. */
export function ownAddress(situation: Situation, role: AddressRole): string | undefined {
  const child = childIn(situation, role);
  return child?.status?.resource?.floatingIP ?? child?.spec.resource?.floatingIP;
}

/** `wanted` with no ID is allocated at that address. With nothing wanted, Neutron chooses. */
export function allocation(inputs: Inputs, role: AddressRole, wanted: NamedAddress | undefined): Step[] {
  if (wanted?.id) return [];
  const { spec, found, names } = inputs;
  if (!found.externalNetwork) {
    return [impossible(inputs, role, 'a floating IP is needed, and the cloud has no external network')];
  }
  const existing = childIn(inputs, role)?.spec.resource;
  return [
    step(inputs, role, {
      ...envelope(inputs, { onDelete: isNamedAddress(spec, wanted?.address) ? 'detach' : 'delete' }),
      resource: {
        description: names.description,
        tags: neutronTags(inputs),
        floatingNetworkRef: existing?.floatingNetworkRef ?? byId(found.externalNetwork.id),
        floatingIP: wanted?.address,
      },
    }),
  ];
}

interface Loan {
  role: Role<typeof floatingIpAssociation>;
  lender: AddressRole;
  borrowed: NamedAddress | undefined;
  portId: string;
  fixedIP?: string;
}

export function association(inputs: Inputs, { role, lender, borrowed, portId, fixedIP }: Loan): Step {
  const existing = childIn(inputs, role);
  const joined = childIn(inputs, roles.routerInterface);
  // Neutron refuses it until the port is routed to the external network.
  if (!existing && inputs.spec.managedSubnets?.length && !isSettled(joined)) {
    return later(inputs, role, 'the subnet to be joined to its router');
  }
  const ends = {
    floatingIPRef: borrowed?.id ? byId(borrowed.id) : nameOf(inputs, lender),
    portRef: byId(portId),
  };
  const had: Record<string, unknown> | undefined = existing && { ...existing.spec };
  const replaces = had && (had.floatingIPRef !== ends.floatingIPRef || had.portRef !== ends.portRef);
  const spec = { ...envelope(inputs), ...ends, fixedIP };
  return { ...step(inputs, role, spec), replaces };
}
