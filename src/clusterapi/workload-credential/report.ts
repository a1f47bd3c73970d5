// What a cluster's status says of its credentials. Nothing here reads or writes anything.
import { awaitsPart, type Cause } from '../../causes/index.ts';
import { timestamp } from '../../common/clock.ts';
import { unlessEmpty } from '../../common/collections.ts';
import { causesOf, waiting, type Outcome } from '../../engine/outcome.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { OpenStackCluster } from '../api/kinds.ts';
import type { ClusterState } from '../cluster/state.ts';
import {
  deepest,
  deletionWaits,
  hasFailed,
  isObjectOf,
  labelOf,
  notYet,
  OPENSTACK_ERROR,
  READY,
  refusalAmong,
  type Child,
  type Progress,
  type Report,
  type Verdict,
} from '../family/index.ts';
import type { Issued } from './issued.ts';
import { secretNames } from './publish.ts';

export const CREDENTIAL_READY = 'WorkloadCredentialReady';
const REVOKED = 'OldCredentialsRevoked';

/** What one run has made of a cluster's credentials. */
export interface Tended {
  children: Child[];
  /** Set if the run could not tell which are needed. All then stay. */
  isUndecided?: boolean;
  /** The one that the Secrets hold. */
  current?: Issued & { id: string };
  rotatesAt?: number;
  /** Why another cannot be asked for, or the Secrets cannot be written. */
  problem?: Outcome;
  /** Why the newest has yet to be made. */
  pending?: Outcome;
  earlier: Issued[];
  /** Why earlier ones are kept. */
  awaited?: Outcome;
}

export function withCredential(
  report: Report<OpenStackCluster>,
  state: ClusterState,
  { found, planned }: Progress<{ credential: Tended }>,
): Report<OpenStackCluster> {
  const tended = found?.credential;
  if (!tended) return report;
  const isWanted = state.spec.workloadCredential !== undefined;
  const conditions: Record<string, Verdict | undefined> = {
    [CREDENTIAL_READY]: isWanted ? readiness(tended, planned) : undefined,
    [REVOKED]: isWanted || tended.earlier.length > 0 ? revocation(state, tended) : undefined,
  };
  const known = tended.problem ? report.status.workloadCredential : undefined;
  const status = {
    ...report.status,
    workloadCredential: summary(state, tended) ?? known,
    conditions: report.status.conditions?.filter(({ type }) => !(type in conditions) || conditions[type]),
  };
  return {
    ...report,
    status,
    conditions: { ...report.conditions, ...conditions },
    problems: [...(report.problems ?? []), tended.problem, tended.awaited],
  };
}

function summary({ clusterName }: ClusterState, { current, rotatesAt = Infinity, earlier }: Tended) {
  return (
    current && {
      id: current.id,
      issuedAt: timestamp(current.issuedAt),
      rotatesAt: rotatesAt < Infinity ? timestamp(rotatesAt) : undefined,
      ...secretNames(clusterName),
      previousIDs: unlessEmpty(earlier.flatMap(({ id }) => id ?? [])),
    }
  );
}

/** A rotation that is under way leaves it True, and one that fails does not. */
function readiness({ current, problem, pending }: Tended, planned: readonly Child[]): Verdict {
  const worst = deepest([problem, refusalAmong(planned, CREDENTIAL_READY), pending]);
  if (hasFailed(worst)) {
    const isRestricted = worst.causes.some(({ code }) => code === 'RestrictedCredential');
    return notYet(isRestricted ? 'RestrictedCredential' : OPENSTACK_ERROR, worst);
  }
  return current ? READY : notYet('Provisioning', worst ?? awaitsPart('an application credential'));
}

function revocation({ children }: ClusterState, { earlier, awaited, ...tended }: Tended): Verdict {
  const left = children.filter((child) => earlier.some((each) => labelOf(each.child) === labelOf(child)));
  const isKept = (child: KubeObject) => tended.children.some((each) => isObjectOf(each, child));
  const going = left.filter((child) => !isKept(child)).flatMap(deletionWaits);
  const names = left.filter(isKept).map(({ metadata }) => metadata.name);
  if (awaited) {
    const causes: Cause[] = [...causesOf(awaited), { code: 'CredentialsKept', names: names.join(' ') }];
    return notYet('InUse', waiting([...causes, ...going]));
  }
  if (names.length > 0) return notYet('InUse', awaitsPart('the next credential to be published'));
  return going.length > 0 ? notYet('Revoking', waiting(going)) : { status: true, reason: 'Revoked' };
}
