# How the server is reached: a port that lets in only the web, and a public address that leads to it.
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: SecurityGroup
metadata:
  name: web
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    description: HTTP and HTTPS in, anything out
    rules:
      - { direction: ingress, ethertype: IPv4, protocol: tcp, portRange: { min: 80, max: 80 } }
      - { direction: ingress, ethertype: IPv4, protocol: tcp, portRange: { min: 443, max: 443 } }
      - { direction: egress, ethertype: IPv4 }
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Port
metadata:
  name: web
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    networkRef: web
    addresses:
      - subnetRef: web
    securityGroupRefs: [web]
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: FloatingIP
metadata:
  name: web
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    floatingNetworkRef: name:public
    portRef: web
