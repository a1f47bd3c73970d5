import type { Store as Keys } from '../barbican/index.ts';
import { fail } from '../core/http.ts';
import { noLimits, Quotas } from '../core/quotas.ts';
import type { World } from '../core/service.ts';
import { Table } from '../core/table.ts';
import type { Store as Networking } from '../neutron/store.ts';

/** A load balancer, or any part of one. */
export interface Part {
  id: string;
  /** The load balancer that it belongs to, or is. */
  root: string;
  project_id: string;
  provisioning_status: string;
  operating_status: string;
  tags: string[];
  updated_at: string | null;
}

export interface LoadBalancer extends Part {
  vip_port_id: string;
  vip_network_id: string;
  vip_subnet_id: string;
  additional_vips: { subnet_id: string }[];
  /** The Neutron ports that were made for the VIPs, as opposed to one that was given. */
  ownPorts: string[];
}

export interface Listener extends Part {
  protocol: string;
  protocol_port: number;
  default_pool_id: string | null;
}

export interface Pool extends Part {
  protocol: string;
}

export interface Member extends Part {
  pool_id: string;
  address: string;
  protocol_port: number;
  subnet_id: string | null;
}

export interface Monitor extends Part {
  pool_id: string;
  type: string;
}

export interface L7Policy extends Part {
  listener_id: string;
  admin_state_up?: boolean;
  position: number;
  redirect_pool_id: string | null;
}

export interface L7Rule extends Part {
  l7policy_id: string;
  type: string;
  compare_type: string;
  key: string | null;
  value: string;
}

/** A flavor, a zone, or the profile of one. */
export interface Offering {
  id: string;
  name: string;
  enabled?: boolean;
}

const missing = (kind: string) => (id: string) => fail(404, `${kind} ${id} not found.`);
const parts = <Row extends Part>(kind: string) =>
  new Table<Row>(missing(kind), { root: (row) => row.root, project: (row) => row.project_id });

export function createStore(world: World, networking: Networking, keys: Keys) {
  return {
    ...world,
    networking,
    keys,
    provider: world.profile.octavia ?? 'amphora',
    quotas: new Quotas({
      ...noLimits('load_balancer', 'listener', 'pool', 'member', 'health_monitor', 'l7policy', 'l7rule'),
      ...world.profile.quotas?.loadBalancer,
    }),
    loadBalancers: parts<LoadBalancer>('Load Balancer'),
    listeners: parts<Listener>('Listener'),
    pools: parts<Pool>('Pool'),
    members: parts<Member>('Member'),
    monitors: parts<Monitor>('Health Monitor'),
    policies: parts<L7Policy>('L7Policy'),
    rules: parts<L7Rule>('L7Rule'),
    flavors: new Table<Offering>(missing('Flavor')),
    flavorProfiles: new Table<Offering>(missing('Flavor Profile')),
    zones: new Table<Offering>(missing('Availability Zone')),
    zoneProfiles: new Table<Offering>(missing('Availability Zone Profile')),
  };
}

export type Store = ReturnType<typeof createStore>;

/** What can be done with any table of parts. */
export type Parts = Pick<Table<Part>, 'get' | 'find' | 'by' | 'delete'>;

export const tablesOfParts = ({ listeners, pools, members, monitors, policies, rules }: Store): Parts[] => [
  listeners,
  pools,
  members,
  monitors,
  policies,
  rules,
];

/** Octavia writes times with no zone. */
export const timestamp = ({ time }: Store) => time.seconds().slice(0, -1);

export const invalid = (reason: string) => fail(400, `Validation failure: ${reason}`);
export const notAllowed = () => fail(403, 'Policy does not allow this request to be performed.');

export const idsOf = (rows: { id: string }[]) => rows.map(({ id }) => ({ id }));
