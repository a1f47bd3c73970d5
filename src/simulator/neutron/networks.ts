import { z } from 'zod';
import { fail, type Caller } from '../core/http.ts';
import { flag, integer, omit, pick, text, uuid } from '../core/input.ts';
import { collection, described, zoneHints } from './collection.ts';
import { requireQosPolicy } from './qos.ts';
import { invalidInput, mayUse, owners, type Network, type Store } from './store.ts';

const providerAttributes = ['provider:network_type', 'provider:physical_network', 'provider:segmentation_id'];

/** What is left of 1500 bytes after each kind of tunnel's header. */
const largestMtu: Record<string, number> = { geneve: 1442, vxlan: 1450 };

export const dnsDomain = text
  .refine((domain) => domain === '' || domain.endsWith('.'), {
    error: (issue) => `'${String(issue.input)}' is not a FQDN`,
  })
  .transform((domain) => domain.toLowerCase());

const changes = z
  .object({
    ...described,
    admin_state_up: flag,
    shared: flag,
    'router:external': flag,
    is_default: flag,
    mtu: integer(0),
    port_security_enabled: flag,
    dns_domain: dnsDomain,
    qos_policy_id: uuid.nullable(),
  })
  .partial();

const segment = z
  .object({
    'provider:network_type': z.enum(['geneve', 'vxlan', 'vlan', 'flat', 'local']),
    'provider:physical_network': text,
    'provider:segmentation_id': integer(1),
  })
  .partial();

const creation = changes
  .extend({ availability_zone_hints: zoneHints, ...segment.shape, segments: z.array(segment) })
  .partial();

/** A segment as Neutron shows it. It takes a VLAN or a tunnel ID from its ranges where none is asked for. */
function reserved(asked: z.infer<typeof segment>, free: number) {
  const type = asked['provider:network_type'] ?? invalidInput('network_type required');
  if (type === 'flat' && !asked['provider:physical_network'])
    invalidInput('physical_network required for flat provider network');
  return {
    'provider:network_type': type,
    'provider:physical_network': asked['provider:physical_network'] ?? null,
    'provider:segmentation_id':
      asked['provider:segmentation_id'] ?? (['flat', 'local'].includes(type) ? null : free),
  };
}

const isPublic = (network: Network) => network.shared || network['router:external'];

export const visibleNetwork = (store: Store, caller: Caller, id: string) =>
  store.networks.get(id, (network) => isPublic(network) || mayUse(store, caller)(network));

function mtuFor(type: string, asked?: number) {
  const largest = largestMtu[type] ?? 1500;
  if (asked && asked > largest) invalidInput(`Requested MTU is too big, maximum is ${largest}`);
  return asked || largest;
}

export function requireMtu(networkId: string, mtu: number, version: number) {
  if (version === 6 && mtu < 1280)
    fail(
      409,
      `MTU of ${networkId} is not valid, subnet requires a minimum of 1280`,
      'NetworkMTUSubnetConflict',
    );
}

function requireSoleDefault({ networks }: Store, id: string, input: z.infer<typeof changes>) {
  if (!input.is_default) return;
  const other = networks.all().find((each) => each.is_default && each['router:external'] && each.id !== id);
  if (other)
    fail(409, `A default external network already exists: ${other.id}.`, 'DefaultExternalNetworkExists');
}

export const networks = (store: Store) =>
  collection({
    singular: 'network',
    table: store.networks,
    creation,
    changes,
    readOnly: ['status', 'subnets', 'availability_zones', 'ipv4_address_scope', 'ipv6_address_scope'],
    adminOnly: ['shared', 'router:external', 'is_default', 'segments', ...providerAttributes],
    adminSees: ['segments', ...providerAttributes],
    shared: isPublic,

    create({ segments: asked = [], ...input }, base, caller) {
      requireQosPolicy(store, caller, input.qos_policy_id);
      if (input['router:external']) requireSoleDefault(store, base.id, input);
      const free = store.networks.count('project_id', base.project_id) + 1;
      const segments = asked.map((each, n) => reserved(each, free + n));
      const first = segments[0] ?? reserved({ 'provider:network_type': 'geneve', ...input }, free);
      const byDefault = store.qosPolicies
        .by('project_id', base.project_id)
        .find((policy) => policy.is_default);
      const network = {
        ...base,
        name: '',
        status: 'ACTIVE',
        admin_state_up: true,
        shared: false,
        'router:external': false,
        is_default: false,
        port_security_enabled: true,
        dns_domain: '',
        qos_policy_id: byDefault?.id ?? null,
        availability_zone_hints: [],
        availability_zones: [],
        ipv4_address_scope: null,
        ipv6_address_scope: null,
        ...first,
        ...(segments.length > 1 && { segments }),
        ...input,
        mtu: Math.min(
          ...[first, ...segments].map((each) => mtuFor(each['provider:network_type'], input.mtu)),
        ),
      };
      return store.networks.save(network);
    },

    update(network, input, caller) {
      requireQosPolicy(store, caller, input.qos_policy_id);
      if (input['router:external'] ?? network['router:external'])
        requireSoleDefault(store, network.id, input);
      const ports =
        input.shared === false || input['router:external'] === false
          ? store.ports.by('network_id', network.id)
          : [];
      if (input['router:external'] === false && ports.some((port) => port.device_owner === owners.gateway)) {
        fail(
          409,
          `External network ${network.id} cannot be updated to be made non-external, since it has existing gateway ports.`,
          'ExternalNetworkInUse',
        );
      }
      if (
        input.shared === false &&
        network.shared &&
        ports.some((port) => port.project_id && port.project_id !== network.project_id)
      ) {
        fail(
          409,
          `Unable to reconfigure sharing settings for network ${network.name}. Multiple tenants are using it.`,
          'InvalidSharedSetting',
        );
      }
      for (const { ip_version } of store.subnets.by('network_id', network.id))
        requireMtu(network.id, input.mtu || network.mtu, ip_version);
      return { ...input, mtu: mtuFor(network['provider:network_type'], input.mtu ?? network.mtu) };
    },

    remove({ id }) {
      const ports = store.ports.by('network_id', id);
      // Floating IPs that point at nothing go with their network.
      const idle = ports
        .flatMap((port) => store.floatingIps.find(port.device_id) ?? [])
        .filter((ip) => !ip.port_id);
      const blocking = ports.filter((port) => !idle.some((ip) => ip.id === port.device_id));
      if (blocking.length > 0) {
        const ids = blocking.map((port) => port.id).join(',');
        fail(
          409,
          `Unable to complete operation on network ${id}. There are one or more ports still in use on the network, id for these ports is: ${ids}.`,
          'NetworkInUse',
        );
      }
      store.floatingIps.delete(...idle);
      store.ports.delete(...ports);
      store.subnets.delete(...store.subnets.by('network_id', id));
    },

    view: (network) => ({
      ...omit(network, network.segments ? providerAttributes : []),
      subnets: store.subnets.by('network_id', network.id).map(({ id }) => id),
    }),
  });

export const addressScopes = (store: Store) =>
  collection({
    singular: 'address_scope',
    table: store.addressScopes,
    creation: z.object({
      name: text.default(''),
      shared: flag.default(false),
      ip_version: integer(4, 6).pipe(z.literal([4, 6])),
    }),
    changes: z.object({ name: text, shared: flag }).partial(),
    adminOnly: ['shared'],
    untagged: true,
    shared: (scope) => scope.shared,
    create: (input, base) => store.addressScopes.save({ ...base, ...input }),
    update: (scope, input) =>
      scope.shared && input.shared === false
        ? fail(
            400,
            `Unable to update address scope ${scope.id} : Shared address scope can't be unshared.`,
            'AddressScopeUpdateError',
          )
        : input,
    remove({ id }) {
      if (store.subnetPools.all().some((pool) => pool.address_scope_id === id)) {
        fail(
          409,
          `Unable to complete operation on address scope ${id}. There are one or more subnet pools in use on the address scope.`,
          'AddressScopeInUse',
        );
      }
    },
    view: (scope) => pick(scope, ['id', 'name', 'project_id', 'tenant_id', 'shared', 'ip_version']),
  });
