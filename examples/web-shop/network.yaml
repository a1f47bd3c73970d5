# A private network with a way out, and what the servers let in.
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Network
metadata: { name: shop }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource: {}
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Router
metadata: { name: shop }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    externalGateways:
      - networkRef: name:public
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Subnet
metadata: { name: shop }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    networkRef: shop
    ipVersion: 4
    cidr: 10.0.3.0/24
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: RouterInterface
metadata: { name: shop }
spec: { type: Subnet, routerRef: shop, subnetRef: shop }
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: SecurityGroup
metadata: { name: shop }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    rules:
      - direction: ingress
        ethertype: IPv4
        protocol: tcp
        portRange: { min: 8080, max: 8080 }
        remoteIPPrefix: 10.0.3.0/24
      - { direction: egress, ethertype: IPv4 }
