# The cluster of cluster-template.yaml as a class, with a server group for the control plane and for each MachineDeployment.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: openstack
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackClusterTemplate
      name: openstack
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: openstack
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: OpenStackMachineTemplate
        name: openstack
  workers:
    machineDeployments:
      - class: worker
        bootstrap:
          templateRef:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            name: openstack
        infrastructure:
          templateRef:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            name: openstack
  variables:
    - name: identityRef
      required: true
      schema:
        openAPIV3Schema:
          type: object
          required: [name, cloudName]
          properties:
            type: { type: string }
            name: { type: string }
            cloudName: { type: string }
            region: { type: string }
    - name: externalNetworkID
      required: true
      schema:
        openAPIV3Schema: { type: string }
    - name: dnsNameservers
      required: true
      schema:
        openAPIV3Schema: { type: array, items: { type: string } }
    - name: image
      required: true
      schema:
        openAPIV3Schema: { type: string }
    - name: controlPlaneFlavor
      required: true
      schema:
        openAPIV3Schema: { type: string }
    - name: workerFlavor
      required: true
      schema:
        openAPIV3Schema: { type: string }
    - name: sshKeyName
      required: true
      schema:
        openAPIV3Schema: { type: string, default: '' }
  patches:
    - name: variables
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: { infrastructureCluster: true }
          jsonPatches:
            - op: add
              path: /spec/template/spec/identityRef
              valueFrom: { variable: identityRef }
            - op: add
              path: /spec/template/spec/externalNetwork/id
              valueFrom: { variable: externalNetworkID }
            # A patch cannot reach into an item of a list.
            - op: add
              path: /spec/template/spec/managedSubnets
              valueFrom:
                template: '[{ "cidr": "10.6.0.0/24", "dnsNameservers": {{ toJson .dnsNameservers }} }]'
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: { controlPlane: true, machineDeploymentClass: { names: [worker] } }
          jsonPatches:
            - op: add
              path: /spec/template/spec/image/filter/name
              valueFrom: { variable: image }
            - op: add
              path: /spec/template/spec/sshKeyName
              valueFrom: { variable: sshKeyName }
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: { controlPlane: true }
          jsonPatches:
            - op: add
              path: /spec/template/spec/flavor/filter/name
              valueFrom: { variable: controlPlaneFlavor }
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: { machineDeploymentClass: { names: [worker] } }
          jsonPatches:
            - op: add
              path: /spec/template/spec/flavor/filter/name
              valueFrom: { variable: workerFlavor }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackClusterTemplate
metadata:
  name: openstack
spec:
  template:
    spec:
      identityRef: { name: patched, cloudName: patched }
      externalNetwork: { id: 00000000-0000-4000-8000-000000000000 }
      managedSubnets:
        - cidr: 10.6.0.0/24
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
kind: KubeadmControlPlaneTemplate
metadata:
  name: openstack
spec:
  template:
    spec:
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
  name: openstack
spec:
  template:
    spec:
      image: { filter: { name: patched } }
      flavor: { filter: { name: patched } }
      serverGroup: { policy: soft-anti-affinity }
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: openstack
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: '{{ local_hostname }}'
          kubeletExtraArgs:
            - { name: cloud-provider, value: external }
            - { name: provider-id, value: 'openstack:///{{ instance_id }}' }
