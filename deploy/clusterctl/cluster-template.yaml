# A kubeadm cluster on a network of its own, with an Octavia load balancer in front of its API.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: OpenStackCluster
    name: ${CLUSTER_NAME}
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: ${CLUSTER_NAME}-control-plane
  clusterNetwork:
    serviceDomain: cluster.local
    pods:
      cidrBlocks: [192.168.0.0/16]
---
apiVersion: v1
kind: Secret
metadata:
  name: ${CLUSTER_NAME}-cloud-config
  labels:
    clusterctl.cluster.x-k8s.io/move: 'true'
data:
  clouds.yaml: ${OPENSTACK_CLOUD_YAML_B64}
  cacert: ${OPENSTACK_CLOUD_CACERT_B64:=""}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  identityRef:
    name: ${CLUSTER_NAME}-cloud-config
    cloudName: '${OPENSTACK_CLOUD}'
  externalNetwork:
    id: ${OPENSTACK_EXTERNAL_NETWORK_ID}
  managedSubnets:
    - cidr: 10.6.0.0/24
      dnsNameservers:
        - ${OPENSTACK_DNS_NAMESERVERS}
  apiServer:
    managedLoadBalancer:
      enabled: true
      # By default a new machine gets connections only after 50 s. A roll may have removed the old one by then.
      monitor: { delay: 5, timeout: 4, maxRetries: 4 }
  managedSecurityGroups:
    # These two let Calico work. Another network plugin needs its own.
    clusterNodesSecurityGroupRules:
      - name: calico-bgp
        description: BGP between nodes
        direction: ingress
        etherType: IPv4
        protocol: tcp
        portRangeMin: 179
        portRangeMax: 179
        remoteManagedGroups: [controlplane, worker]
      - name: calico-ipip
        description: IP-in-IP between nodes
        direction: ingress
        etherType: IPv4
        protocol: '4'
        remoteManagedGroups: [controlplane, worker]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  version: ${KUBERNETES_VERSION}
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: ${CLUSTER_NAME}-control-plane
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs:
          - { name: cloud-provider, value: external }
    initConfiguration:
      nodeRegistration:
        name: '{{ local_hostname }}'
        kubeletExtraArgs:
          - { name: cloud-provider, value: external }
          - { name: provider-id, value: 'openstack:///{{ instance_id }}' }
    joinConfiguration:
      nodeRegistration:
        name: '{{ local_hostname }}'
        kubeletExtraArgs:
          - { name: cloud-provider, value: external }
          - { name: provider-id, value: 'openstack:///{{ instance_id }}' }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  template:
    spec:
      image:
        filter:
          name: '${OPENSTACK_IMAGE_NAME}'
      flavor:
        filter:
          name: '${OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR}'
      sshKeyName: ${OPENSTACK_SSH_KEY_NAME:=""}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: ${CLUSTER_NAME}-md-0
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  selector:
    matchLabels:
      cluster.x-k8s.io/deployment-name: ${CLUSTER_NAME}-md-0
  template:
    metadata:
      labels:
        cluster.x-k8s.io/deployment-name: ${CLUSTER_NAME}-md-0
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      failureDomain: '${OPENSTACK_FAILURE_DOMAIN}'
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: ${CLUSTER_NAME}-md-0
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: ${CLUSTER_NAME}-md-0
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-md-0
spec:
  template:
    spec:
      image:
        filter:
          name: '${OPENSTACK_IMAGE_NAME}'
      flavor:
        filter:
          name: '${OPENSTACK_NODE_MACHINE_FLAVOR}'
      sshKeyName: ${OPENSTACK_SSH_KEY_NAME:=""}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ${CLUSTER_NAME}-md-0
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: '{{ local_hostname }}'
          kubeletExtraArgs:
            - { name: cloud-provider, value: external }
            - { name: provider-id, value: 'openstack:///{{ instance_id }}' }
