# Public addresses for the workers. One that a machine gives up goes back to the cloud.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackFloatingIPPool
metadata:
  name: demo-workers
spec:
  identityRef: { name: openstack-clouds, cloudName: openstack }
  floatingIPNetwork:
    filter: { name: public }
  maxIPs: 3
  reclaimPolicy: Delete
