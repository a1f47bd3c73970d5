// The release's `moorage up` keeps state, and this commit's `up` and `down` carry on from it.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { loopbackConnector, startCloud } from '../support/cloud.ts';
import { startCommand } from '../support/command.ts';
import { buildProgram } from '../support/replica.ts';
import { buildRelease, changesFromNow } from './release.ts';

test("the release's state is carried on unchanged, edited and deleted", async () => {
  const [release, program, { simulator, member }] = await Promise.all([
    buildRelease(),
    buildProgram(),
    startCloud({}),
  ]);
  const api = loopbackConnector('moorage-test')(parseCredentials(member));
  const home = mkdtempSync(join(tmpdir(), 'moorage-user-'));
  onTestFinished(async () => {
    api.close();
    rmSync(home, { recursive: true });
    await Promise.all([release.close(), program.close(), simulator.close()]);
  });
  const env = { XDG_STATE_HOME: home, OS_CLIENT_CONFIG_FILE: join(home, 'clouds.yaml') };
  writeFileSync(env.OS_CLIENT_CONFIG_FILE, member.cloudsYaml);
  const manifests = join(release.examples, 'web-server');
  async function run(which, ...args) {
    const ended = await startCommand(which, [...args, '--os-cloud', member.cloudName], env).ended;
    expect(ended).toMatchObject({ code: 0, stderr: '' });
  }
  const up = (which) => run(which, 'up', '-f', manifests, '--exit-when-ready');
  const network = async () => (await networks.list(api, { name: 'web' }))[0];

  await up(release);
  await networks.update(api, await network(), { description: 'by hand' });
  const changes = changesFromNow(simulator);
  await up(program);
  expect(changes()).toEqual([]);
  expect(await network()).toMatchObject({ description: 'by hand' });

  const [{ id }] = await servers.find(api, {});
  const file = join(manifests, 'server.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('    imageRef:', '    name: edited\n    imageRef:'));
  await up(program);
  expect(await servers.find(api, {})).toMatchObject([{ id, name: 'edited' }]);

  await run(program, 'down');
  expect(simulator.inventory()).toEqual({});
  expect(readdirSync(join(home, 'moorage'))).toEqual([]);
});
