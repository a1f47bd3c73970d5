// examples/web-shop, from its first `up` through one edit to `down`.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { Resolver } from 'node:dns/promises';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { floatingIps } from '../../src/openstack/services/floating-ips.ts';
import { servers } from '../../src/openstack/services/servers.ts';
import { volumes } from '../../src/openstack/services/volumes.ts';
import { certificate } from '../../src/resources/keymanager/certificate.ts';
import { inventory } from '../../src/resources/survey/inventory.ts';
import { loopbackConnector, realCloud, startCloud } from '../support/cloud.ts';
import { contentsOf, ownProject } from '../support/own-project.ts';
import { lacks } from '../support/services.ts';
import { testWithUser } from '../support/user.ts';

const test = testWithUser();
const LAB_NAME_SERVER = '127.0.0.1:5300';

test.skipIf(!realCloud || (await lacks('barbican', 'designate', 'swift', 'manila')))(
  'the shop is built, changed and deleted',
  async ({ user, expect, onTestFinished }) => {
    const connect = loopbackConnector('moorage-test');
    const { admin, member } = await startCloud();
    const adminApi = connect(parseCredentials(admin));
    const { cloudsYaml, remove } = await ownProject(adminApi, member, `shop-${randomUUID()}`);
    const api = connect(parseCredentials({ ...member, cloudsYaml }));
    onTestFinished(() => remove().finally(() => [api, adminApi].forEach((each) => each.close())));
    user.write('clouds.yaml', cloudsYaml);
    const folder = join(user.home, 'shop');
    cpSync('examples/web-shop', folder, { recursive: true });
    const renew = () => execFileSync(join(folder, 'make-certificate'));
    const edit = (file, change) =>
      writeFileSync(join(folder, file), change(readFileSync(join(folder, file), 'utf8')));
    // A zone's name is unique in the whole cloud.
    const zone = `${randomUUID()}.example.org`;
    edit('entrance.yaml', (text) => text.replaceAll('shop.example.org', zone));
    async function run(command, code, ...more) {
      const ended = await user.run(command, '--os-cloud', member.cloudName, ...more);
      expect(ended.code, ended.stdout + ended.stderr).toBe(code);
      return ended.stdout;
    }
    const certificates = async () =>
      (await inventory(api, certificate.definition.collection, undefined)).map(({ id }) => id);

    renew();
    await run('up', 0, '-f', folder, '--exit-when-ready');
    const resolver = new Resolver();
    resolver.setServers([LAB_NAME_SERVER]);
    const [{ floating_ip_address: address }] = await floatingIps.find(api, {});
    expect(await resolver.resolve4(`www.${zone}`)).toEqual([address]);
    const [former] = await certificates();

    renew();
    edit('servers.yaml', (text) => text.replace('size: 1', 'size: 2').replace('m1.tiny', 'm1.small'));
    const { steps } = JSON.parse(await run('plan', 2, '-f', folder, '-o', 'json'));
    const foretold = steps
      .filter(({ action }) => action !== 'none')
      .map(({ kind, name, action, disruptions = [] }) => [`${kind}/${name}`, action, disruptions.length > 0]);
    expect(foretold.sort()).toEqual([
      ['Certificate/shop', 'update', false],
      ['Listener/https', 'update', false],
      ['Secret/shop-tls', 'store', false],
      ['Server/site', 'update', true],
      ['Volume/site-data', 'update', false],
    ]);
    await run('up', 0, '-f', folder, '--exit-when-ready');
    expect(await volumes.find(api, { name: 'site-data' })).toMatchObject([{ size: 2, status: 'in-use' }]);
    expect(await servers.find(api, { name: 'site' })).toMatchObject([
      { status: 'ACTIVE', flavor: { original_name: 'm1.small' } },
    ]);
    expect(await certificates()).toEqual([expect.not.stringContaining(former)]);

    await run('down', 0);
    expect(await contentsOf(api)).toEqual([]);
  },
);
