import { z } from 'zod';
import { listBy } from '../../../engine/schema.ts';
import { flag, optional, required, string, stringList, stringSet } from './fields.ts';
import { networkParam, qosPolicyParam, securityGroupParam, subnetParam } from './params.ts';

const addressPair = z.object({
  ipAddress: required('An address or a CIDR.'),
  macAddress: string("The MAC address that goes with it. By default the port's own."),
});

const valueSpec = z.object({
  name: required('Tells this entry from the others. Not sent to Neutron.'),
  key: required('The attribute of the port.'),
  value: required('Its value.'),
});

const bindingProfile = z.object({
  ovsHWOffload: flag('Ask for Open vSwitch hardware offload.'),
  trustedVF: flag('Ask for a trusted SR-IOV virtual function.'),
});

/** What reads the same in a spec and once it is resolved. */
const settings = {
  description: string('The description of the port.'),
  adminStateUp: flag('Whether the port passes traffic. By default it does.'),
  macAddress: string('The MAC address. By default Neutron picks one.'),
  allowedAddressPairs: optional(z.array(addressPair), 'Further addresses that the port may send from.'),
  hostID: string('The host to bind the port to.'),
  vnicType: string('The kind of virtual NIC, such as `normal`, `direct` or `baremetal`.'),
  profile: optional(bindingProfile, 'Settings for the driver that binds the port.'),
  enablePortSecurity: flag('Whether security groups and anti-spoofing apply. By default as on the network.'),
  propagateUplinkStatus: flag('Whether a virtual function follows the link state of its physical one.'),
  valueSpecs: optional(listBy(['name'], valueSpec), 'Further attributes to send when creating the port.'),
};

/** The older spelling of `enablePortSecurity`. */
export const disablePortSecurity = flag(
  'Turn off security groups and anti-spoofing. By default as on the network.',
);

const ipAddress = string('The address. By default Neutron picks a free one.');

export const portOptions = z.object({
  network: optional(
    networkParam,
    "The port's network. By default that of the subnets in `fixedIPs`, or else the cluster's.",
  ),
  nameSuffix: string("Ends the port's name, after the server's. By default the port's place in the list."),
  fixedIPs: optional(
    z.array(z.object({ subnet: optional(subnetParam, 'The subnet to take the address from.'), ipAddress })),
    'The addresses of the port, all on its network.',
  ),
  securityGroups: optional(z.array(securityGroupParam), "Groups to use in place of the machine's."),
  qosPolicy: optional(qosPolicyParam, "The port's QoS policy. By default its network's applies."),
  tags: optional(stringSet, "Tags for the port and its trunk, besides the machine's and the cluster's."),
  trunk: flag("Whether the port is the parent of a trunk. By default the machine's `trunk` decides."),
  ...settings,
});

export const resolvedPort = z.object({
  name: required('The name of the port.'),
  networkID: required('The ID of its network.'),
  fixedIPs: optional(
    z.array(z.object({ subnet: string('The ID of the subnet.'), ipAddress })),
    'The addresses asked for.',
  ),
  securityGroups: optional(stringList, 'The IDs of its security groups.'),
  qosPolicyID: string('The ID of its QoS policy.'),
  tags: optional(stringSet, 'All of its tags.'),
  trunk: flag('Whether it is the parent of a trunk.'),
  ...settings,
});
