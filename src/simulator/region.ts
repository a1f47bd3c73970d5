import { barbican, createStore as createKeys } from './barbican/index.ts';
import { cinder } from './cinder/index.ts';
import { createStore as createVolumes } from './cinder/store.ts';
import type { ServiceType } from './core/http.ts';
import type { Service, World } from './core/service.ts';
import { designate } from './designate/index.ts';
import { glance } from './glance/index.ts';
import { createStore as createImages } from './glance/store.ts';
import { manila } from './manila/index.ts';
import { neutron } from './neutron/index.ts';
import { createStore as createNetworking } from './neutron/store.ts';
import { nova } from './nova/index.ts';
import { createStore as createCompute } from './nova/store.ts';

import { octavia } from './octavia/index.ts';
import { createStore as createBalancing } from './octavia/store.ts';
import { swift } from './swift/index.ts';

/** The services of one region, wired to one another. */
export function createRegion(world: World): Partial<Record<ServiceType, Service>> {
  const networking = createNetworking(world);
  const images = createImages(world);
  const volumes = createVolumes(world, images);
  const keys = createKeys(world);
  return {
    network: neutron(networking),
    image: glance(images),
    volume: cinder(volumes),
    compute: nova(createCompute(world, networking, volumes, images)),
    share: manila(world),
    dns: designate(world),
    objectstore: swift(world),
    keymanager: barbican(keys),
    loadbalancer:
      world.profile.octavia === 'none' ? undefined : octavia(createBalancing(world, networking, keys)),
  };
}
