import { isList } from '../../common/json.ts';
import type { Api } from '../api.ts';
import type { Attributes, RestCollection } from '../collection.ts';
import { CloudError } from '../errors.ts';
import { certificates, secretIdIn } from './certificates.ts';
import { isPending, octavia, type OctaviaResource } from './octavia.ts';

type Links = { id: string }[];

export interface LoadBalancer extends OctaviaResource {
  vip_address: string | null;
  vip_port_id: string | null;
  vip_subnet_id: string | null;
  vip_network_id: string | null;
  additional_vips?: { subnet_id: string; ip_address?: string | null }[];
  provider: string;
  flavor_id?: string | null;
  availability_zone?: string | null;
  listeners: Links;
  pools: Links;
}

interface Child extends OctaviaResource {
  loadbalancers: Links;
  /** The one item of `loadbalancers`. */
  loadbalancer_id: string;
}

export interface Listener extends Child {
  protocol: string;
  protocol_port: number;
  default_pool_id: string | null;
  connection_limit: number;
  allowed_cidrs?: string[] | null;
  timeout_client_data?: number | null;
  timeout_member_connect?: number | null;
  timeout_member_data?: number | null;
  timeout_tcp_inspect?: number | null;
  default_tls_container_ref?: string | null;
  sni_container_refs?: string[] | null;
  /** The IDs in those URLs, which differ with the endpoint that they were had from. */
  certificate_id: string | null;
  sni_certificate_ids: string[];
}

export interface Pool extends Child {
  protocol: string;
  lb_algorithm: string;
  listeners: Links;
  members: Links;
  healthmonitor_id?: string | null;
}

export interface HealthMonitor extends OctaviaResource {
  type: string;
  delay: number;
  timeout: number;
  max_retries: number;
  max_retries_down: number;
  url_path: string | null;
  expected_codes: string | null;
  http_method: string | null;
}

/** Only a load balancer is polled. It is pending while one of its parts is. */
export const loadBalancers: RestCollection<LoadBalancer> = {
  ...octavia<LoadBalancer>({ noun: 'load balancer', one: 'loadbalancer', home: 'project_id' }),
  unrest: (balancer) => (isPending(balancer) ? 'changing' : undefined),
  isUsed: (balancer) => balancer.listeners.length + balancer.pools.length > 0,
};

function children<W extends Child>(
  one: string,
  { derive, ...more }: { needsAdminState?: boolean; derive?: (child: W) => Partial<W> },
): RestCollection<W> {
  const complete = (child: W) => ({
    ...child,
    ...derive?.(child),
    loadbalancer_id: child.loadbalancers[0]?.id ?? '',
  });
  return {
    ...octavia<W>({ noun: one, one, home: 'loadbalancer_id', complete, ...more }),
    homeOf: (attributes: Attributes) => String(attributes.loadbalancer_id),
  };
}

async function withCertificateUrls(api: Api, attributes: Attributes): Promise<Attributes> {
  const { certificate_id: main, sni_certificate_ids: others, ...rest } = attributes;
  async function urlOf(id: unknown) {
    const found = await certificates.get(api, String(id));
    if (!found) throw new CloudError('conflict', `Barbican no longer has the certificate ${String(id)}`);
    return found.secret_ref;
  }
  return {
    ...rest,
    default_tls_container_ref: main ? await urlOf(main) : rest.default_tls_container_ref,
    sni_container_refs: isList(others) ? await Promise.all(others.map(urlOf)) : rest.sni_container_refs,
  };
}

const plainListeners = children<Listener>('listener', {
  derive: ({ default_tls_container_ref: main, sni_container_refs: others }) => ({
    certificate_id: main ? secretIdIn(main) : null,
    sni_certificate_ids: (others ?? []).map(secretIdIn),
  }),
});

export const listeners: RestCollection<Listener> = {
  ...plainListeners,
  create: async (api, attributes) => plainListeners.create(api, await withCertificateUrls(api, attributes)),
  update: async (api, current, changes) =>
    plainListeners.update(api, current, await withCertificateUrls(api, changes)),
};

export const pools: RestCollection<Pool> = {
  ...children<Pool>('pool', { needsAdminState: true }),
  isUsed: (pool) => pool.members.length + pool.listeners.length > 0,
};
export const healthMonitors = octavia<HealthMonitor>({
  noun: 'health monitor',
  one: 'healthmonitor',
  needsAdminState: true,
  home: 'project_id',
});

/** Deletes a load balancer with all that is on it. */
export async function removeWithCascade(api: Api, id: string): Promise<'going'> {
  const query = { cascade: true };
  await api.request({ service: 'loadbalancer', method: 'DELETE', path: ['loadbalancers', id], query });
  return 'going';
}

export function listLoadBalancerFlavors(api: Api): Promise<{ id: string; name: string; enabled: boolean }[]> {
  return api.list({ service: 'loadbalancer', path: ['flavors'] }, 'flavors');
}

export function listLoadBalancerProviders(api: Api): Promise<{ name: string }[]> {
  return api.list({ service: 'loadbalancer', path: ['providers'] }, 'providers');
}
