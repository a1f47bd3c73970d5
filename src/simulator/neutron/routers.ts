import { z } from 'zod';
import { cidr, ipAddress, overlaps } from '../core/addresses.ts';
import { fail, ok, owns, type Call, type Caller, type Routes } from '../core/http.ts';
import { flag, omit, parse, unwrap, uuid } from '../core/input.ts';
import { collection, described, qosPolicy, zoneHints } from './collection.ts';
import { fixedIpRequests } from './ipam.ts';
import { visibleNetwork } from './networks.ts';
import { createPort, deletePort, updatePort } from './ports.ts';
import {
  badRequest,
  disallowed,
  owners,
  revise,
  standard,
  type Port,
  type Router,
  type Store,
  type Subnet,
} from './store.ts';
import { visibleSubnet } from './subnets.ts';

const gatewaySchema = z
  .strictObject({
    network_id: uuid,
    enable_snat: flag,
    external_fixed_ips: fixedIpRequests,
    qos_policy_id: qosPolicy,
  })
  .partial()
  .nullable();
const routesSchema = z
  .array(z.strictObject({ destination: cidr, nexthop: ipAddress }))
  .nullable()
  .transform((routes) => routes ?? []);
const common = z
  .object({ ...described, admin_state_up: flag, external_gateway_info: gatewaySchema, ha: flag })
  .partial();

const portsOf = (store: Store, routerId: string, owner: string) =>
  store.ports.by('device_id', routerId).filter((port) => port.device_owner === owner);
export const gatewayOf = (store: Store, routerId: string) => portsOf(store, routerId, owners.gateway)[0];
const subnetsOf = (store: Store, ports: Port[]) =>
  ports.flatMap((port) => port.fixed_ips.map((ip) => store.subnets.get(ip.subnet_id)));

function refuseOverlap(store: Store, router: Router, subnets: Subnet[]) {
  for (const subnet of subnets) {
    for (const other of subnetsOf(store, store.ports.by('device_id', router.id))) {
      if (other === subnet) badRequest('router', `Router already has a port on subnet ${subnet.id}`);
      if (overlaps(subnet.cidr, other.cidr)) {
        badRequest(
          'router',
          `Cidr ${subnet.cidr} of subnet ${subnet.id} overlaps with cidr ${other.cidr} of subnet ${other.id}`,
        );
      }
    }
  }
}

function setGateway(
  store: Store,
  router: Router,
  info: z.infer<typeof gatewaySchema>,
  caller: Caller,
  action: string,
) {
  const { network_id, enable_snat, external_fixed_ips } = info ?? {};
  if (!caller.admin && enable_snat !== undefined)
    disallowed(action, `rule:${action}:external_gateway_info:enable_snat`);
  if (!caller.admin && external_fixed_ips)
    disallowed(action, `rule:${action}:external_gateway_info:external_fixed_ips`);
  if (network_id && !visibleNetwork(store, caller, network_id)['router:external'])
    badRequest('router', `Network ${network_id} is not an external network`);

  const old = gatewayOf(store, router.id);
  const fixed = external_fixed_ips?.length ? { fixed_ips: external_fixed_ips } : {};
  if (old && old.network_id === network_id) {
    updatePort(store, old, fixed);
  } else {
    if (old && store.floatingIps.count('router_id', router.id) > 0) {
      fail(
        409,
        `Gateway cannot be updated for router ${router.id}, since a gateway to external network ${old.network_id} is required by one or more floating IPs.`,
        'RouterExternalGatewayInUseByFloatingIp',
      );
    }
    if (network_id) {
      refuseOverlap(store, router, store.subnets.by('network_id', network_id));
      createPort(
        store,
        { network_id, ...fixed, device_id: router.id, device_owner: owners.gateway },
        standard(store, ''),
      );
    }
    if (old) deletePort(store, old);
  }
  router.enable_snat = enable_snat ?? true;
}

function checkRoutes(store: Store, router: Router, routes: Router['routes']) {
  const connected = subnetsOf(store, store.ports.by('device_id', router.id));
  const stray = routes.find(({ nexthop }) => !connected.some((subnet) => overlaps(subnet.cidr, nexthop)));
  if (stray) {
    fail(
      400,
      `Invalid format for routes: [{'destination': '${stray.destination}', 'nexthop': '${stray.nexthop}'}], the nexthop is not connected with router`,
      'InvalidRoutes',
    );
  }
}

function view(store: Store, router: Router) {
  const port = gatewayOf(store, router.id);
  return {
    ...omit(router, ['enable_snat']),
    external_gateway_info: port
      ? { network_id: port.network_id, external_fixed_ips: port.fixed_ips, enable_snat: router.enable_snat }
      : null,
  };
}

export const routers = (store: Store) =>
  collection({
    singular: 'router',
    table: store.routers,
    creation: common.extend({ availability_zone_hints: zoneHints.optional() }),
    changes: common.extend({ routes: routesSchema.optional() }),
    readOnly: ['status', 'availability_zones', 'flavor_id'],
    adminOnly: ['ha'],
    adminSees: ['ha'],
    create({ external_gateway_info, ...input }, base, caller) {
      const router = {
        ...base,
        name: '',
        status: 'ACTIVE',
        admin_state_up: true,
        ha: false,
        flavor_id: null,
        availability_zone_hints: [],
        availability_zones: [],
        routes: [],
        enable_snat: true,
        ...input,
      };
      if (external_gateway_info) setGateway(store, router, external_gateway_info, caller, 'create_router');
      return store.routers.save(router);
    },
    update(router, { external_gateway_info, ...input }, caller) {
      if (input.routes) checkRoutes(store, router, input.routes);
      if (external_gateway_info !== undefined)
        setGateway(store, router, external_gateway_info, caller, 'update_router');
      return input;
    },
    remove({ id }) {
      const attached = portsOf(store, id, owners.interface).map((port) => port.id);
      if (attached.length > 0)
        fail(409, `Router ${id} has ports still attached: ${attached.join(', ')}`, 'RouterInUse');
      store.ports.delete(...portsOf(store, id, owners.gateway));
    },
    view: (router) => view(store, router),
  });

const interfaceSchema = z.object({ subnet_id: uuid, port_id: uuid }).partial();
type Ends = z.infer<typeof interfaceSchema>;

function addInterface(store: Store, router: Router, { subnet_id, port_id }: Ends, caller: Caller) {
  const device = { device_id: router.id, device_owner: owners.interface };
  if (subnet_id && port_id) badRequest('router', 'Cannot specify both subnet-id and port-id');
  if (port_id) {
    const port = store.ports.get(port_id, (row) => owns(caller, row.project_id));
    if (port.device_id) {
      fail(
        409,
        `Unable to complete operation on port ${port.id} for network ${port.network_id}. Port already has an attached device ${port.device_id}.`,
        'PortInUse',
      );
    }
    if (port.fixed_ips.length === 0) badRequest('router', 'Router port must have at least one fixed IP');
    refuseOverlap(store, router, subnetsOf(store, [port]));
    return updatePort(store, port, device);
  }
  const subnet = visibleSubnet(store, caller, subnet_id ?? '');
  if (!owns(caller, subnet.project_id))
    badRequest(
      'router',
      `Cannot add interface to router because subnet ${subnet.id} is not owned by project making the request`,
    );
  const ip_address =
    subnet.gateway_ip ?? badRequest('router', 'Subnet for router interface must have a gateway IP');
  if (subnet.ipv6_address_mode && !subnet.ipv6_ra_mode) {
    badRequest(
      'router',
      `IPv6 subnet ${subnet.id} configured to receive RAs from an external router cannot be added to Neutron Router`,
    );
  }
  refuseOverlap(store, router, [subnet]);
  const fixed_ips = [{ subnet_id: subnet.id, ip_address }];
  // The IPv6 subnets of one network share a port.
  const shared = portsOf(store, router.id, owners.interface).find(
    (port) =>
      port.network_id === subnet.network_id &&
      [subnet, ...subnetsOf(store, [port])].every(({ ip_version }) => ip_version === 6),
  );
  if (shared) return updatePort(store, shared, { fixed_ips: [...shared.fixed_ips, ...fixed_ips] });
  return createPort(
    store,
    { network_id: subnet.network_id, fixed_ips, ...device },
    standard(store, router.project_id),
  );
}

function removeInterface(store: Store, router: Router, { subnet_id, port_id }: Ends, caller: Caller) {
  const interfaces = portsOf(store, router.id, owners.interface);
  const onSubnet = (id: string) =>
    interfaces.find((port) => port.fixed_ips.some((ip) => ip.subnet_id === id));
  const port = port_id
    ? (interfaces.find(({ id }) => id === port_id) ??
      fail(
        404,
        `Router ${router.id} does not have an interface with id ${port_id}`,
        'RouterInterfaceNotFound',
      ))
    : (onSubnet(visibleSubnet(store, caller, subnet_id ?? '').id) ??
      fail(
        404,
        `Router ${router.id} has no interface on subnet ${subnet_id}`,
        'RouterInterfaceNotFoundForSubnet',
      ));
  const staying = port_id ? [] : port.fixed_ips.filter((ip) => ip.subnet_id !== subnet_id);
  const leaving = subnetsOf(store, [port]).filter(({ id }) => port_id ?? id === subnet_id);
  for (const { id, cidr: block } of leaving) {
    const needed = (type: string, by: string) =>
      fail(
        409,
        `Router interface for subnet ${id} on router ${router.id} cannot be deleted, as it is required by one or more ${by}.`,
        `RouterInterfaceInUseBy${type}`,
      );
    if (
      store.floatingIps
        .by('router_id', router.id)
        .some((ip) => ip.fixed_ip_address && overlaps(block, ip.fixed_ip_address))
    )
      needed('FloatingIP', 'floating IPs');
    const forwardings = store.floatingIps
      .by('router_id', router.id)
      .flatMap((ip) => store.portForwardings.by('floatingip_id', ip.id));
    if (forwardings.some((each) => overlaps(block, each.internal_ip_address)))
      needed('FloatingIP', 'floating IPs');
    if (router.routes.some(({ nexthop }) => overlaps(block, nexthop))) needed('Route', 'routes');
  }
  if (staying.length > 0) return updatePort(store, port, { fixed_ips: staying });
  deletePort(store, port);
  return port;
}

export function routerActions(store: Store): Routes {
  const find = ({ caller }: Call, id: string) =>
    store.routers.get(id, (router) => owns(caller, router.project_id));

  const onInterface = (act: typeof addInterface) => (call: Call, id: string) => {
    const router = find(call, id);
    const ends = parse(interfaceSchema, call.body);
    if (!ends.subnet_id && !ends.port_id)
      badRequest('router', 'Either subnet_id or port_id must be specified');
    const { id: port_id, network_id, fixed_ips } = act(store, router, ends, call.caller);
    const subnet_ids = fixed_ips.map((ip) => ip.subnet_id);
    revise(store, store.routers, router);
    return ok({
      id,
      tenant_id: router.project_id,
      port_id,
      network_id,
      subnet_id: subnet_ids[0],
      subnet_ids,
    });
  };

  const onRoutes = (add: boolean) => (call: Call, id: string) => {
    const router = find(call, id);
    const given = unwrap(call.body, 'router', z.object({ routes: routesSchema })).routes;
    const others = router.routes.filter(
      (old) => !given.some((route) => route.destination === old.destination && route.nexthop === old.nexthop),
    );
    const routes = add ? [...others, ...given] : others;
    checkRoutes(store, router, routes);
    return ok({ router: view(store, revise(store, store.routers, router, { routes })) });
  };

  return {
    'PUT /v2.0/routers/*/add_router_interface': onInterface(addInterface),
    'PUT /v2.0/routers/*/remove_router_interface': onInterface(removeInterface),
    'PUT /v2.0/routers/*/add_extraroutes': onRoutes(true),
    'PUT /v2.0/routers/*/remove_extraroutes': onRoutes(false),
  };
}
