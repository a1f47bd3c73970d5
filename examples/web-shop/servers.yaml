# Two servers, each with a volume for its data. A change of flavor resizes a server, which reboots it.
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Server
metadata: { name: site }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  managedOptions: { allowDisruption: [Resize] }
  resource:
    imageRef: name:cirros
    flavorRef: name:m1.tiny
    ports: [{ portRef: site }]
    volumes: [{ volumeRef: site-data }]
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Port
metadata: { name: site }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    networkRef: shop
    addresses: [{ subnetRef: shop }]
    securityGroupRefs: [shop]
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Volume
metadata: { name: site-data }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    size: 1
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Server
metadata: { name: api }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  managedOptions: { allowDisruption: [Resize] }
  resource:
    imageRef: name:cirros
    flavorRef: name:m1.tiny
    ports: [{ portRef: api }]
    volumes: [{ volumeRef: api-data }]
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Port
metadata: { name: api }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    networkRef: shop
    addresses: [{ subnetRef: shop }]
    securityGroupRefs: [shop]
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Volume
metadata: { name: api-data }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    size: 1
