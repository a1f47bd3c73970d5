// Living with `moorage up`: planning with nothing running, named stacks, mended files, pruning and replacing.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeYaml } from '../../src/common/yaml.ts';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { loopbackConnector, startCloud } from '../support/cloud.ts';
import { manifest } from '../support/commands.ts';
import { testWithUser } from '../support/user.ts';

const test = testWithUser();
const object = (...what) =>
  manifest({ member: { secretName: 'openstack-clouds', cloudName: 'openstack' } }, ...what);

test('a mistake is mended in the file, and only a confirmed prune takes a volume', async ({
  user,
  expect,
  onTestFinished,
}) => {
  const { simulator, member } = await startCloud({});
  const api = loopbackConnector('moorage-test')(parseCredentials(member));
  onTestFinished(() => (api.close(), simulator.close()));
  user.write(
    'clouds.yaml',
    member.cloudsYaml.replace(/ +password: (.*)\n/, (_, word) => ((user.env.OS_PASSWORD = word), '')),
  );
  user.env.OS_CLOUD = member.cloudName;
  const save = (...objects) => user.write('stack.yaml', writeYaml(objects));
  const [lan, spare, data] = [
    object('Network', 'lan', {}),
    object('Network', 'spare', {}),
    object('Volume', 'data', { size: 1 }),
  ];
  const stack = ['-f', save(object('Network', 'lan', { mtuu: 1400 })), '--name', 'blue'];
  expect(await user.run('tree')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('moorage up -f FILES'),
  });

  const up = user.start('up', ...stack);
  await up.says('tried again when one is saved');
  expect(up.stdout).toMatch(/stack.yaml:\d+: Network\/lan: .*mtuu/);
  save(lan, spare, data);
  await up.says('3 of 3 objects available');
  save(lan);
  await up.says('--prune deletes it');
  const refused = await user.run('plan', ...stack, '--replace', 'network/lna');
  expect(refused.stderr).toContain('Did you mean Network/lan?');
  expect(await user.run('down')).toMatchObject({ code: 1, stderr: expect.stringContaining('--name blue') });
  up.signal('SIGINT');
  await up.ended;

  const pruned = await user.run('up', ...stack, '--prune', '--exit-when-ready');
  expect(pruned).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Volume/data holds data, and is pruned only with --yes'),
  });
  expect(pruned.stdout).toContain('2 of 2 objects available');
  const planned = await user.run('plan', ...stack, '--prune');
  expect(planned).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/delete Volume\/data .*\n +Its data is lost/),
  });

  delete user.env.OS_PASSWORD;
  const asked = user.enter(`moorage up ${stack.join(' ')} --prune --exit-when-ready`);
  await asked.says('Password for openstack:');
  asked.type(`${parseCredentials(member).identity.password.user.password}\n`);
  await asked.says('Go on? [y/N]');
  asked.type('\n');
  expect(await asked.ended).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Nothing was applied'),
  });
  expect(await volumes.find(api, {})).toHaveLength(1);
});

test('a run clears away what a killed one left, and leaves a folder that is not known to be ours', async ({
  user,
  expect,
}) => {
  const killed = user.start('up');
  await killed.says('Starting kube-apiserver');
  killed.signal('SIGKILL');
  await killed.ended;
  const [left] = readdirSync(user.env.TMPDIR);
  mkdirSync(join(user.env.TMPDIR, 'moorage-others'));
  await user.start('up').says('Starting');
  expect(readdirSync(user.env.TMPDIR)).toContain('moorage-others');
  expect(readdirSync(user.env.TMPDIR)).not.toContain(left);
});
