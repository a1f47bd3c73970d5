import type { Entries } from './entry.ts';

export const NAMES_AND_SHARES = {
  NotOnNameServers: {
    outlook: 'stuck',
    says: 'Designate could not bring it to its name servers, and tries again by itself',
    means:
      "Its status is ERROR. The cloud's name servers are down, or a secondary zone's `masters` refuse a transfer.",
    next: "For a secondary zone, check `masters` in {it}. Otherwise tell the cloud's operators.",
  },
  NoAddressToFollow: {
    outlook: 'stuck',
    says: 'Waiting for an {version} address, which nothing in addressesFrom has',
    means:
      'An A record takes only IPv4 addresses, and an AAAA record only IPv6. Records that exist stay as they are.',
    next: 'Give the resource such an address, or correct `addressesFrom` in {it}.',
  },
  ZoneHasRecords: {
    outlook: 'retrying',
    says: 'The zone is kept, because {what} would be deleted with it',
    also: ['command'],
    means:
      'Somebody else, such as external-dns, has put records in the zone, or their objects were detached.',
    next: 'If nobody needs it, remove it: `openstack {command}`. To delete all with the zone, set deleteForeignRecords in {it}.',
  },
  AccessRuleFailed: {
    outlook: 'failed',
    says: "The share's backend refused the access rule for {rules}",
    means: 'Most backends take one type of rule for each protocol. The share and its other rules still work.',
    next: 'Correct the rule in {it}, or take it out. To try it again, take it out and put it back.',
  },
} as const satisfies Entries;
