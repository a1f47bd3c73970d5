// `moorage import`: manifests for what a project already has.
import { writeFile } from 'node:fs/promises';
import { Scalar } from 'yaml';
import { systemClock } from '../../common/clock.ts';
import { unique } from '../../common/collections.ts';
import { isList, isRecord } from '../../common/json.ts';
import { Mutex } from '../../common/mutex.ts';
import { Reader } from '../../common/topics.ts';
import { writeYaml } from '../../common/yaml.ts';
import { Clouds } from '../../openstack/clouds.ts';
import { cloudInEnvironment } from '../../openstack/connection/user-cloud.ts';
import { isFault } from '../../openstack/errors.ts';
import { resourceKinds } from '../../resources/index.ts';
import type { ResourceKind } from '../../resources/kind.ts';
import { Run } from '../../resources/lifecycle/run.ts';
import { Session } from '../../resources/lifecycle/session.ts';
import { inventory } from '../../resources/survey/inventory.ts';
import { manifestsFor } from '../../resources/survey/manifests.ts';
import { kindNamed } from '../shared/kinds.ts';
import { harmless, harmlessJson, harmlessLines } from '../shared/terminal.ts';
import { withFileErrors } from '../shared/text-files.ts';
import { processConsole, readOnlyConnector, userCredentials, warn, type Console } from './access.ts';
import type { ImportFlags } from './flags.ts';
import { NOWHERE, ClusterCopy } from './plan/cluster-copy.ts';
import { handOver, matchesOf, titled } from './terraform/hand-over.ts';
import { readState } from './terraform/state.ts';

export async function importProject(flags: ImportFlags, io = processConsole()): Promise<number> {
  const {
    osCloud = cloudInEnvironment(io.env),
    secret: secretName,
    cloudName = osCloud,
    namespace,
    fromState,
  } = flags;
  if (osCloud === undefined || cloudName === undefined)
    throw new Error('Say which cloud: give --os-cloud NAME, or set OS_CLOUD.');
  if (flags.removedTo !== undefined && fromState === undefined)
    throw new Error('--removed-to needs --from-state.');
  const instances = fromState === undefined ? undefined : await readState(fromState);
  const adopt = flags.adopt ?? instances !== undefined;
  const named = flags.kind && unique(flags.kind.map((word) => kindNamed(resourceKinds, word)));
  const inState =
    instances &&
    resourceKinds.filter(({ kind }) =>
      instances.some(({ counterpart }) => counterpart?.kind === kind && !counterpart.isByHand),
    );
  const chosen =
    inState ??
    named ??
    resourceKinds.filter(({ definition }) => definition.commands.existing && (adopt || !definition.flat));
  const clouds = new Clouds({
    connect: readOnlyConnector({ osCloud }, io),
    clock: systemClock,
    observePeriodMs: 0,
  });
  try {
    const reader = new Reader(() => {});
    const cloud = clouds.open(userCredentials(osCloud, io), reader);
    const scope = await cloud.api.scope();
    if (!scope.projectId) throw new Error(`The credentials of ${osCloud} are for no project.`);

    const foundOf = async (kind: ResourceKind) => {
      const all = await inventory(cloud.api, kind.definition.collection, scope.projectId).catch(
        (error: unknown) => {
          if (named || !isFault(error, 'unsupported', 'forbidden')) throw error;
          if (error.fault === 'forbidden') warn(io, `${kind.plural} are left out: ${error.message}`);
          return [];
        },
      );
      return all.map((resource) => ({ kind, resource }));
    };
    const copy = new ClusterCopy(NOWHERE);
    const lifecycle = { kinds: resourceKinds, clouds, ownerId: '', defaultResyncMs: 0, lateReplyMs: 0 };
    const inCloud = (await Promise.all(chosen.map(foundOf))).flat();
    const matches = instances && matchesOf(instances, inCloud, scope.region);
    const { objects, remarks, isAdopted } = await manifestsFor(matches ? titled(matches) : inCloud, {
      kinds: resourceKinds,
      referable: matches ? [] : (named ?? resourceKinds),
      adopt,
      namespace,
      credentials: { secretName, cloudName, region: io.env.OS_REGION_NAME || undefined },
      sessionFor: (kind, object) =>
        new Session(
          new Run(kind, copy.contextOf(kind, object, reader), lifecycle, new Mutex()),
          cloud,
          scope,
        ),
    });

    if (flags.output === 'json')
      io.out.print([harmlessJson({ apiVersion: 'v1', kind: 'List', items: objects })]);
    else io.out.stream.write(harmlessLines(writeYaml(objects.map(quoted))));
    const { remarks: staying, blocks } = handOver(matches ?? [], isAdopted);
    io.err.print([...remarks, ...staying].flatMap((remark) => io.err.wrap(io.err.paint(remark), '- ')));
    if (objects.length === 0) warn(io, `${matches ? 'the state' : 'the project'} has nothing to import`);
    if (blocks.length > 0) await giveBlocks(blocks, flags, io);
    return 0;
  } finally {
    clouds.close();
  }
}

async function giveBlocks(blocks: string[], { removedTo }: ImportFlags, { err }: Console): Promise<void> {
  const text = [
    '# Put these in place of the resources that they name, and apply. Nothing is destroyed.\n' +
      '# They need Terraform 1.7 or OpenTofu 1.10. With an older one, use `state rm`.\n',
    ...blocks,
  ].join('\n');
  if (removedTo === undefined) err.stream.write(`\n${harmlessLines(text)}`);
  else await withFileErrors(removedTo, () => writeFile(removedTo, text, { flag: 'wx' }));
}

/** Between double quotes, the spelling that makes a control character harmless also means that character. */
function quoted(value: unknown): unknown {
  if (isList(value)) return value.map(quoted);
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, quoted(field)]));
  const isPlain = typeof value !== 'string' || harmless(value) === value;
  return isPlain ? value : Object.assign(new Scalar(value), { type: Scalar.QUOTE_DOUBLE });
}
