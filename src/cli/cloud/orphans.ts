// `moorage orphans`: what has this installation's mark, and no object.
import { sortBy, unique, unlessEmpty } from '../../common/collections.ts';
import { hasStatus, unlessGone, type KubeClient } from '../../kube/client.ts';
import { listObjects } from '../../kube/verbs.ts';
import type { Api } from '../../openstack/api.ts';
import type { Resource } from '../../openstack/collection.ts';
import type { Connector } from '../../openstack/connection/index.ts';
import { isFault } from '../../openstack/errors.ts';
import { markFor, markOf, ownerPart, partsOf } from '../../openstack/marks.ts';
import { resourceKinds } from '../../resources/index.ts';
import type { ResourceKind } from '../../resources/kind.ts';
import { ADOPT, identityOf, ownershipOf } from '../../resources/ownership.ts';
import { inBuildingOrder, inventory } from '../../resources/survey/inventory.ts';
import { relatedKinds } from '../shared/kinds.ts';
import { harmless, harmlessJson, shellWord, type Terminal } from '../shared/terminal.ts';
import { orElse, ownerIdOf, processConsole, readOnlyConnector, warn, withReadOnlyCluster } from './access.ts';
import { accountsIn, userAccount, type Account } from './accounts.ts';
import type { CloudFlags } from './flags.ts';

interface Marked {
  kind: string;
  id: string;
  name: string;
  mark: string;
  commands: string[];
  /** What the commands leave alone, and must go first. */
  keptBy?: string[];
}

type Complain = (problem: string) => void;

/** In the order in which they can be deleted. */
const markedKinds = inBuildingOrder(resourceKinds)
  .filter(({ definition }) => definition.collection.marking)
  .reverse();

export function orphans(flags: CloudFlags, io = processConsole()): Promise<number> {
  return withReadOnlyCluster(flags, async (cluster) => {
    // In a cluster without the CRDs, everything would look abandoned.
    await relatedKinds(cluster.client);
    const ownerId = await ownerIdOf(flags, cluster);
    const accounts = flags.osCloud ? [userAccount(flags.osCloud, io)] : await accountsIn(cluster);
    if (accounts.length === 0)
      throw new Error('No object here names any credentials: give --os-cloud, -n or -A.');

    const problems: string[] = [];
    const complain: Complain = (problem) => void problems.push(problem);
    const connect = readOnlyConnector(flags, io, { cluster });
    const search = async (account: Account) =>
      (await orElse(markedIn(account, connect, ownerId, complain), (why) =>
        complain(`${account.label}: ${why}`),
      )) ?? [];
    // The cloud is read first: an object exists before its resource, so one that is made meanwhile is seen.
    const marked = (await Promise.all(accounts.map(search))).flat();
    const isClaimed = await claimsIn(cluster.client, ownerId, marked, complain);

    const distinct = new Map(marked.toReversed().map((each) => [`${each.kind} ${each.id}`, each]));
    const left = sortBy(distinct.values(), ({ name, id }) => `${name} ${id}`).filter(
      (each) => !isClaimed(each),
    );
    const found = markedKinds.flatMap(({ kind }) => left.filter((each) => each.kind === kind));
    io.out.print(
      flags.output === 'json' ? [harmlessJson(found)] : found.flatMap((each) => linesOf(each, io.out)),
    );
    for (const problem of unique(problems)) warn(io, problem);
    if (found.length + problems.length === 0) {
      io.err.print(
        io.err.wrap(io.err.paint(`No orphans: ${distinct.size} marked, and each has its object.`)),
      );
    }
    return problems.length > 0 ? 1 : 0;
  });
}

/** All that has the owner's mark, in the order in which it can be deleted. */
export async function markedIn(account: Account, connect: Connector, ownerId: string, complain: Complain) {
  const api = connect(await account.credentials());
  try {
    const { projectId, roles } = await api.scope();
    // An admin's objects may create in any project.
    const project = roles.includes('admin') ? undefined : projectId;
    const each = markedKinds.map(async (kind) => {
      const all = await inventory(api, kind.definition.collection, project).catch((error: Error) => {
        // What the cloud lacks, or these credentials may not see, they cannot have made.
        if (!isFault(error, 'unsupported', 'forbidden'))
          complain(`${account.label}: ${kind.plural}: ${error.message}`);
        return [];
      });
      const ours = all.filter((resource) => partsOf(markOf(resource) ?? '').owner === ownerPart(ownerId));
      return Promise.all(ours.map((resource) => describe(account, api, kind, resource)));
    });
    return (await Promise.all(each)).flat();
  } finally {
    api.close();
  }
}

async function describe(
  account: Account,
  api: Api,
  { kind, definition }: ResourceKind,
  resource: Resource,
): Promise<Marked> {
  const usual: [string, string] = [`${definition.collection.noun} delete`, resource.id];
  const client = [
    'openstack',
    `--os-cloud=${account.cloudName}`,
    ...(account.region ? [`--os-region-name=${account.region}`] : []),
  ];
  const commands = ((await definition.commands.deletion?.(resource, api)) ?? [usual]).map(
    ([verb, ...operands]) => {
      const guard = operands.some((operand) => operand.startsWith('-')) ? ['--'] : [];
      return [...client, ...verb.split(' '), ...guard, ...operands].map(shellWord).join(' ');
    },
  );
  const blockers = await definition.commands.keptBy?.(resource, api).catch(() => []);
  const keptBy = unlessEmpty(blockers?.map(({ label }) => label));
  return { kind, id: resource.id, name: resource.name ?? '', mark: markOf(resource) ?? '', commands, keptBy };
}

/**
 * A mark does not say which namespace it is from, and installations that watch other namespaces share our owner
 * ID. So every namespace is read, and a kind that cannot be read in full is not judged.
 */
async function claimsIn(client: KubeClient, ownerId: string, marked: readonly Marked[], complain: Complain) {
  const claims = new Set<string | undefined>();
  const read = resourceKinds.map(async (kind) => {
    try {
      for (const object of (await unlessGone(listObjects(client, kind)))?.items ?? []) {
        const record = ownershipOf(object);
        const ids = [
          record?.id,
          object.status?.id,
          object.spec.import?.id,
          object.metadata.annotations?.[ADOPT]?.trim(),
        ];
        claims.add(markFor(ownerId, identityOf(object))).add(record?.mark);
        for (const id of ids) if (id) claims.add(`${kind.kind} ${id}`);
      }
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      claims.add(kind.kind);
      if (marked.some((each) => each.kind === kind.kind)) {
        complain(`you may not list ${kind.plural} in every namespace, so none is called an orphan`);
      }
    }
  });
  await Promise.all(read);
  return ({ kind, id, mark }: Marked) => [kind, mark, `${kind} ${id}`].some((claim) => claims.has(claim));
}

/** A script. Lines are never folded, and the name is quoted, since some shells know no comments when pasted into. */
export function linesOf({ kind, name, commands, keptBy = [] }: Marked, terminal: Terminal): string[] {
  const comments = [`${kind} ${shellWord(name)}`, ...keptBy.map((what) => `first remove ${shellWord(what)}`)];
  return [...comments.map((text) => terminal.paint(`# ${text}`, 'dim')), ...commands.map(harmless)];
}
