import { barbican } from './barbican.ts';
import { cinder } from './cinder.ts';
import { designate } from './designate.ts';
import { glance } from './glance.ts';
import { keystone } from './keystone.ts';
import { manila } from './manila.ts';
import { neutron } from './neutron.ts';
import { nova } from './nova.ts';
import { octavia } from './octavia.ts';
import { swift } from './swift.ts';

/** In the order in which their endpoints settle the region, where the credentials name none. */
export const SERVICES = {
  compute: nova,
  network: neutron,
  volume: cinder,
  image: glance,
  loadbalancer: octavia,
  share: manila,
  dns: designate,
  objectstore: swift,
  keymanager: barbican,
  identity: keystone,
};

export type Service = keyof typeof SERVICES;

export const ALL_SERVICES = Object.keys(SERVICES) as Service[];
