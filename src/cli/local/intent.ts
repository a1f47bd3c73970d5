// What `up` would do beside applying the files: delete what they no longer have, and make some things anew.
import type { KubeClient } from '../../kube/client.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { ResourceObject } from '../../resources/envelope.ts';
import { readOnlyConnector, userCredentials, type Console } from '../cloud/access.ts';
import { admitAsNew } from '../cloud/plan/backing.ts';
import { removalOf, stepFor, type Step } from '../cloud/plan/steps.ts';
import { firstFew } from '../graph/looks.ts';
import { placeManifests } from '../shared/apply.ts';
import type { ChangeFlags } from '../shared/flags.ts';
import type { Manifest } from '../shared/manifests.ts';
import { replacementOf, requireLookups, type Replacement } from './replacement.ts';
import { holdsData, storedIn, straysAmong, type Stray } from './strays.ts';

export interface Intent extends Replacement {
  pruned: Stray[];
  /** Those that are no longer in the files, and stay. */
  kept: Stray[];
  /** Those that would be pruned but for their data. */
  spared: Stray[];
}

/** Throws unless all that is to be made anew can be. */
export async function intentOf(
  client: KubeClient,
  manifests: readonly Manifest[],
  flags: ChangeFlags,
  io: Console,
  { sparesData = false } = {},
): Promise<Intent> {
  const stored = await storedIn(client);
  const isSpared = (object: KubeObject) => Boolean(flags.prune) && sparesData && holdsData(object);
  const strays = straysAmong(stored, manifests, isSpared);
  const unwanted = strays.filter(({ namedBy }) => flags.prune && namedBy.length === 0);
  const spared = unwanted.filter(({ object }) => isSpared(object));
  const pruned = unwanted.filter(({ object }) => !isSpared(object));
  const staying = stored.filter(({ object }) => !pruned.some((each) => each.object === object));
  const replacement = replacementOf(flags.replace ?? [], staying, manifests);
  const remade = await placeManifests(
    client,
    replacement.remade.map(({ manifest }) => manifest),
    'default',
  );
  for (const each of remade) await admitAsNew(client, each);
  if (remade.length > 0 && flags.osCloud !== undefined) {
    const api = readOnlyConnector(flags, io)(userCredentials(flags.osCloud, io));
    await requireLookups(api, replacement).finally(() => api.close());
  }
  return { ...replacement, pruned, spared, kept: strays.filter((each) => !unwanted.includes(each)) };
}

export const LOSES_DATA = 'Its data is lost.';

export function stepsOfIntent({ remade, interrupted, pruned, kept }: Intent): Step[] {
  const idOf = (object: object) => (object as ResourceObject).status?.id;
  return [
    ...remade.map(({ object, because }) => {
      const messages = [
        because && `It cannot outlive ${because}.`,
        holdsData(object) && LOSES_DATA,
        object.kind === 'Server' && 'Its own disks are lost, and its volumes are kept.',
      ];
      return {
        ...stepFor(
          object,
          'replace',
          messages.filter((each) => typeof each === 'string'),
        ),
        id: idOf(object),
      };
    }),
    ...interrupted.map(({ object, loses }) => ({
      ...stepFor(object, 'update'),
      id: idOf(object),
      disruptions: [`Doing without ${loses.join(' and ')} for a while`],
    })),
    ...pruned.map(({ object }) => ({
      ...removalOf(object),
      messages: holdsData(object) ? [LOSES_DATA] : [],
    })),
    ...kept.map(({ object, namedBy }) => {
      const why =
        namedBy.length > 0
          ? `It is no longer in the files, and stays for ${firstFew(namedBy)}.`
          : 'It is no longer in the files. --prune deletes it.';
      return { ...stepFor(object, 'stray', [why]), id: idOf(object) };
    }),
  ];
}
