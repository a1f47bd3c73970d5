// Reasons not to act at all: another operator is at work, or the CRDs would drop fields that we write.
import { unique } from '../common/collections.ts';
import { nameOf } from '../engine/cache.ts';
import { hasStatus } from '../kube/client.ts';
import { leaseJudge, leases, type Lease } from '../kube/lease.ts';
import { keyOf } from '../kube/objects.ts';
import { pathOf } from '../kube/verbs.ts';
import type { InstalledCrds } from './crds.ts';
import { discover } from './discovery.ts';
import { CRD_RELEASE, OUR_CATEGORY, servedKinds } from './kinds.ts';
import type { Surroundings } from './surroundings.ts';
import { VERSION } from './version.ts';

export const PEER_LEASES = { ORC: 'f35396c5.k-orc.cloud', CAPO: 'controller-leader-election-capo' };

/** A peer that was killed leaves its name in its Lease. No clock is so wrong that one this old needs watching. */
const LONG_DEAD_MS = 3_600_000;
export const APPLY = 'run `moorage crds | kubectl apply --server-side --force-conflicts -f -`';

/** `nearby` are the namespaces in which to look for the peers, if we may not look in all. */
export function objector(around: Surroundings, crds: InstalledCrds | undefined, nearby: readonly string[]) {
  const peers = peerObjector(around, nearby);
  return async (): Promise<string[]> => [...(await peers()), ...(await crdObjections(around, crds))];
}

function peerObjector({ client, clock, log }: Surroundings, nearby: readonly string[]) {
  const isHeld = leaseJudge(clock);
  const forbidden = new Set<string | undefined>();

  async function leasesNamed(name: string, namespace?: string): Promise<Lease[]> {
    try {
      if (!forbidden.has(namespace)) {
        const request = {
          path: pathOf(leases, { namespace }),
          query: { fieldSelector: `metadata.name=${name}` },
        };
        return (await client.request<{ items: Lease[] }>({ method: 'GET', ...request })).items;
      }
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      forbidden.add(namespace);
      const where = namespace ?? 'all namespaces';
      log.info({}, `not checking for ORC and CAPO in ${where}: listing Leases is forbidden`);
    }
    return namespace ? [] : (await Promise.all(unique(nearby).map((each) => leasesNamed(name, each)))).flat();
  }

  return async () => {
    const objections: string[] = [];
    for (const [peer, name] of Object.entries(PEER_LEASES)) {
      for (const lease of await leasesNamed(name)) {
        if (!isHeld(lease) || clock.now() - Date.parse(lease.spec?.renewTime ?? '') > LONG_DEAD_MS) continue;
        objections.push(`${peer} holds its leader Lease ${keyOf(lease.metadata)}: stop ${peer}`);
      }
    }
    return objections;
  };
}

async function crdObjections({ client }: Surroundings, crds: InstalledCrds | undefined): Promise<string[]> {
  const foreign: string[] = [];
  const older: string[] = [];
  for (const [kind, categories] of await discover(client, servedKinds)) {
    const release = crds?.(nameOf(kind))?.metadata.annotations?.[CRD_RELEASE];
    if (!categories.includes(OUR_CATEGORY)) foreign.push(nameOf(kind));
    else if (release !== undefined && isOlder(release, VERSION)) older.push(nameOf(kind));
  }
  const objection = (names: string[], fault: string) =>
    names.length > 0
      ? [`these CRDs are ${fault}, and would drop its fields: ${names.join(', ')}; ${APPLY}`]
      : [];
  return [...objection(foreign, "not Moorage's own"), ...objection(older, `older than Moorage ${VERSION}`)];
}

/** By major, minor and patch. */
function isOlder(release: string, than: string): boolean {
  const [ours, theirs] = [than, release].map((each) =>
    each.split('.', 3).map((part) => Number.parseInt(part)),
  );
  const differences = ours?.map((part, index) => part - (theirs?.[index] ?? 0));
  return (differences?.find((difference) => difference !== 0) ?? 0) > 0;
}
