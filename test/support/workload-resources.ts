// The cloud controller's and the CSI driver's part, played by the test: what they make, as they write it.
import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { listeners, loadBalancers, pools } from '../../src/openstack/services/load-balancers.ts';
import { members } from '../../src/openstack/services/members.ts';
import { ports } from '../../src/openstack/services/ports.ts';
import { routers } from '../../src/openstack/services/routers.ts';
import { securityGroups } from '../../src/openstack/services/security-groups.ts';
import { snapshots } from '../../src/openstack/services/snapshots.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';

const DRIVER = 'cinder.csi.openstack.org';
const BY_CSI = {
  description: 'Created by OpenStack Cinder CSI driver',
  metadata: { [`${DRIVER}/cluster`]: 'kubernetes' },
};

/** `wait(check)` returns once the check passes. */
export function workloadResources(api, wait) {
  const untilStatus = (collection, id, field, wanted) =>
    wait(async () => expect((await collection.get(api, id))[field]).toBe(wanted));

  /** Adds a listener whose pool has these nodes. */
  async function serve(id, nodes, protocol_port = 80) {
    const inTurn = async (collection, attributes) => {
      await untilStatus(loadBalancers, id, 'provisioning_status', 'ACTIVE');
      return (await collection.create(api, attributes)).id;
    };
    const listener_id = await inTurn(listeners, { loadbalancer_id: id, protocol: 'TCP', protocol_port });
    const pool_id = await inTurn(pools, { listener_id, protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' });
    for (const { ip, subnetId } of nodes)
      await inTurn(members, { pool_id, address: ip, subnet_id: subnetId, protocol_port: 30080 });
    await untilStatus(loadBalancers, id, 'provisioning_status', 'ACTIVE');
  }

  return {
    serve,

    /** The port and the address of a machine's server. */
    async nodeOf({ status }) {
      const [{ id, fixed_ips, security_groups }] = await ports.list(api, { device_id: status.instanceID });
      return { portId: id, ip: fixed_ips[0].ip_address, subnetId: fixed_ips[0].subnet_id, security_groups };
    },

    /** A Service of type LoadBalancer. Gives its load balancer's ID, its floating IP, and its object. */
    async expose(name, nodes, { subnetId = nodes[0].subnetId, externalId, annotations, own } = {}) {
      const description = `Kubernetes external service default/${name} from cluster kubernetes`;
      const signed = { name: `kube_service_kubernetes_default_${name}`, description };
      const balancer = await loadBalancers.create(api, {
        ...signed,
        tags: [signed.name],
        vip_subnet_id: subnetId,
        ...own,
      });
      const { id } = balancer;
      await serve(id, nodes);
      const place = {
        floating_network_id: externalId,
        port_id: (await loadBalancers.get(api, id)).vip_port_id,
      };
      const ip =
        externalId &&
        (await floatingIps.create(api, { ...place, description: `Floating IP for ${description}` }));
      const metadata = {
        name,
        namespace: 'default',
        uid: randomUUID(),
        creationTimestamp: `${balancer.created_at.slice(0, 19)}Z`,
        annotations: { 'loadbalancer.openstack.org/load-balancer-id': id, ...annotations },
      };
      return { id, ip, service: { kind: 'Service', metadata, spec: { type: 'LoadBalancer' } } };
    },

    /** What `manage-security-groups` adds for a Service. */
    async admit({ metadata: { name, uid } }, nodes) {
      const { id } = await securityGroups.create(api, {
        name: `lb-sg-${uid}-default-${name}`,
        description: `Security Group for default/${name} Service LoadBalancer in cluster kubernetes`,
      });
      for (const { portId, security_groups } of nodes)
        await ports.update(api, { id: portId }, { security_groups: [...security_groups, id] });
      return id;
    },

    route: (routerId, destination, nexthop) =>
      routers.call(api, 'PUT', [routerId, 'add_extraroutes'], {
        router: { routes: [{ destination, nexthop }] },
      }),

    /** Gives the volume's ID and its PersistentVolume. */
    async provision(name, { policy = 'Delete', isStatic, own } = {}) {
      const { id } = await volumes.create(api, { name, size: 1, ...BY_CSI, ...own });
      await untilStatus(volumes, id, 'status', 'available');
      const annotations = isStatic ? {} : { 'pv.kubernetes.io/provisioned-by': DRIVER };
      const spec = { persistentVolumeReclaimPolicy: policy, csi: { driver: DRIVER, volumeHandle: id } };
      return { id, pv: { kind: 'PersistentVolume', metadata: { name, annotations }, spec } };
    },

    async snapshot(volume_id, name, own = BY_CSI) {
      const { id } = await snapshots.create(api, { volume_id, name, ...own });
      await untilStatus(snapshots, id, 'status', 'available');
      return id;
    },
  };
}
