// A workload cluster's own credential. A rotation makes the next, publishes it once it works, and revokes the one
// before when its users have restarted. Each step follows from what exists, so it resumes after a crash or a move.
import { invalidSpec, type Cause } from '../../causes/index.ts';
import type { Reads } from '../../engine/controller.ts';
import { refuse, waiting, type Outcome } from '../../engine/outcome.ts';
import { applicationCredential } from '../../resources/identity/application-credential.ts';
import { openStackClusterIdentities } from '../api/kinds.ts';
import type { ClusterRun, Found, Search } from '../cluster/state.ts';
import { attempt, problemOf, removeChildren, type ChildRole } from '../family/index.ts';
import { asItIs, issuedTo, successorOf, type Issued } from './issued.ts';
import { publish, refuseForeignSecrets, withdraw } from './publish.ts';
import { CREDENTIAL_READY, type Tended } from './report.ts';
import { deadlinesOf, needsAnother } from './rotation.ts';
import { awaitedOfUsers } from './users.ts';

export { identityFor } from './issued.ts';
export { withCredential } from './report.ts';

export const credentialRole: ChildRole = { kind: applicationCredential };

/** Writes the Secrets, and says which credentials are to exist. No problem of theirs holds up the rest of the cluster. */
export async function tendCredential(run: Search, found: Found): Promise<Tended> {
  const { value, problem } = await attempt(() => tend(run, found));
  return value ?? { children: [], isUndecided: true, problem, earlier: [] };
}

async function tend(run: Search, found: Found): Promise<Tended> {
  const wanted = run.spec.workloadCredential;
  const all = await issuedTo(run);
  if (!wanted) {
    await withdraw(run);
    return { ...(await retire(run, all, undefined)), earlier: all };
  }

  const { userId } = await run.cloud.api.scope();
  const now = run.ctx.clock.now();
  const newest = all[0]?.isVoid ? undefined : all[0];
  const earlier = all.filter((each) => each !== newest);
  const next = await attempt(async () => {
    if (!needsAnother(wanted, { newest, earlier }, userId, now)) return undefined;
    await checkIdentity(run);
    await refuseForeignSecrets(run);
    return successorOf(run, all[0], userId);
  });

  const current = all.find(isUsable);
  const { problem } = await attempt(
    () => current && publish(run, found, { id: current.id, secret: current.secret }),
  );
  const replacement = current === newest && !problem ? current : undefined;
  const retiring = replacement
    ? await retire(run, earlier, replacement.id)
    : kept(run, earlier.filter(mayBeInUse));

  const deadlines = newest ? Object.values(deadlinesOf(wanted, newest)) : [];
  for (const time of deadlines) if (time > now) run.ctx.after(time - now);
  const latest = [...(next.value ? [next.value] : []), ...(newest ? [asItIs(run, newest)] : [])];
  return {
    ...retiring,
    children: [...latest.map((child) => ({ ...child, condition: CREDENTIAL_READY })), ...retiring.children],
    problem: next.problem ?? problem,
    pending: next.value || current === newest ? undefined : problemOf(newest?.child),
    current: problem ? undefined : current,
    rotatesAt: Math.min(...deadlines),
    earlier: earlier.filter((each) => each !== current),
  };
}

const mayBeInUse = (each: Issued): each is Issued & { id: string } => each.id !== undefined && !each.isVoid;
const isUsable = (each: Issued): each is Issued & { id: string; secret: string } =>
  mayBeInUse(each) && each.secret !== undefined;

function kept(
  run: ClusterRun,
  credentials: Issued[],
  awaited?: Outcome,
): Pick<Tended, 'children' | 'awaited'> {
  return { children: credentials.map((each) => asItIs(run, each)), awaited };
}

/** Keeps those that somebody may still use. The others are left out of the plan, which revokes them. */
async function retire(run: ClusterRun, credentials: Issued[], currentId: string | undefined) {
  const valid = credentials.filter(mayBeInUse);
  if (valid.length === 0) return kept(run, []);
  const ids = valid.map(({ id }) => id);
  const { value: cause, problem } = await attempt(() => awaitedOfUsers(run, ids, currentId));
  if (!cause && !problem) return kept(run, []);
  // The workload cluster is not watched, so it is looked at as often as the cloud is.
  run.ctx.after(run.options.clouds.observePeriodMs || Infinity);
  return kept(run, valid, problem ?? waiting(cause ? [cause] : []));
}

/** Refuses what Keystone would, and what the owner of a shared identity has not allowed. */
async function checkIdentity({ ctx, spec, cloud }: Search): Promise<void> {
  const { type, name } = spec.identityRef;
  if (type === 'ClusterIdentity' && !(await allowsCredentials(ctx, name)))
    refuse({ code: 'WorkloadCredentialForbidden', identity: name });
  const { roles, isRestricted } = await cloud.api.scope();
  if (isRestricted) refuse({ code: 'RestrictedCredential' });
  const lacking = spec.workloadCredential?.roles?.find((role) => !roles.includes(role));
  if (lacking !== undefined) {
    const problem = `the cluster's identity has no role ${JSON.stringify(lacking)} to pass on: it has ${roles.toSorted().join(', ')}`;
    refuse(invalidSpec(problem, 'spec.workloadCredential.roles'));
  }
}

async function allowsCredentials(ctx: Reads, identity: string): Promise<boolean> {
  return (await ctx.get(openStackClusterIdentities, identity))?.spec?.allowWorkloadCredentials === true;
}

/** The last step of a cluster's deletion. Returns the waits. */
export async function revokeAll(run: ClusterRun): Promise<Cause[]> {
  await withdraw(run);
  return removeChildren(run.ctx, [credentialRole]);
}
