import { ipAddressClaims } from '../api/core.ts';
import { openStackServers, type OpenStackServer } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import {
  attempt,
  CLUSTER_NAME,
  defineParent,
  envelope,
  hasFailed,
  isComposed,
  isStalled,
  mayExist,
  refusalAmong,
  removeChildren,
  type Plan,
  type State,
} from '../family/index.ts';
import { takeOverServer } from '../take-over/server.ts';
import { addressesOf } from './addresses.ts';
import { unusedFields } from './correctable.ts';
import { partRoles, partsOf, serverReads, type ServerRun } from './parts.ts';
import { dueChildren, planServer } from './plan.ts';
import { associationFor, chooseTarget, claimAddress, isMissingPool, releaseClaim } from './pool-address.ts';
import { withRemadeGroups } from './remade-groups.ts';
import { resolveServer, traitsOf } from './resolve.ts';
import { departingStatus, POOL_ADDRESS_READY, serverStatus } from './status.ts';

export const serverController = defineParent({
  kind: openStackServers,
  roles: partRoles,
  reads: serverReads,
  writes: [ipAddressClaims],
  around: async ({ self }) => ({ clusterName: self.metadata.labels?.[CLUSTER_NAME] }),
  takeOver: takeOverServer,
  lookUp,
  children,
  status(state, { found, planned, interruption }) {
    const refusal = refusalAmong(planned);
    const findings = {
      ...found,
      // A child that the API server refuses is a mistake in the spec too.
      correctable: found && (found.isStuck || hasFailed(refusal) ? found.unused : []),
      pool: found?.poolProblem ?? refusalAmong(planned, POOL_ADDRESS_READY) ?? found?.poolAddress,
      interruption: interruption ?? refusal,
    };
    const problems = [...(found?.problems ?? []), found?.poolProblem];
    return { ...serverStatus(state.self.status, partsOf(state), findings), problems };
  },
  deletion: {
    async tearDown(run) {
      if (!partsOf(run).association) await releaseClaim(run.ctx);
      return removeChildren(run.ctx, partRoles);
    },
    status: departingStatus,
  },
});

async function lookUp(run: ServerRun) {
  const { ctx, self, spec } = run;
  const cloud = await run.openCloud();
  const parts = partsOf(run);
  const addresses = await addressesOf(cloud, run, parts);
  const unused = isComposed(self) && run.inherited.length === 0 ? unusedFields(self, parts) : [];
  const isAnyStalled = run.children.some(isStalled);
  const open = isAnyStalled || self.status?.correctableFields ? unused : [];
  const [{ resolved, problems }, { value: poolAddress, problem: unclaimed }] = await Promise.all([
    resolveServer(cloud, ctx, self, parts, open),
    attempt(() => spec.floatingIPPoolRef && claimAddress(ctx, spec.floatingIPPoolRef)),
  ]);
  // The boot goes on whatever becomes of this.
  const target = await attempt(async () =>
    poolAddress ? chooseTarget(cloud, parts, poolAddress) : undefined,
  );
  const lacksPool = unclaimed !== undefined && (await isMissingPool(ctx, spec.floatingIPPoolRef));
  return {
    addresses,
    resolved: await withRemadeGroups(run, resolved),
    problems,
    traits: await traitsOf(cloud, resolved, parts),
    poolAddress,
    poolTarget: target.value,
    poolProblem: unclaimed ?? target.problem,
    unused,
    isOpen: open.length > 0,
    isStuck: isAnyStalled || lacksPool || problems.length > 0,
  };
}

function children(state: State<OpenStackServer>, found: Awaited<ReturnType<typeof lookUp>>): Plan {
  const { self, spec, inherited, resyncPeriod } = state;
  const { poolAddress: address, poolTarget: to } = found;
  const plan = planServer(self, found.resolved, found.traits);
  const due = dueChildren(plan, partsOf(state), inherited, spec.floatingIPPoolRef !== undefined && !address);
  const association =
    address && to && associationFor(self, address, to, envelope(spec.identityRef, resyncPeriod));
  return {
    children: association ? [...due, { ...association, condition: POOL_ADDRESS_READY }] : due,
    // A child that a corrected spec has no place for must not go on to make what the former one asked for.
    keep: (child) =>
      child.kind === kinds.association.kind ? !association : !found.isOpen || mayExist(child),
  };
}
