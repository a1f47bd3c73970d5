import type { RestCollection } from '../collection.ts';
import { neutron, type NeutronResource } from './neutron.ts';

export interface AddressScope extends NeutronResource {
  ip_version: number;
  shared: boolean;
}

export const addressScopes: RestCollection<AddressScope> = {
  ...neutron<AddressScope>({
    noun: 'address scope',
    path: 'address-scopes',
    one: 'address_scope',
    many: 'address_scopes',
    extension: 'address-scope',
  }),
  // It has neither a description nor tags.
  marking: undefined,
};
