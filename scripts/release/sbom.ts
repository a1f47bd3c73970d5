// The bill of materials. Every dependency is a development one, so only the bundler knows which are shipped.
import { readFileSync } from 'node:fs';
import type { Metafile } from 'esbuild';
import { run } from './programs.ts';

interface Sbom {
  metadata: { component: { 'bom-ref': string; name: string } };
  components: { 'bom-ref': string }[];
  dependencies: { ref: string; dependsOn: string[] }[];
}

function bundledPackages({ outputs }: Metafile): Set<string> {
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const manifests = [...new Set(folders)].map((folder) =>
    JSON.parse(readFileSync(`${folder}/package.json`, 'utf8')),
  );
  return new Set(manifests.map(({ name, version }) => `${name}@${version}`));
}

/** CycloneDX, as npm writes it, cut down to the packages that have code in the bundle. */
export function sbomOf(bundle: Metafile): Sbom {
  const flags = [
    '--sbom-format=cyclonedx',
    '--sbom-type=application',
    '--package-lock-only',
    '--include=dev',
  ];
  const whole: Sbom = JSON.parse(run('npm', 'sbom', ...flags).toString());
  const bundled = bundledPackages(bundle);
  const unknown = [...bundled].filter((ref) => !whole.components.some((each) => each['bom-ref'] === ref));
  if (unknown.length > 0) throw new Error(`package-lock.json lacks ${unknown.join(', ')}: run \`npm ci\``);

  const { component } = whole.metadata;
  return {
    ...whole,
    // npm names the product after its folder.
    metadata: { ...whole.metadata, component: { ...component, name: 'moorage' } },
    components: whole.components
      .filter((each) => bundled.has(each['bom-ref']))
      .map((each) => ({ ...each, scope: 'required', properties: undefined })),
    dependencies: whole.dependencies
      .filter(({ ref }) => bundled.has(ref) || ref === component['bom-ref'])
      .map(({ ref, dependsOn }) => ({ ref, dependsOn: dependsOn.filter((each) => bundled.has(each)) })),
  };
}
