// Doing what a cause advises is admitted, and ends the cause.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { entryOf, SECTIONS } from '../../src/causes/index.ts';
import { causesOf } from '../../src/cli/graph/causes.ts';
import { graphOf, isSettled, nodeAt } from '../../src/cli/graph/graph.ts';
import { edit } from './remedies/admitted.ts';
import { CLUSTER_STORIES } from './remedies/clusters.ts';
import { RESOURCE_STORIES } from './remedies/resources.ts';
import { trial } from './rig/trial.ts';
import { MINUTE } from './rig/world.ts';

/** `remedy` is given what `cause` returns. With `goes`, the object must then be gone, and otherwise settled. */
const STORIES = { ...RESOURCE_STORIES, ...CLUSTER_STORIES };

/** The test that follows the remedy, and the words of the sentence by which it knows the cause, unless by its code. */
const ELSEWHERE = {
  MarkReplaced: ['faults/claims', 'To take it back'],
  OperationFailed: ['faults/resize', ' failed: '],
  AwaitsOffer: ['faults/sharing-and-quotas', 'to be offered to project'],
  WouldDestroyVolume: ['faults/cascades'],
  WouldTakeAlong: ['faults/cascades'],
  ServerLocked: ['faults/cascades'],
  ServedByListener: ['faults/renewals', 'to stop serving certificate'],
  EndpointLost: ['faults/repairs', 'has been deleted'],
  InsufficientQuota: ['faults/machine-warnings', 'Quota will not suffice'],
  AwaitsDelivery: ['faults/workload-credential'],
  CredentialStillHeld: ['faults/workload-credential'],
  AwaitsRestart: ['faults/workload-credential'],
  MadeFromAnotherSpec: ['e2e/images', "has this object's mark"],
  ZoneHasRecords: ['e2e/dns', 'The zone is kept, because'],
  PoolExhausted: ['e2e/pools'],
  WorkloadAPIFailed: ['faults/workload-credential'],
  WorkloadCredentialForbidden: ['e2e/workload-credential', 'does not allow workload credentials'],
  IdentityForbidden: ['e2e/cluster', 'does not allow the namespace'],
};

const NOT_YET_FOLLOWED = `
  AccessRuleFailed AwaitsMove BuildOverQuota ImageFailed InvalidMachineSpec KubeconfigUnusable MayNotMend NetworkRefused
  NoNode NotOnNameServers NotSeen ResourceFailed RestrictedCredential Throttled Unexpected UnsupportedClusterAPI
  WayOutByReplacing WayOutOfCleanup WayOutOfTakeOver WouldTakeAlongElsewhere
`.match(/\w+/g);

const codesIn = (causes = []) => causes.map(({ code }) => code);

test.for(Object.entries(STORIES))('$0', ([code, story]) =>
  trial(code, story.options ?? {}, async (world) => {
    const { kind, name = 'it', goes, isOnlyInCommands } = story;
    async function look() {
      const object = await world.get(kind, name);
      const graph = graphOf(await world.objects());
      const node = nodeAt(graph, { kind: object.kind, name, namespace: world.namespace });
      const codes = codesIn(isOnlyInCommands ? causesOf(graph, [node]) : object.status?.causes);
      return { codes, isSettled: isSettled(node) };
    }
    const scene = await story.cause(world);
    await world.wait(2 * MINUTE);
    expect((await look()).codes).toContain(code);

    await story.remedy(world, scene);
    await world.wait(6 * MINUTE);
    if (goes) expect(await world.get(kind, name)).toBeUndefined();
    else expect(await look()).toEqual({ codes: [], isSettled: true });
  }),
);

test('an edit that would be refused fails its story', () =>
  trial('refused', {}, async (world) => {
    await world.manage('ServerGroup', 'it', { policy: 'affinity' });
    await world.settle();
    const patch = { spec: { resource: { policy: 'anti-affinity' } } };
    await expect(edit(world, 'ServerGroup', 'it', patch)).rejects.toThrow('policy is immutable');
  }));

test.for(Object.entries(ELSEWHERE))('$0 is followed elsewhere', ([code, [file, words]]) => {
  if (words) expect(entryOf({ code }).says).toContain(words);
  expect(readFileSync(new URL(`../${file}.test.ts`, import.meta.url), 'utf8')).toContain(
    words ?? `'${code}'`,
  );
});

test('every cause that asks something of the user is accounted for, once', () => {
  const asking = Object.values(SECTIONS)
    .flatMap((entries) => Object.entries(entries))
    .flatMap(([code, { outlook, next }]) => (next || ['stuck', 'failed'].includes(outlook) ? code : []));
  const known = [...Object.keys(STORIES), ...Object.keys(ELSEWHERE), ...NOT_YET_FOLLOWED];
  expect(new Set(known)).toEqual(new Set(asking));
  expect(known).toHaveLength(asking.length);
});
