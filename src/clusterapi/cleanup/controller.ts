// Gathers the evidence while a cluster lives. By its teardown, its API and its machines have gone.
import { ensure, unique, unlessEmpty } from '../../common/collections.ts';
import { canonicalIp } from '../../common/ip.ts';
import type { Reader } from '../../common/topics.ts';
import { defineController, type Context, type Controller, type Index } from '../../engine/controller.ts';
import { done } from '../../engine/outcome.ts';
import { isDeleting, keyOf, type KubeObject } from '../../kube/objects.ts';
import { isBeingMoved } from '../../resources/labels.ts';
import { clusters } from '../api/core.ts';
import { openStackClusters, openStackMachines, type OpenStackCluster } from '../api/kinds.ts';
import * as kinds from '../child-kinds.ts';
import { familyKinds } from '../family/composition.ts';
import {
  attempt,
  authenticate,
  identityKinds,
  idIn,
  idOf,
  inCluster,
  isChild,
  isClusterPaused,
  isManagedElsewhere,
  isPaused,
  ownerNamed,
} from '../family/index.ts';
import type { ProviderOptions } from '../options.ts';
import { addressesOn } from '../server/parts.ts';
import { openWorkloadApi, type WorkloadApi } from '../workload-api.ts';
import type { Machines } from './evidence.ts';
import { leftoversOf, withLeftovers } from './record.ts';
import { placeOf, stillKnown, survey } from './survey.ts';
import { readWorkload } from './workload.ts';

const reads = [...familyKinds, ...identityKinds, kinds.port, kinds.server, kinds.volume];

/** A fleet that rolls has departures all the time, and they share a list of this age. */
const JUST_LISTED_MS = 10_000;

const parts = inCluster(isChild);
const leaving = inCluster(isDeleting);
const whileDeleting: Index<KubeObject> = {
  keysOf: (object) => (isDeleting(object) ? [keyOf(object.metadata)] : []),
};

/** What is remembered between the runs for one cluster. */
interface Memory {
  lookedAt: number;
  /** What has had its look: a machine's departure, a generation, the cluster's deletion. */
  occasions: string[];
  /** A namespace that is being deleted loses its kubeconfig before its machines. */
  api?: WorkloadApi;
}

export function evidenceController(options: ProviderOptions): Controller {
  const memories = new WeakMap<Reader, Memory>();
  return defineController({
    name: 'openstackcluster-evidence',
    kind: openStackClusters,
    reads,
    writes: [],
    writesStatus: false,
    selects: (object) => !isBeingMoved(object) && !isManagedElsewhere(object),
    lane: ({ metadata }) => JSON.stringify(['evidence', metadata.namespace]),

    async reconcile(ctx) {
      const { self, clock } = ctx;
      const { namespace } = self.metadata;
      const name = ownerNamed(self, clusters)?.name;
      if (!name || (await isPaused(ctx)) || (await isClusterPaused(ctx, name))) return done;
      const key = `${namespace} ${name}`;
      const isEnding =
        isDeleting(self) || (await ctx.hasMembers(clusters, whileDeleting, keyOf({ namespace, name })));
      const departures = (await ctx.members(openStackMachines, leaving, key)).map(
        ({ metadata }) => `${metadata.uid}`,
      );
      const occasions = [...departures, JSON.stringify([isEnding, self.spec?.cleanup])];

      const memory = ensure(memories, ctx.reader, () => ({ lookedAt: -Infinity, occasions: [] }));
      const period = options.syncPeriodMs || Infinity;
      const age = clock.elapsed() - memory.lookedAt;
      if (age >= period || occasions.some((each) => !memory.occasions.includes(each))) {
        const listMaxAgeMs = isEnding ? 0 : departures.length > 0 ? JUST_LISTED_MS : options.syncPeriodMs / 2;
        const problem = await gather(ctx, options, name, memory, listMaxAgeMs);
        // There will be no later look.
        if (problem && isEnding) return { ...problem, ...(problem.state === 'failed' && { retry: true }) };
        Object.assign(memory, { lookedAt: clock.elapsed(), occasions });
      }
      if (options.syncPeriodMs) ctx.after(memory.lookedAt + period - clock.elapsed());
      return done;
    },
  });
}

async function gather(
  ctx: Context<OpenStackCluster>,
  options: ProviderOptions,
  name: string,
  memory: Memory,
  listMaxAgeMs: number,
) {
  const { spec, status } = ctx.self;
  const machines = await machinesOf(ctx, name);
  if (!spec) return undefined;
  if (machines.addresses.length === 0) {
    // A saved manifest may bring the record of an earlier cluster of this name.
    const isNew =
      !status && !(await ctx.hasMembers(kinds.port, parts, `${ctx.self.metadata.namespace} ${name}`));
    if (isNew) await ctx.editSelf((object) => withLeftovers(object, { items: [] }));
    return undefined;
  }
  const cluster = await ctx.get(clusters, name);
  const declared = unlessEmpty(cluster?.spec.clusterNetwork?.pods?.cidrBlocks);
  const snapshots = spec.cleanup?.volumes === 'Delete';
  const asked = await attempt(async () => {
    memory.api = (await openWorkloadApi(ctx, options, name)) ?? memory.api;
    return memory.api && readWorkload(memory.api, { nodes: !declared, snapshots });
  });
  const workload = asked.value;
  const before = leftoversOf(ctx.self);
  const podRanges =
    declared ?? unlessEmpty(unique([...(before.podRanges ?? []), ...(workload?.podRanges ?? [])]));
  const known = {
    ...before,
    podRanges,
    hasApi: before.hasApi ?? ((memory.api ?? asked.problem) && true),
    knowsSnapshots: workload ? snapshots || undefined : before.knowsSnapshots,
  };

  const looked = await attempt(async () => {
    const cloud = await authenticate(ctx, options.clouds, spec.identityRef, () => {});
    const self = { ...ctx.self, spec };
    return survey(ctx, self, {
      cloud,
      known,
      machines,
      workload,
      isLast: false,
      listMaxAgeMs,
      ...placeOf(self),
    });
  });
  const items = looked.value?.findings ?? stillKnown({ known, workload });
  await ctx.editSelf((object) => withLeftovers(object, { ...known, items }));
  return asked.problem ?? looked.problem ?? looked.value?.problem;
}

async function machinesOf(ctx: Context, clusterName: string): Promise<Machines> {
  const key = `${ctx.self.metadata.namespace} ${clusterName}`;
  const ports = await ctx.members(kinds.port, parts, key);
  const servers = await ctx.members(kinds.server, parts, key);
  const own = new Set((await ctx.members(kinds.volume, parts, key)).map(idOf));
  const added = ports.flatMap(({ spec, status }) => {
    const asked = spec.resource?.securityGroupRefs?.map(idIn);
    return status?.resource?.securityGroups?.filter((id) => !asked?.includes(id)) ?? [];
  });
  return {
    addresses: ports.flatMap((port) =>
      addressesOn([port]).map((address) => ({
        ...address,
        ip: canonicalIp(address.ip),
        since: port.status?.resource?.createdAt,
      })),
    ),
    groupIds: unique(added),
    volumeIds: servers
      .flatMap(({ status }) => status?.resource?.volumes ?? [])
      .flatMap(({ id }) => (id && !own.has(id) ? id : [])),
  };
}
