# A private network, and a router that leads from it to the outside.
#
# A reference such as `networkRef: web` names another object. One such as `name:public` names
# something that the cloud already has. The order of the objects does not matter.
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Network
metadata:
  name: web
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    description: The web server's private network
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Subnet
metadata:
  name: web
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    networkRef: web
    ipVersion: 4
    cidr: 10.0.1.0/24
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Router
metadata:
  name: web
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    externalGateways:
      - networkRef: name:public
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: RouterInterface
metadata:
  name: web
spec:
  type: Subnet
  routerRef: web
  subnetRef: web
