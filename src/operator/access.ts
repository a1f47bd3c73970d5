// Asks the API server who somebody is, and what they may do.
import type { KubeClient } from '../kube/client.ts';
import type { OwnerReference } from '../kube/objects.ts';

export interface User {
  username?: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

export type Action =
  | { resourceAttributes: { group: string; resource: string; name: string; verb: string } }
  | { nonResourceAttributes: { path: string; verb: string } };

export async function whoHolds(client: KubeClient, token: string): Promise<User | undefined> {
  const { status } = await client.request<{ status: { authenticated?: boolean; user?: User } }>({
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/tokenreviews',
    body: { spec: { token } },
  });
  return status.authenticated ? status.user : undefined;
}

/** The ServiceAccount as which the client signs in, if it is one of this namespace. */
export async function ownAccount(client: KubeClient, namespace: string): Promise<OwnerReference | undefined> {
  const { status } = await client.request<{ status: { userInfo: User } }>({
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
    body: {},
  });
  const { username = '', uid } = status.userInfo;
  const prefix = `system:serviceaccount:${namespace}:`;
  if (!uid || !username.startsWith(prefix)) return undefined;
  return { apiVersion: 'v1', kind: 'ServiceAccount', name: username.slice(prefix.length), uid };
}

export async function isAllowed(client: KubeClient, user: User, action: Action): Promise<boolean> {
  const { username, uid, groups, extra } = user;
  const { status } = await client.request<{ status: { allowed: boolean } }>({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    body: { spec: { user: username, uid, groups, extra, ...action } },
  });
  return status.allowed;
}
