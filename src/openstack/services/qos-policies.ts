import type { RestCollection } from '../collection.ts';
import { neutron, type NeutronResource } from './neutron.ts';

export const qosPolicies: RestCollection<NeutronResource> = neutron({
  noun: 'network qos policy',
  below: 'qos',
  path: 'policies',
  one: 'policy',
  many: 'policies',
  extension: 'qos',
});
