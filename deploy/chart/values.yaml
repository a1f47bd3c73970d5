# Made by `npm run generate`. Do not edit.
# Whether this release brings the CRDs and serves the webhooks. Exactly one in a cluster must.
apis: true
# False watches the release's namespace alone, with only a Role. That needs apis: false and an ownerId.
clusterWide: true
# Marks cloud resources as this installation's. By default it is the UID of the namespace kube-system.
ownerId: ""
# More flags for `moorage run`.
args: []

# These go into the Deployment as they are. An image at localhost is a placeholder for one that you build.
image: localhost/moorage:0.1.0
imagePullPolicy: IfNotPresent
imagePullSecrets: []
replicas: 2
resources:
  requests:
    cpu: 50m
    memory: 192Mi
env: []
volumes: []
volumeMounts: []
nodeSelector: {}
tolerations:
  - key: node-role.kubernetes.io/control-plane
    effect: NoSchedule
