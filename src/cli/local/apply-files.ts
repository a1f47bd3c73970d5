// One application of the files under `up`: see what it would do, ask where that destroys or disrupts, and do it.
import type { KubeObject } from '../../kube/objects.ts';
import { readOnly } from '../../kube/read-only.ts';
import { processConsole } from '../cloud/access.ts';
import { planOf } from '../cloud/plan/index.ts';
import { isDestructive } from '../cloud/plan/steps.ts';
import { planLines, stepLines } from '../cloud/plan/text.ts';
import { applyManifests, labelOf, placeManifests } from '../shared/apply.ts';
import type { Manifest } from '../shared/manifests.ts';
import { renewSecrets, withCredentials, type LocalCloud } from './cloud.ts';
import { linkInfrastructure, standInCrds } from './cluster-api.ts';
import { deleteWhenDue, untilGone } from './departure.ts';
import type { Display } from './display.ts';
import type { UpFlags } from './flags.ts';
import { installCrds, installObjects, tryObjects } from './install.ts';
import { intentOf, stepsOfIntent, type Intent } from './intent.ts';
import type { Platform } from './platform.ts';
import { afresh } from './replacement.ts';
import { addressOf } from './strays.ts';

export interface Workplace {
  platform: Platform;
  cloud: LocalCloud;
  ownerId: string;
  display: Display;
  signal: AbortSignal;
}

/** The files with `up`'s own Secrets, once every kind in them is served. */
export async function prepare(
  { platform: { client }, cloud, display }: Workplace,
  written: readonly Manifest[],
) {
  const { manifests, replaced } = withCredentials(written, cloud, await renewSecrets(client, cloud));
  for (const { object, where } of replaced) {
    display.say(`${where()}: ${labelOf(object)} is replaced by the credentials for this cloud.`, 'yellow');
  }
  await installCrds(client, manifests);
  const standIns = await standInCrds(client, manifests);
  await installCrds(client, standIns);
  if (standIns.length > 0) {
    display.say(
      "Cluster API's own managers do not run here: a Cluster gets its infrastructure, but nothing makes Machines for it.",
    );
  }
  return manifests;
}

/** False if the user said no. If the API server would refuse an object, this throws, and nothing has changed. */
export async function applyFiles(
  place: Workplace,
  manifests: readonly Manifest[],
  flags: UpFlags,
): Promise<boolean> {
  const { platform, display, ownerId } = place;
  const { client } = platform;
  const sparesData = !flags.yes && !display.canAsk;
  const intent = flags.filename
    ? await intentOf(client, manifests, flags, processConsole(), { sparesData })
    : NOTHING;
  const isRemade = ({ object }: Manifest) =>
    intent.remade.some((each) => addressOf(each.object) === addressOf(object));
  const others = manifests.filter((manifest) => !isRemade(manifest));
  const unhooked = await placeManifests(
    client,
    intent.interrupted.map(({ manifest }) => manifest),
    'default',
  );
  if (intent.remade.length > 0 || display.canAsk) await tryObjects(client, others);
  await applyManifests(client, unhooked, { dryRun: true });
  if (!(await agree(place, others, intent, flags))) return false;
  const { pruned } = intent;

  display.progress('Applying the manifests');
  await applyManifests(client, unhooked);
  // What is pruned may stand on what is made anew.
  const first = intent.remade.length > 0 ? [...intent.remade, ...pruned] : [];
  if (first.length > 0)
    await depart(
      place,
      first.map(({ object }) => object),
      flags,
      '\nRun moorage up again to make them anew.',
    );
  const due = manifests.map((manifest) => (isRemade(manifest) ? afresh(manifest, ownerId) : manifest));
  for (let going; (going = await installObjects(client, due)).length > 0;) {
    display.say(
      'Some of the objects are being deleted. The manifests are applied when those have gone.',
      'yellow',
    );
    await depart(place, going, flags, '\nThe manifests were not applied.');
  }
  await linkInfrastructure(client);
  if (pruned.length > 0)
    await depart(
      place,
      pruned.map(({ object }) => object),
      flags,
      '',
    );
  return true;
}

const NOTHING: Intent = { remade: [], interrupted: [], pruned: [], kept: [], spared: [] };

/** Shows what is to happen. False if the user said no. */
async function agree(
  { platform, display, ownerId }: Workplace,
  manifests: readonly Manifest[],
  intent: Intent,
  flags: UpFlags,
) {
  const { osCloud, yes } = flags;
  if (!display.canAsk || osCloud === undefined || !flags.filename) {
    display.show((terminal) => stepsOfIntent(intent).flatMap((step) => stepLines(step, false, terminal)));
    for (const { object } of intent.spared)
      display.say(`${labelOf(object)} holds data, and is pruned only with --yes.`, 'yellow');
    return true;
  }
  const cluster = { client: readOnly(platform.client), server: '', namespace: 'default', scope: undefined };
  const given = { cluster, manifests, flags: { osCloud, ownerId }, intent, onProgress: display.progress };
  const plan = await planOf(given, processConsole());
  display.show((terminal) => planLines(plan, terminal));
  const mustAsk = !yes && plan.steps.some(isDestructive);
  return !mustAsk || display.ask('This deletes or interrupts what is marked above. Go on?');
}

/** Deletes these in an order that keeps, unless they are going already, and waits until they have gone. */
async function depart(
  { platform, display, signal }: Workplace,
  objects: readonly KubeObject[],
  flags: UpFlags,
  sequel: string,
) {
  const uids = new Set(objects.map(({ metadata }) => metadata.uid));
  const isLeaving = ({ object }: { object?: KubeObject }) => uids.has(object?.metadata.uid);
  const hasten = await deleteWhenDue(platform, isLeaving);
  await untilGone(
    platform,
    { isLeaving, hasten, timeoutMs: flags.exitWhenReady ? flags.timeout : undefined, sequel },
    display,
    signal,
  );
}
