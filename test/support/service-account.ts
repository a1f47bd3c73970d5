// The operator's own identity, with the permissions that we ship and no more.
import { ensure } from '../../src/common/collections.ts';
import { createKubeClient } from '../../src/kube/client.ts';
import { loadKubeConfig } from '../../src/kube/config.ts';
import { applyObject } from '../../src/kube/verbs.ts';
import { isAllowed } from '../../src/operator/access.ts';
import { DEFAULT_SETTINGS, permissions } from '../../src/operator/install/manifests.ts';
import { eventually } from './eventually.ts';

export async function applyAll(client, objects, options?) {
  for (const object of objects) {
    const [version, group = ''] = object.apiVersion.split('/').reverse();
    const namespaced = object.metadata.namespace !== undefined;
    const kind = { group, version, kind: object.kind, plural: `${object.kind.toLowerCase()}s`, namespaced };
    await applyObject(client, kind, object, options);
  }
}

export async function tokenOf(client, { namespace, name }) {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  return (await client.request({ method: 'POST', path, body: { spec: { expirationSeconds: 86_400 } } }))
    .status.token;
}

/** Waits until the API server has heeded the bindings that let an account watch Secrets. */
export function untilBound(client, { namespace, name }) {
  const user = { username: `system:serviceaccount:${namespace}:${name}` };
  const resourceAttributes = { group: '', resource: 'secrets', name: '', verb: 'watch', namespace };
  return eventually(async () => {
    if (!(await isAllowed(client, user, { resourceAttributes })))
      throw new Error(`${name} has no access yet`);
  });
}

/** An administrator's `KubeConfig`, with somebody else's token. */
export function withToken(config, token) {
  const credentials = async () => ({ ...(await config.credentials()), authorization: `Bearer ${token}` });
  return { ...config, credentials };
}

const configs = new Map();

/** Given an administrator's kubeconfig, installs the ServiceAccount and its RBAC, and returns its `KubeConfig`. */
export function operatorConfig(kubeconfig) {
  return ensure(configs, kubeconfig, async () => {
    const admin = await loadKubeConfig({ KUBECONFIG: kubeconfig });
    const client = createKubeClient(admin);
    try {
      const namespace = {
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: { name: DEFAULT_SETTINGS.namespace },
      };
      const { account, clusterAccess } = permissions(DEFAULT_SETTINGS);
      await applyAll(client, [namespace, ...account, ...clusterAccess]);
      await untilBound(client, DEFAULT_SETTINGS);
      return withToken(admin, await tokenOf(client, DEFAULT_SETTINGS));
    } finally {
      await client.close();
    }
  });
}
