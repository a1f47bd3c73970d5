import type { RestCollection } from '../collection.ts';
import { neutron, type NeutronResource } from './neutron.ts';

export interface SubnetPool extends NeutronResource {
  ip_version: 4 | 6;
}

export const subnetPools: RestCollection<SubnetPool> = neutron<SubnetPool>({
  noun: 'subnet pool',
  path: 'subnetpools',
  one: 'subnetpool',
  many: 'subnetpools',
});
