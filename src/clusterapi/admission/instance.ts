import type { OpenStackMachineSpec, OpenStackServerSpec } from '../api/kinds.ts';
import { inNewSpelling } from '../api/port-security.ts';
import { each, refuseEmpty, refuseIf } from './refusals.ts';
import * as check from './values.ts';

/**
 * What makes the spec of a machine, a bastion or a server impossible to build. A required field can be missing from
 * a stored one: CAPO dropped those that were empty.
 */
export function instanceFaults(spec: OpenStackMachineSpec | OpenStackServerSpec, at: string): string[] {
  return [
    ...flavorFaults(spec, at),
    ...(spec.image?.imageRef ? refuseEmpty(spec.image.imageRef.name, `${at}.image.imageRef.name`) : []),
    ...check.tags(spec.tags, `${at}.tags`, 'Nova'),
    ...check.atMost(128, 'items')(spec.serverMetadata, `${at}.serverMetadata`),
    ...each(spec.serverMetadata, `${at}.serverMetadata`, ({ key }, item) => refuseEmpty(key, `${item}.key`)),
    ...each(spec.additionalBlockDevices, `${at}.additionalBlockDevices`, ({ name, storage }, device) => [
      ...refuseEmpty(name, `${device}.name`),
      ...check.nameOfResource(name, `${device}.name`),
      ...refuseIf(
        spec.rootVolume && name === 'root',
        `${device}.name`,
        'cannot be "root" when rootVolume is set',
      ),
      ...refuseIf(
        !['Local', 'Volume'].includes(storage?.type),
        `${device}.storage.type`,
        'must be Local or Volume',
      ),
    ]),
    ...each(spec.ports, `${at}.ports`, (options, port) => [
      ...refuseIf(
        options.enablePortSecurity === false && options.securityGroups?.length,
        `${port}.securityGroups`,
        'cannot be set when port security is off',
      ),
      ...each(
        options.allowedAddressPairs,
        `${port}.allowedAddressPairs`,
        ({ ipAddress, macAddress }, pair) => [
          ...refuseEmpty(ipAddress, `${pair}.ipAddress`),
          ...check.addressOrCidr(ipAddress, `${pair}.ipAddress`),
          ...check.macAddress(macAddress, `${pair}.macAddress`),
        ],
      ),
      ...each(options.fixedIPs, `${port}.fixedIPs`, ({ subnet, ipAddress }, fixed) => [
        ...check.subnetParam(subnet, `${fixed}.subnet`),
        ...check.address(ipAddress, `${fixed}.ipAddress`),
      ]),
      ...refuseIf(
        options.qosPolicy && options.valueSpecs?.some(({ key }) => key === 'qos_policy_id'),
        `${port}.qosPolicy`,
        'cannot be set when valueSpecs has qos_policy_id',
      ),
      ...check.macAddress(options.macAddress, `${port}.macAddress`),
      ...check.nameOfResource(options.nameSuffix, `${port}.nameSuffix`),
      ...check.shortText(options.description, `${port}.description`),
      ...check.tags(options.tags, `${port}.tags`, 'Neutron'),
      ...each(options.valueSpecs, `${port}.valueSpecs`, ({ key }, item) => refuseEmpty(key, `${item}.key`)),
    ]),
  ];
}

export function bastionFaults(spec: OpenStackMachineSpec, at: string): string[] {
  return [
    ...instanceFaults(spec, at),
    ...refuseIf(
      spec.serverGroup?.policy,
      `${at}.serverGroup.policy`,
      'would make a group of one server: name a group by id or filter',
    ),
  ];
}

export function serverFaults(spec: OpenStackServerSpec): string[] {
  return [
    ...instanceFaults(inNewSpelling(spec), 'spec'),
    ...each(spec.ports, 'spec.ports', ({ enablePortSecurity, disablePortSecurity }, port) =>
      refuseIf(
        enablePortSecurity !== undefined && enablePortSecurity === disablePortSecurity,
        `${port}.disablePortSecurity`,
        'contradicts enablePortSecurity: give one of the two',
      ),
    ),
  ];
}

function flavorFaults(spec: OpenStackMachineSpec | OpenStackServerSpec, at: string): string[] {
  const { flavor } = spec;
  const flavorID = 'flavorID' in spec ? spec.flavorID : undefined;
  const chosen = typeof flavor === 'object' ? (flavor.id ?? flavor.filter?.name) : (flavorID ?? flavor);
  return refuseIf(!chosen, `${at}.flavor`, 'the name or ID must not be empty');
}
