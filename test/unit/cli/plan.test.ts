import { expect, test } from 'vitest';
import { tryApplying } from '../../../src/cli/cloud/plan/backing.ts';
import { network } from '../../../src/resources/network/network.ts';

test("a status that is written during a dry run is not taken for the manifest's change", async () => {
  const manifest = { metadata: { namespace: 'a', name: 'n' }, spec: {} };
  const versions = ['1', '2', '2', '2'].values();
  const client = {
    async request() {
      const resourceVersion = versions.next().value;
      return {
        ...manifest,
        metadata: { ...manifest.metadata, resourceVersion },
        status: { resourceVersion },
      };
    },
  };
  const { before, after } = await tryApplying(client, network, manifest);
  expect(before.status).toEqual({ resourceVersion: '2' });
  expect(after).toEqual(before);
});
