import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findBinaries } from '../../../src/local/binaries.ts';
import { startControlPlane } from '../../../src/local/control-plane.ts';
import { onFreePort } from '../../../src/local/ports.ts';
import { scratch, script } from './scratch.ts';

const binaries = await findBinaries({ env: process.env });
const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';

describe('a running control plane', () => {
  const root = mkdtempSync(join(tmpdir(), 'moorage-'));
  // Far longer than the path of a Unix socket may be.
  const directory = join(root, 'a long name, with spaces '.repeat(5));
  const options = { binaries, directory, durable: false, controllerManager: false };
  let plane;

  async function call(method, path, body?, token?) {
    const { clusters, users } = JSON.parse(readFileSync(plane.kubeconfig, 'utf8'));
    const { server, 'certificate-authority-data': ca } = clusters[0].cluster;
    const reply = await request(server + path, {
      method,
      body: body && JSON.stringify(body),
      headers: {
        authorization: `Bearer ${token ?? users[0].user.token}`,
        'content-type': 'application/json',
      },
      dispatcher: new Agent({ connect: { ca: atob(ca) } }),
      reset: true,
    });
    return { code: reply.statusCode, body: await reply.body.json() };
  }

  async function issueToken(name) {
    const accounts = '/api/v1/namespaces/default/serviceaccounts';
    await call('POST', accounts, { metadata: { name } });
    return (await call('POST', `${accounts}/${name}/token`, {})).body.status.token;
  }

  beforeAll(async () => {
    plane = await startControlPlane(options);
  });
  afterAll(async () => {
    await plane?.stop();
    rmSync(root, { recursive: true });
  });

  test('lets the administrator in, holds service accounts to RBAC, and keeps strangers out', async () => {
    expect((await call('GET', CONFIG_MAPS)).code).toBe(200);
    expect((await call('GET', CONFIG_MAPS, undefined, await issueToken('powerless'))).code).toBe(403);
    expect((await call('GET', CONFIG_MAPS, undefined, 'wrong')).code).toBe(401);
  });

  test('is closed to other users', () => {
    const mode = (name) => statSync(join(directory, name)).mode & 0o777;
    expect(mode('.')).toBe(0o700);
    for (const name of ['kubeconfig', 'tokens.csv', 'serving.key', 'service-accounts.key']) {
      expect(mode(name), name).toBe(0o600);
    }
  });

  test('refuses a second on its directory, and is none the worse', async () => {
    await expect(startControlPlane(options)).rejects.toThrow(
      `Process ${process.pid} is already running a control plane in ${directory}.`,
    );
    expect((await call('GET', CONFIG_MAPS)).code).toBe(200);
  });

  test('has an outage on request, which is no death', async () => {
    const { url } = plane;
    await plane.stopApiServer();
    await expect(call('GET', CONFIG_MAPS)).rejects.toThrow(`ECONNREFUSED ${new URL(url).host}`);
    await plane.startApiServer();
    expect((await call('GET', CONFIG_MAPS)).code).toBe(200);
    expect(await Promise.race([plane.exited, Promise.resolve('alive')])).toBe('alive');
  });

  test('collects garbage once the controller manager starts, if there is one', async () => {
    const { uid } = (await call('POST', CONFIG_MAPS, { metadata: { name: 'owner' } })).body.metadata;
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }];
    await call('POST', CONFIG_MAPS, { metadata: { name: 'owned', ownerReferences } });
    await call('DELETE', `${CONFIG_MAPS}/owner`);
    const owned = async () => (await call('GET', `${CONFIG_MAPS}/owned`)).code;
    expect(await owned()).toBe(200);

    await plane.startControllerManager();
    await expect.poll(owned, { timeout: 20_000 }).toBe(binaries.controllerManager ? 404 : 200);
  });

  test('starts again with its data and its tokens, even with no controller manager to be had', async () => {
    await call('POST', CONFIG_MAPS, { metadata: { name: 'kept' }, data: { answer: '42' } });
    const token = await issueToken('lasting');
    await plane.stop();
    await expect(plane.startApiServer()).rejects.toThrow('has been stopped');

    const etcd = script(root, 'etcd', `echo $$ >pid; exec '${binaries.etcd}' "$@"`);
    plane = await startControlPlane({ directory, binaries: { etcd, apiServer: binaries.apiServer } });
    expect(plane.hasControllerManager).toBe(false);
    expect((await call('GET', `${CONFIG_MAPS}/kept`)).body.data).toEqual({ answer: '42' });
    expect((await call('GET', '/api', undefined, token)).code).toBe(200);

    process.kill(Number(readFileSync(join(directory, 'pid'), 'utf8')), 'SIGKILL');
    expect((await plane.exited).message).toMatch(/^etcd was ended by SIGKILL\. The end of /);
  });
});

test('a failure to start quotes the log, and leaves the directory free', async () => {
  const directory = scratch();
  const apiServer = script(directory, 'kube-apiserver', 'echo "unknown flag: $1" >&2; exit 2');
  const start = (broken) => startControlPlane({ binaries: { ...binaries, ...broken }, directory });
  await expect(start({ apiServer })).rejects.toThrow(
    /^kube-apiserver exited with code 2\..*unknown flag: --/s,
  );
  await expect(start({ etcd: join(directory, 'missing') })).rejects.toThrow(
    /^missing exited with code 12[67]/,
  );
});

test('a port that is taken at the last moment is replaced', async () => {
  function listen(port) {
    const server = createServer();
    onTestFinished(() => void server.close());
    return new Promise((resolve, reject) =>
      server.on('error', reject).listen(port, '127.0.0.1', () => resolve(port)),
    );
  }
  const robbedOnce = vi.fn(listen).mockImplementationOnce((port) => listen(port).then(listen));
  expect(await onFreePort(robbedOnce)).not.toBe(robbedOnce.mock.calls[0][0]);
  expect(robbedOnce).toHaveBeenCalledTimes(2);
});
