// The limits that a Quota can set: each service's, by our name for it and by the service's own.
import {
  computeLimits,
  loadBalancerLimits,
  networkLimits,
  volumeLimits,
  type Limits,
} from '../../openstack/services/project-quotas.ts';

export interface Section {
  limits: Limits;
  /** `each` marks a limit on every single user or resource, which has no usage. */
  fields: Record<string, [name: string, about: string, each?: 'each']>;
}

const compute: Section = {
  limits: computeLimits,
  fields: {
    instances: ['instances', 'Servers'],
    cores: ['cores', 'Virtual CPUs'],
    ram: ['ram', 'Memory in MiB'],
    serverGroups: ['server_groups', 'Server groups'],
    serverGroupMembers: ['server_group_members', 'Servers in each group', 'each'],
    keyPairs: ['key_pairs', 'Key pairs of each user', 'each'],
    metadataItems: ['metadata_items', 'Metadata keys on each server', 'each'],
  },
};

const network: Section = {
  limits: networkLimits,
  fields: {
    networks: ['network', 'Networks'],
    subnets: ['subnet', 'Subnets'],
    subnetPools: ['subnetpool', 'Subnet pools'],
    ports: ['port', 'Ports'],
    routers: ['router', 'Routers'],
    floatingIPs: ['floatingip', 'Floating IPs'],
    securityGroups: ['security_group', 'Security groups'],
    securityGroupRules: ['security_group_rule', 'Security group rules'],
    rbacPolicies: ['rbac_policy', 'RBAC policies'],
    trunks: ['trunk', 'Trunks'],
  },
};

const volume: Section = {
  limits: volumeLimits,
  fields: {
    volumes: ['volumes', 'Volumes'],
    snapshots: ['snapshots', 'Snapshots'],
    gigabytes: ['gigabytes', 'GiB in volumes and snapshots'],
    perVolumeGigabytes: ['per_volume_gigabytes', 'GiB in each volume', 'each'],
    backups: ['backups', 'Backups'],
    backupGigabytes: ['backup_gigabytes', 'GiB in backups'],
    groups: ['groups', 'Volume groups'],
  },
};

const loadBalancer: Section = {
  limits: loadBalancerLimits,
  fields: {
    loadBalancers: ['load_balancer', 'Load balancers'],
    listeners: ['listener', 'Listeners'],
    pools: ['pool', 'Pools'],
    members: ['member', 'Members'],
    healthMonitors: ['health_monitor', 'Health monitors'],
    l7Policies: ['l7policy', 'L7 policies'],
    l7Rules: ['l7rule', 'L7 rules'],
  },
};

export const SECTIONS = { compute, network, volume, loadBalancer };

export type SectionName = keyof typeof SECTIONS;

export const SECTION_NAMES = Object.keys(SECTIONS) as SectionName[];
