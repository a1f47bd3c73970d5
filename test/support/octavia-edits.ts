// The rows of field-edits.ts for Octavia and Barbican.
import { TLS } from './certificates.ts';
import { along, named, networks, ports, projects, two } from './edit-parts.ts';

const balancers = [...networks, ...two('LoadBalancer', { vipSubnetRef: 'a' })];
const listeners = two('Listener', (name) => ({ loadBalancerRef: name, protocol: 'TCP', port: 80 }));
const pool = { protocol: 'TCP', algorithm: 'ROUND_ROBIN' };
const tlsSecrets = two('Secret', (name) => TLS[name]);
const path = (value) => ({ type: 'PATH', compareType: 'STARTS_WITH', value });
const redirecting = {
  listenerRef: 'a',
  action: 'REDIRECT_TO_URL',
  redirectURL: 'https://a.invalid',
  rules: [path('/a')],
};
const octavia = { ...named, tags: ['other'], adminStateUp: false };

export const octaviaEdits = {
  LoadBalancer: [
    [...ports, ...projects],
    { vipSubnetRef: 'a' },
    {
      ...octavia,
      description: 'other',
      vipNetworkRef: 'b',
      vipSubnetRef: 'b',
      vipPortRef: 'a',
      vipAddress: '10.1.0.250',
      additionalVIPs: [{ subnetRef: 'b' }],
      provider: 'ovn',
      flavor: 'other',
      availabilityZone: 'other',
      projectRef: 'b',
      cascade: true,
    },
  ],
  Listener: [
    [...balancers, ...tlsSecrets, ...two('Certificate', (secretRef) => ({ secretRef }))],
    {
      loadBalancerRef: 'a',
      protocol: 'TERMINATED_HTTPS',
      certificateRef: 'a',
      port: 80,
      timeoutClientData: 1000,
      timeoutMemberConnect: 1000,
      timeoutMemberData: 1000,
      timeoutTCPInspect: 1000,
    },
    {
      ...octavia,
      description: 'other',
      loadBalancerRef: 'b',
      protocol: along('UDP', { certificateRef: undefined }),
      port: 81,
      certificateRef: 'b',
      sniCertificateRefs: ['b'],
      allowedCIDRs: ['10.0.0.0/8'],
      connectionLimit: 9,
      timeoutClientData: 2000,
      timeoutMemberConnect: 2000,
      timeoutMemberData: 2000,
      timeoutTCPInspect: 2000,
    },
  ],
  Pool: [
    [...balancers, ...listeners],
    { ...pool, listenerRef: 'a' },
    {
      ...octavia,
      description: 'other',
      listenerRef: 'b',
      loadBalancerRef: along('b', { listenerRef: undefined }),
      protocol: 'UDP',
      algorithm: 'SOURCE_IP',
      monitor: { type: 'TCP', delay: 5, timeout: 3, maxRetries: 2 },
    },
  ],
  Member: [
    [...balancers, ...two('Pool', { ...pool, loadBalancerRef: 'a' })],
    { poolRef: 'a', address: '10.1.0.50', port: 80 },
    {
      ...octavia,
      poolRef: 'b',
      address: '10.1.0.51',
      portRef: along('a', { address: undefined }),
      port: 81,
      subnetRef: 'b',
      weight: 5,
      backup: true,
      monitorAddress: '10.1.0.52',
      monitorPort: 82,
    },
  ],
  L7Policy: [
    [
      ...balancers,
      ...two('Listener', (name) => ({ loadBalancerRef: name, protocol: 'HTTP', port: 80 })),
      ['Pool', 'a', { ...pool, protocol: 'HTTP', loadBalancerRef: 'a' }],
      ['L7Policy', 'a', { ...redirecting, position: 2 }],
    ],
    { ...redirecting, position: 1 },
    {
      ...octavia,
      description: 'other',
      listenerRef: 'b',
      action: along('REJECT', { redirectURL: undefined }),
      redirectPoolRef: along('a', { action: 'REDIRECT_TO_POOL', redirectURL: undefined }),
      redirectURL: 'https://b.invalid',
      redirectPrefix: along('https://b.invalid', { action: 'REDIRECT_PREFIX', redirectURL: undefined }),
      redirectHTTPCode: 301,
      position: 3,
      rules: [path('/b'), { ...path('/b/c'), invert: true }],
    },
  ],
  Certificate: [tlsSecrets, { secretRef: 'a' }, { ...named, secretRef: 'b' }],
};
