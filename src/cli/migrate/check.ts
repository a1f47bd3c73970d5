// `moorage migrate check`: what the switch would do, and what stands in its way.
import { groupBy, unique } from '../../common/collections.ts';
import type { KubeClient } from '../../kube/client.ts';
import { keyOf, type KubeObject } from '../../kube/objects.ts';
import { readOnly } from '../../kube/read-only.ts';
import { allCrds } from '../../operator/apis.ts';
import { ownerIdOf, processConsole, readOnlyConnector, type Console } from '../cloud/access.ts';
import { finding, findingLines, type Finding } from '../cloud/doctor/finding.ts';
import type { Step } from '../cloud/plan/steps.ts';
import { stepLines } from '../cloud/plan/text.ts';
import { firstFew } from '../graph/looks.ts';
import type { Cluster } from '../shared/cluster.ts';
import { harmlessJson, type Terminal } from '../shared/terminal.ts';
import { crdFor, isOurs, kindOf, objectsOf, readCrds, schemaFor, type Crd } from './crds.ts';
import { endpointChanges } from './endpoints.ts';
import type { CheckFlags } from './flags.ts';
import { forecast } from './forecast.ts';
import { deploymentsOf, installersOf, leaders, operatorOf, type Deployment, type Operator } from './peers.ts';
import { countsOf, isInTheWay } from './report.ts';
import { prunedPaths } from './schemas.ts';
import { isWatched, settingsOf, type Settings } from './settings.ts';
import { isWell, labelOf } from './standing.ts';

export interface Examination {
  /** The peers'. */
  crds: Crd[];
  deployments: Deployment[];
  leaders: Operator[];
  objects: KubeObject[];
  settings: Settings;
  steps: Step[];
  findings: Finding[];
}

const OLDEST_KUBERNETES = 30;

export async function check(cluster: Cluster, flags: CheckFlags, io = processConsole()): Promise<number> {
  const examination = await examine(cluster, flags, io);
  const { findings, steps, settings } = examination;
  io.out.print(
    flags.output === 'json'
      ? [harmlessJson({ findings, steps, args: settings.args })]
      : examinationLines(examination, io.out),
  );
  return findings.some(isInTheWay) ? 1 : 0;
}

export async function examine(cluster: Cluster, flags: CheckFlags, io: Console): Promise<Examination> {
  const client = readOnly(cluster.client);
  const installed = await readCrds(client);
  const crds = installed.filter((crd) => !isOurs(crd));
  if (installed.length === 0)
    throw new Error("This cluster has neither ORC's CRDs nor CAPO's. Is it the right context?");
  if (crds.length === 0)
    throw new Error("Every CRD here is Moorage's already. To see how it does, run moorage doctor.");

  const ours = allCrds();
  const deployments = await deploymentsOf(client, 'ORC', 'CAPO');
  const leading = (await leaders(client)()).filter((who) => who !== 'Moorage');
  const settings = settingsOf(deployments, flags);
  const objects = await objectsOf(
    client,
    crds.map((crd) => kindOf(crd)),
  );
  const steps = await forecast(client, {
    crds: ours,
    objects,
    isWatched: (object) => isWatched(settings, object),
    connect: readOnlyConnector(flags, io, { cluster }),
    ownerId: await ownerIdOf(flags, cluster),
  });
  const findings = [
    ...(await kubernetesFindings(client)),
    ...peerFindings(deployments, leading, settings),
    ...fieldFindings(objects, crds, ours, 'Moorage'),
    ...(await endpointChanges(client, objects)),
    ...stepFindings(steps, objects),
  ];
  return { crds, deployments, leaders: leading, objects, settings, steps, findings };
}

async function kubernetesFindings(client: KubeClient): Promise<Finding[]> {
  const { minor, gitVersion } = await client.request<{ minor: string; gitVersion: string }>({
    method: 'GET',
    path: '/version',
  });
  if (!(Number.parseInt(minor) < OLDEST_KUBERNETES)) return [];
  return [finding('error', 'Kubernetes', `it is ${gitVersion}, and Moorage needs 1.${OLDEST_KUBERNETES}`)];
}

const ADVICE = {
  GitOps: 'another controller keeps it installed. Suspend that first, or it will undo the switch',
  Helm: 'Helm installed it. Uninstalling that release could delete the CRDs, and with them every object',
  clusterctl:
    'clusterctl installed it, and would bring it back in an upgrade. Use --no-install, and clusterctl',
};

function peerFindings(
  deployments: readonly Deployment[],
  leading: readonly Operator[],
  { args, files }: Settings,
): Finding[] {
  const found = deployments.flatMap((deployment) => {
    const [peer = '', where] = [operatorOf(deployment), keyOf(deployment.metadata)];
    return [
      finding('ok', peer, `the Deployment ${where}`),
      ...installersOf(deployment).map((tool) => finding('warning', peer, ADVICE[tool])),
    ];
  });
  const elsewhere = leading.filter((peer) => !deployments.some((each) => operatorOf(each) === peer));
  const flags = [...args, ...files].join(' ');
  return [
    ...found,
    ...elsewhere.map((peer) =>
      finding(
        'warning',
        peer,
        'it holds its Lease, and has no Deployment here: apply will wait for you to stop it',
      ),
    ),
    ...(found.length + elsewhere.length > 0
      ? []
      : [
          finding(
            'warning',
            'peers',
            'neither a Deployment nor a Lease was found: make sure that ORC and CAPO are stopped',
          ),
        ]),
    ...(flags ? [finding('note', 'flags', `Moorage needs ${flags}`)] : []),
  ];
}

/** What the objects would lose in going from one operator's CRDs to another's. */
export function fieldFindings(
  objects: readonly KubeObject[],
  from: readonly Crd[],
  to: readonly Crd[],
  taker: string,
): Finding[] {
  const losses = objects.flatMap((object) => {
    const loss = (state: Finding['state'], topic: string, what: string) => ({ state, topic, what, object });
    const schema = schemaFor(to, object);
    if (!crdFor(to, object)) return [loss('error', 'kinds', `${taker} would not look after this kind`)];
    if (!schema)
      return [loss('error', 'versions', `${taker} cannot read ${object.apiVersion}, so upgrade CAPO first`)];
    const pruned = (part: 'spec' | 'status') =>
      unique(
        prunedPaths(
          (object as { spec?: unknown; status?: unknown })[part],
          part,
          schema.properties?.[part],
          schemaFor(from, object)?.properties?.[part],
        ),
      );
    return [
      ...pruned('spec').map((path) => loss('error', 'fields', `${path} would be dropped`)),
      ...pruned('status').map((path) => loss('note', 'fields', `${path} would be dropped`)),
    ];
  });
  return [...groupBy(losses, ({ object, what }) => `${object.kind} ${what}`).values()].flatMap((alike) => {
    const objectsNamed = firstFew(alike.map(({ object }) => labelOf(object)));
    return alike
      .slice(0, 1)
      .map(({ state, topic, what }) => finding(state, topic, `${objectsNamed}: ${what}`));
  });
}

const UPHEAVALS = ['create', 'delete', 'detach', 'refuse'];

/** What the peers had left unfinished or failing is no obstacle. Upsetting what is well is one. */
function stepFindings(steps: readonly Step[], objects: readonly KubeObject[]): Finding[] {
  const theirs = new Map(objects.map((object) => [labelOf(object), object]));
  const labelOfStep = ({ kind, namespace, name }: Step) => `${kind}/${namespace}/${name}`;
  function wasWell(step: Step): boolean {
    const object =
      theirs.get(labelOfStep(step)) ?? theirs.get(step.partOf?.replace('/', `/${step.namespace}/`) ?? '');
    return object !== undefined && isWell(object);
  }
  const upset = steps.filter((step) => UPHEAVALS.includes(step.action) && wasWell(step));
  const counted = (state: Finding['state'], topic: string, some: Step[], what = '') =>
    some.length > 0 ? [finding(state, topic, countsOf(some) + what)] : [];
  const doing = (action: Step['action']) => steps.filter((step) => step.action === action);
  return [
    ...counted('ok', 'adopt', doing('adopt')),
    ...counted('ok', 'import', doing('import')),
    ...counted(
      'note',
      'drift',
      steps.filter(({ drift }) => drift.length > 0),
      ': it will be reported, and not repaired',
    ),
    ...counted(
      'warning',
      'update',
      steps.filter(({ changes }) => changes.length > 0),
      ' will be brought to their spec',
    ),
    ...(upset.length > 0
      ? [
          finding(
            'error',
            'objects',
            `well now, and would not simply be taken over: ${firstFew(upset.map(labelOfStep))}`,
          ),
        ]
      : []),
  ];
}

export function examinationLines({ steps, findings }: Examination, terminal: Terminal): string[] {
  const isPlain = ({ action, drift, changes }: Step) =>
    ['adopt', 'import'].includes(action) && drift.length + changes.length === 0;
  const details = steps.filter((step) => !isPlain(step)).flatMap((step) => stepLines(step, true, terminal));
  const verdict = findings.some(isInTheWay)
    ? 'What is marked ✗ stands in the way.'
    : 'Nothing stands in the way.';
  return [...details, ...(details.length > 0 ? [''] : []), ...findingLines(findings, terminal), '', verdict];
}
