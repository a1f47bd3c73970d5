// The resource kinds that clusters, machines and pools are composed of.
export { server } from '../resources/compute/server.ts';
export { listener } from '../resources/loadbalancer/listener.ts';
export { loadBalancer } from '../resources/loadbalancer/load-balancer.ts';
export { member } from '../resources/loadbalancer/member.ts';
export { pool } from '../resources/loadbalancer/pool.ts';
export { floatingIpAssociation as association } from '../resources/network/floating-ip-association.ts';
export { floatingIp } from '../resources/network/floating-ip.ts';
export { network } from '../resources/network/network.ts';
export { port } from '../resources/network/port.ts';
export { routerInterface } from '../resources/network/router-interface.ts';
export { router } from '../resources/network/router.ts';
export { securityGroup } from '../resources/network/security-group.ts';
export { subnet } from '../resources/network/subnet.ts';
export { trunk } from '../resources/network/trunk.ts';
export { volume } from '../resources/volume/volume.ts';
