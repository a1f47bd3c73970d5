// What holds up the work that concerns a workload cluster: reading its API, and its own credential.
import type { Entries } from './entry.ts';

export const WORKLOADS = {
  WorkloadAPIFailed: {
    outlook: 'retrying',
    says: 'Cannot read the API of the workload cluster: {said}',
    means: 'It did not answer within five seconds, or answered with an error.',
    next: "See that the operator can reach the cluster's endpoint.",
  },
  KubeconfigUnusable: {
    outlook: 'failed',
    says: 'Secret/{secretName} cannot be used to read the workload cluster: {problem}',
    means:
      'Moorage takes an https server in a network that it may dial, and a certificate or a token that is in the Secret itself.',
    next: 'Correct Secret/{secretName}, or the networks that the operator may dial.',
  },
  RestrictedCredential: {
    outlook: 'failed',
    says: "The cluster's identity is a restricted application credential, which cannot make another",
    means:
      'Keystone lets only a password, or an application credential that was made `--unrestricted`, do that.',
    next: 'Put an unrestricted application credential or a password in {secret}, or remove spec.workloadCredential from {it}.',
  },
  WorkloadCredentialForbidden: {
    outlook: 'failed',
    says: 'OpenStackClusterIdentity/{identity} does not allow workload credentials',
    means:
      "A workload credential hands the identity's roles to whoever reads Secrets in the cluster's namespace.",
    next: 'Set spec.allowWorkloadCredentials of OpenStackClusterIdentity/{identity}, or name other credentials in {it}.',
  },
  SecretInTheWay: {
    outlook: 'failed',
    says: 'Secret/{secretName} already exists and was not made for this object',
    means: 'An object writes only the Secrets that it has made.',
    next: 'Copy what is needed out of Secret/{secretName}, and delete it.',
  },
  AwaitsKubeconfig: {
    outlook: 'working',
    says: "Waiting for Secret/{secretName}, to see who uses the cluster's credentials",
    means: "Cluster API's control plane provider writes it.",
  },
  AwaitsDelivery: {
    outlook: 'stuck',
    says: 'Waiting for the application credential {id} to reach the Secret kube-system/cloud-config of the workload cluster',
    means: 'See [its own credential](cluster-api.md#give-a-cluster-its-own-credential).',
    next: 'See that a ClusterResourceSet with strategy: Reconcile selects the Cluster, and names the Secret in status.workloadCredential.resourceSetSecretName of {it}.',
  },
  CredentialStillHeld: {
    outlook: 'stuck',
    says: 'The Secret kube-system/cloud-config of the workload cluster still holds the application credential {id}',
    means: 'A credential that is no longer wanted stays valid for as long as a pod could start with it.',
    next: 'Put other credentials in that Secret, or if nothing there needs the cloud, delete it.',
  },
  AwaitsRestart: {
    outlook: 'stuck',
    says: 'Waiting for pods in kube-system that are older than the Secret cloud-config to be replaced: {pods}',
    means: 'The cloud controller and the CSI driver read their credential only when they start.',
    next: 'In the workload cluster, run: kubectl --namespace kube-system delete pod {pods}',
  },
  CredentialsKept: {
    outlook: 'working',
    says: 'To revoke the old credentials without waiting: kubectl annotate applicationcredential {names} moorage.dev/revoke=true',
    means: 'It follows the cause for which they are kept. Whatever still uses them stops working.',
  },
} as const satisfies Entries;
