# A cluster's infrastructure: a network, security groups, a load balancer for the Kubernetes API, and a bastion.
# If your cloud has no such external network, image or flavor, put in names that it has.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: demo
spec:
  infrastructureRef: { apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackCluster, name: demo }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: demo
spec:
  identityRef: { name: openstack-clouds, cloudName: openstack }
  externalNetwork:
    filter: { name: public }
  managedSubnets:
    - cidr: 10.6.0.0/24
  managedSecurityGroups: {}
  apiServer:
    managedLoadBalancer: { enabled: true }
  bastion:
    enabled: true
    spec:
      flavor:
        filter: { name: m1.tiny }
      image:
        filter: { name: cirros }
