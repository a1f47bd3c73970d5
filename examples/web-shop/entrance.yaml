# www.shop.example.org leads to a load balancer, which ends TLS and sends /api to the second server.
# Run make-certificate first, or let cert-manager write the Secret shop-tls.
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: DNSZone
metadata: { name: shop }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    name: shop.example.org.
    email: admin@example.org
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: RecordSet
metadata: { name: www }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    zoneRef: shop
    type: A
    addressesFrom: [{ floatingIPRef: shop }]
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: FloatingIP
metadata: { name: shop }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    floatingNetworkRef: name:public
    loadBalancerRef: shop
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: LoadBalancer
metadata: { name: shop }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    vipSubnetRef: shop
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: Certificate
metadata: { name: shop }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    secretRef: shop-tls
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: Listener
metadata: { name: https }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    loadBalancerRef: shop
    protocol: TERMINATED_HTTPS
    port: 443
    certificateRef: shop
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: Pool
metadata: { name: site }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    listenerRef: https
    protocol: HTTP
    algorithm: ROUND_ROBIN
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: Member
metadata: { name: site }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    poolRef: site
    portRef: site
    port: 8080
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: L7Policy
metadata: { name: api }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    listenerRef: https
    action: REDIRECT_TO_POOL
    redirectPoolRef: api
    rules:
      - { type: PATH, compareType: STARTS_WITH, value: /api }
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: Pool
metadata: { name: api }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    loadBalancerRef: shop
    protocol: HTTP
    algorithm: ROUND_ROBIN
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: Member
metadata: { name: api }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    poolRef: api
    portRef: api
    port: 8080
