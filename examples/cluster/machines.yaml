# One control-plane machine, which joins the load balancer, and one worker with an address from the pool.
#
# They boot, and do not become nodes: their bootstrap data is empty. In a real cluster a control plane provider and a
# MachineDeployment make the Machines, as in deploy/clusterctl/cluster-template.yaml.
apiVersion: v1
kind: Secret
metadata:
  name: demo-bootstrap
  labels: { cluster.x-k8s.io/cluster-name: demo }
stringData:
  value: |
    #cloud-config
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: demo-control-plane
  labels: { cluster.x-k8s.io/cluster-name: demo, cluster.x-k8s.io/control-plane: '' }
spec:
  clusterName: demo
  bootstrap: { dataSecretName: demo-bootstrap }
  infrastructureRef:
    { apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachine, name: demo-control-plane }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachine
metadata:
  name: demo-control-plane
spec:
  flavor:
    filter: { name: m1.tiny }
  image:
    filter: { name: cirros }
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: demo-worker
  labels: { cluster.x-k8s.io/cluster-name: demo }
spec:
  clusterName: demo
  bootstrap: { dataSecretName: demo-bootstrap }
  infrastructureRef: { apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackMachine, name: demo-worker }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachine
metadata:
  name: demo-worker
spec:
  flavor:
    filter: { name: m1.tiny }
  image:
    filter: { name: cirros }
  floatingIPPoolRef:
    { apiGroup: infrastructure.cluster.x-k8s.io, kind: OpenStackFloatingIPPool, name: demo-workers }
