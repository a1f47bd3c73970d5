// Signing in to a real Keystone through Apache's mod_auth_openidc, which the test puts in front of it.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { onFreePort } from '../../src/local/ports.ts';
import { parseCredentials } from '../../src/openstack/connection/credentials.ts';
import { networks } from '../../src/openstack/services/networks.ts';
import { loopbackConnector, realCloud, startCloud } from '../support/cloud.ts';
import { eventually } from '../support/eventually.ts';
import { accessTokenFor, CLIENT, identityProvider, SIGNING_KEY, USER } from '../support/identity-provider.ts';

const MODULES = '/usr/lib/apache2/modules';

/** Returns the URL at which it serves Keystone. */
async function apacheBefore(keystone) {
  const folder = mkdtempSync(join(tmpdir(), 'moorage-test-'));
  const port = await onFreePort(async (free) => free);
  const modules = 'mpm_event authn_core authz_core authz_user proxy proxy_http auth_openidc'.split(' ');
  const config = `
    ${modules.map((name) => `LoadModule ${name}_module ${MODULES}/mod_${name}.so`).join('\n')}
    ServerName 127.0.0.1
    Listen 127.0.0.1:${port}
    User nobody
    Group nogroup
    PidFile ${folder}/pid
    ErrorLog ${folder}/log
    OIDCOAuthVerifySharedKeys "plain##${SIGNING_KEY}"
    OIDCCryptoPassphrase unused
    OIDCClaimPrefix OIDC-
    ProxyPass / ${keystone}/
    <LocationMatch /protocols/[^/]+/auth$>
      AuthType oauth20
      Require valid-user
    </LocationMatch>`;
  writeFileSync(join(folder, 'conf'), config);
  const apache = spawn('/usr/sbin/apache2', ['-X', '-d', folder, '-f', 'conf'], { stdio: 'inherit' });
  onTestFinished(() => {
    apache.kill('SIGKILL');
    rmSync(folder, { recursive: true });
  });
  const url = `http://127.0.0.1:${port}`;
  await eventually(async () => expect((await fetch(`${url}/v3`)).status).toBe(200));
  return url;
}

test('each way of OpenID Connect signs in, and a stranger does not', async ({ skip }) => {
  skip(
    !realCloud || !existsSync(`${MODULES}/mod_auth_openidc.so`),
    "it needs the lab, and Debian's apache2-bin and libapache2-mod-auth-openidc",
  );
  const connect = loopbackConnector('moorage-test');
  const adminCredentials = parseCredentials((await startCloud()).admin);
  const admin = connect(adminCredentials);
  const { projectId } = await admin.scope();
  const call = (method, path, body) =>
    admin.request({ service: 'identity', method, path: path.split('/'), body });
  const provider = await identityProvider();

  const id = randomUUID().slice(0, 8);
  const { group } = await call('POST', 'groups', { group: { name: id, domain_id: 'default' } });
  const [role] = await admin.list(
    { service: 'identity', path: ['roles'], query: { name: 'member' } },
    'roles',
  );
  await call('PUT', `projects/${projectId}/groups/${group.id}/roles/${role.id}`);
  const rules = [
    {
      remote: [{ type: 'HTTP_OIDC_SUB' }],
      local: [{ user: { name: `${id}-{0}` }, group: { id: group.id } }],
    },
  ];
  await call('PUT', `OS-FEDERATION/mappings/${id}`, { mapping: { rules } });
  await call('PUT', `OS-FEDERATION/identity_providers/${id}`, {
    identity_provider: { enabled: true, domain_id: 'default' },
  });
  await call('PUT', `OS-FEDERATION/identity_providers/${id}/protocols/mapped`, {
    protocol: { mapping_id: id },
  });
  const users = new Set();
  onTestFinished(async () => {
    const made = [
      ...[...users].map((user) => `users/${String(user)}`),
      `OS-FEDERATION/identity_providers/${id}`,
      `OS-FEDERATION/mappings/${id}`,
      `groups/${group.id}`,
    ];
    for (const path of made) await call('DELETE', path);
    admin.close();
  });

  const auth_url = await apacheBefore(new URL(adminCredentials.authUrl).origin);
  async function signIn(auth_type, more) {
    const auth = {
      auth_url,
      identity_provider: id,
      protocol: 'mapped',
      project_id: projectId,
      discovery_endpoint: provider.discovery_endpoint,
      ...more,
    };
    const api = connect(
      parseCredentials({
        cloudsYaml: JSON.stringify({ clouds: { c: { auth_type, auth } } }),
        cloudName: 'c',
      }),
    );
    onTestFinished(() => api.close());
    const scope = await api.scope();
    users.add(scope.userId);
    expect(await networks.list(api, { name: 'public' })).toHaveLength(1);
    return scope;
  }
  expect(await signIn('v3oidcclientcredentials', CLIENT)).toMatchObject({
    projectId,
    roles: expect.arrayContaining(['member']),
  });
  await signIn('v3oidcpassword', { ...CLIENT, ...USER });
  await signIn('v3oidcaccesstoken', { access_token: accessTokenFor(provider.url, 'bearer') });
  expect(users.size).toBe(3);

  const forged = {
    access_token: accessTokenFor(provider.url, 'bearer', 'another key that is long enough too'),
  };
  await expect(signIn('v3oidcaccesstoken', forged)).rejects.toThrow(
    /answered 401.*check identity_provider, protocol/,
  );
  await expect(signIn('v3oidcclientcredentials', { ...CLIENT, identity_provider: 'typo' })).rejects.toThrow(
    /Could not find Identity Provider: typo/i,
  );
});
