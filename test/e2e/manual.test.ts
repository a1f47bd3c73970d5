// The API server accepts every example, and every manifest that the manual shows.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { applyManifests, placeManifests } from '../../src/cli/shared/apply.ts';
import { parseManifests } from '../../src/cli/shared/manifests.ts';
import { installClusterApi } from '../support/capi-crds.ts';
import { test } from '../support/world.ts';

const filesIn = (folder, ending) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

function manifestsShownIn(page) {
  const blocks = [...readFileSync(page, 'utf8').matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text);
  return blocks.filter((text) => /^apiVersion:/m.test(text)).map((text) => parseManifests(text, page));
}

test('every example and every manifest in the docs can be applied', async ({ world }) => {
  const addons = { group: 'addons.cluster.x-k8s.io', version: 'v1beta2', namespaced: true };
  await installClusterApi(world.client, [
    { ...addons, kind: 'ClusterResourceSet', plural: 'clusterresourcesets' },
  ]);
  const examples = filesIn('examples', '.yaml').map((file) =>
    parseManifests(readFileSync(file, 'utf8'), file),
  );
  const shown = ['README.md', ...filesIn('docs', '.md')].flatMap(manifestsShownIn);
  expect(Math.min(examples.length, shown.length)).toBeGreaterThan(3);
  for (const manifests of [...examples, ...shown]) {
    const here = manifests.map((manifest) => {
      delete manifest.object.metadata.namespace;
      return manifest;
    });
    const placed = await placeManifests(world.client, here, world.namespace);
    await applyManifests(world.client, placed, { dryRun: true });
  }
});
