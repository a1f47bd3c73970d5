import type { OpenStackMachineSpec, OpenStackServerSpec } from '../api/kinds.ts';
import { each, refuseEmpty, refuseIf } from './refusals.ts';

/**
 * What makes the spec of a machine, a bastion or a server impossible to build. A required field can be missing from
 * a stored one: CAPO dropped those that were empty.
 */
export function instanceFaults(spec: OpenStackMachineSpec | OpenStackServerSpec, at: string): string[] {
  return [
    ...flavorFaults(spec, at),
    ...(spec.image?.imageRef ? refuseEmpty(spec.image.imageRef.name, `${at}.image.imageRef.name`) : []),
    ...each(spec.serverMetadata, `${at}.serverMetadata`, ({ key }, item) => refuseEmpty(key, `${item}.key`)),
    ...each(spec.additionalBlockDevices, `${at}.additionalBlockDevices`, ({ name, storage }, device) => [
      ...refuseEmpty(name, `${device}.name`),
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
      ...each(options.allowedAddressPairs, `${port}.allowedAddressPairs`, ({ ipAddress }, pair) =>
        refuseEmpty(ipAddress, `${pair}.ipAddress`),
      ),
      ...each(options.valueSpecs, `${port}.valueSpecs`, ({ key }, item) => refuseEmpty(key, `${item}.key`)),
    ]),
  ];
}

function flavorFaults(spec: OpenStackMachineSpec | OpenStackServerSpec, at: string): string[] {
  const { flavor } = spec;
  const flavorID = 'flavorID' in spec ? spec.flavorID : undefined;
  const chosen = typeof flavor === 'object' ? (flavor.id ?? flavor.filter?.name) : (flavorID ?? flavor);
  return refuseIf(!chosen, `${at}.flavor`, 'the name or ID must not be empty');
}
