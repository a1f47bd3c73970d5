import { FILES } from './credentials.ts';

// Every path is relative to the control plane's directory, where the programs run: the whole path of a Unix socket
// may not pass about 100 bytes. The sockets' names have the form host:port because etcd 3.4 accepts no other.
export const ETCD_SOCKET = 'client:0';
const PEER_URL = 'unix://peer:0';

export function etcdFlags(durable: boolean): string[] {
  return [
    '--data-dir=etcd',
    `--listen-client-urls=unix://${ETCD_SOCKET}`,
    `--advertise-client-urls=unix://${ETCD_SOCKET}`,
    `--listen-peer-urls=${PEER_URL}`,
    `--initial-advertise-peer-urls=${PEER_URL}`,
    `--initial-cluster=default=${PEER_URL}`,
    '--enable-grpc-gateway=false',
    // A lone member still waits out one election before it serves.
    '--heartbeat-interval=50',
    '--election-timeout=250',
    ...(durable ? [] : ['--unsafe-no-fsync']),
  ];
}

export function apiServerFlags(port: number): string[] {
  return [
    ...servingFlags(port),
    `--etcd-servers=unix://${ETCD_SOCKET}`,
    '--authorization-mode=RBAC',
    `--token-auth-file=${FILES.tokens}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    `--service-account-key-file=${FILES.serviceAccountKey}`,
    `--service-account-signing-key-file=${FILES.serviceAccountKey}`,
    '--service-cluster-ip-range=10.0.0.0/24',
    // There are no pods to find the server, and the machine may have no network at all.
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    // A webhook's Service is then reached by its endpoints. Its cluster IP would be some host on the user's network.
    '--enable-aggregator-routing=true',
    // No controller gives namespaces the default service account that this plugin demands.
    '--disable-admission-plugins=ServiceAccount',
  ];
}

export function controllerManagerFlags(port: number): string[] {
  return [
    ...servingFlags(port),
    `--kubeconfig=${FILES.kubeconfig}`,
    '--controllers=garbage-collector-controller,namespace-controller,clusterrole-aggregation-controller',
    '--leader-elect=false',
    // At the default of 20 a second, the collector takes seconds to start and to delete a large tree.
    '--kube-api-qps=500',
    '--kube-api-burst=1000',
  ];
}

function servingFlags(port: number): string[] {
  return [
    '--bind-address=127.0.0.1',
    `--secure-port=${port}`,
    `--tls-cert-file=${FILES.cert}`,
    `--tls-private-key-file=${FILES.key}`,
    '--profiling=false',
  ];
}
