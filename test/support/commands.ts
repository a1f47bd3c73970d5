// The commands that ask the cloud, run in the test's own process against a world.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { doctor } from '../../src/cli/cloud/doctor/index.ts';
import { importProject } from '../../src/cli/cloud/import.ts';
import { orphans } from '../../src/cli/cloud/orphans.ts';
import { plan } from '../../src/cli/cloud/plan/command.ts';
import { why } from '../../src/cli/inspect/why.ts';
import { terminalOf } from '../../src/cli/shared/terminal.ts';
import { writeYaml } from '../../src/common/yaml.ts';
import { apiVersionOf } from '../../src/kube/objects.ts';
import { resourceKinds } from '../../src/resources/index.ts';

/** Each returns its exit code and what it printed, which for `output: 'json'` is also parsed. */
export function commandsFor(world) {
  const folder = mkdtempSync(join(tmpdir(), 'moorage-test-'));
  world.afterwards(() => rmSync(folder, { recursive: true }));
  let files = 0;
  function save(text) {
    const path = join(folder, `${++files}.yaml`);
    writeFileSync(path, text);
    return path;
  }
  const env = { OS_CLIENT_CONFIG_FILE: save(world.cloud.member.cloudsYaml) };

  async function run(command, flags) {
    const printed = { out: '', err: '' };
    const to = (name) => terminalOf({ write: (text) => Boolean((printed[name] += text)) }, {});
    const usual = { kubeconfig: world.kubeconfig, namespace: world.namespace, ownerId: world.namespace };
    const code = await command({ ...usual, ...flags }, { env, out: to('out'), err: to('err') });
    return { code, ...printed, json: flags.output === 'json' ? JSON.parse(printed.out) : undefined };
  }
  return {
    save,
    doctor: (flags = {}) => run(doctor, flags),
    orphans: (flags = {}) => run(orphans, flags),
    why: (target, flags = {}) => run((all, io) => why([target], all, io), { console: 20, ...flags }),
    import: (flags = {}) =>
      run(importProject, { osCloud: world.member.cloudName, secret: 'member', ...flags }),
    /** Takes objects, or the text of a file. */
    plan: (manifests, flags = { output: 'json' }) =>
      run(plan, {
        filename: [save(typeof manifests === 'string' ? manifests : writeYaml(manifests))],
        ...flags,
      }),
  };
}

/** What `world.manage` would apply. */
export function manifest(world, kind, name, resource, metadata = {}) {
  const apiVersion = apiVersionOf(resourceKinds.find((each) => each.kind === kind));
  return {
    apiVersion,
    kind,
    metadata: { name, ...metadata },
    spec: { cloudCredentialsRef: world.member, resource },
  };
}

export function applyAll(world, objects) {
  return Promise.all(
    objects.map(({ kind, metadata, spec }) => world.apply(kind, metadata.name, { spec }, metadata)),
  );
}

export function settleAll(world, objects) {
  return Promise.all(objects.map(({ kind, metadata }) => world.settled(kind, metadata.name)));
}

/** The action for each object that has one, by `Kind/name`. */
export function actionsIn({ json }) {
  const steps = json.steps.filter(({ action }) => action !== 'none');
  return Object.fromEntries(steps.map(({ kind, name, action }) => [`${kind}/${name}`, action]));
}
