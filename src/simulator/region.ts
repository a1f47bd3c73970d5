import type { ServiceType } from './core/http.ts';
import type { Service, World } from './core/service.ts';
import { neutron } from './neutron/index.ts';
import { createStore as createNetworking } from './neutron/store.ts';

/** The services of one region, wired to one another. */
export function createRegion(world: World): Partial<Record<ServiceType, Service>> {
  const networking = createNetworking(world);
  return { network: neutron(networking) };
}
