# A cluster of the ClusterClass `openstack`. Cluster API must have been installed with CLUSTER_TOPOLOGY=true.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  clusterNetwork:
    serviceDomain: cluster.local
    pods:
      cidrBlocks: [192.168.0.0/16]
  topology:
    classRef:
      name: openstack
    version: ${KUBERNETES_VERSION}
    controlPlane:
      replicas: ${CONTROL_PLANE_MACHINE_COUNT}
    workers:
      machineDeployments:
        - class: worker
          name: md-0
          replicas: ${WORKER_MACHINE_COUNT}
          failureDomain: '${OPENSTACK_FAILURE_DOMAIN}'
    variables:
      - name: identityRef
        value:
          name: ${CLUSTER_NAME}-cloud-config
          cloudName: '${OPENSTACK_CLOUD}'
      - name: externalNetworkID
        value: ${OPENSTACK_EXTERNAL_NETWORK_ID}
      - name: dnsNameservers
        value:
          - ${OPENSTACK_DNS_NAMESERVERS}
      - name: image
        value: '${OPENSTACK_IMAGE_NAME}'
      - name: controlPlaneFlavor
        value: '${OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR}'
      - name: workerFlavor
        value: '${OPENSTACK_NODE_MACHINE_FLAVOR}'
      - name: sshKeyName
        value: ${OPENSTACK_SSH_KEY_NAME:=""}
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
