{{/* Made by `npm run generate`. Do not edit. */}}
{{ if not .Values.clusterWide -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-controllers
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: moorage
rules:
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - ""
    resources:
      - secrets/finalizers
    verbs:
      - update
  - apiGroups:
      - cluster.x-k8s.io
    resources:
      - clusters
      - machines
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackservers
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusters
      - openstackfloatingippools
      - openstackmachines
      - openstackmachinetemplates
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusters/status
      - openstackfloatingippools/status
      - openstackmachines/status
      - openstackmachinetemplates/status
      - openstackservers/status
    verbs:
      - patch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusters/finalizers
      - openstackfloatingippools/finalizers
      - openstackmachines/finalizers
      - openstackservers/finalizers
    verbs:
      - update
  - apiGroups:
      - ipam.cluster.x-k8s.io
    resources:
      - ipaddressclaims
      - ipaddresses
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - ipam.cluster.x-k8s.io
    resources:
      - ipaddressclaims/status
    verbs:
      - patch
  - apiGroups:
      - ipam.cluster.x-k8s.io
    resources:
      - ipaddressclaims/finalizers
    verbs:
      - update
  - apiGroups:
      - openstack.k-orc.cloud
    resources:
      - applicationcredentials
      - floatingips
      - networks
      - ports
      - routerinterfaces
      - routers
      - securitygroups
      - servergroups
      - servers
      - subnets
      - trunks
      - volumes
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - openstack.k-orc.cloud
    resources:
      - addressscopes
      - dnszones
      - domains
      - endpoints
      - flavors
      - groups
      - images
      - keypairs
      - limits
      - projects
      - regions
      - registeredlimits
      - roleassignments
      - roles
      - services
      - sharenetworks
      - subnetpools
      - users
      - volumetypes
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - openstack.k-orc.cloud
    resources:
      - addressscopes/status
      - applicationcredentials/status
      - dnszones/status
      - domains/status
      - endpoints/status
      - flavors/status
      - floatingips/status
      - groups/status
      - images/status
      - keypairs/status
      - limits/status
      - networks/status
      - ports/status
      - projects/status
      - regions/status
      - registeredlimits/status
      - roleassignments/status
      - roles/status
      - routerinterfaces/status
      - routers/status
      - securitygroups/status
      - servergroups/status
      - servers/status
      - services/status
      - sharenetworks/status
      - subnetpools/status
      - subnets/status
      - trunks/status
      - users/status
      - volumes/status
      - volumetypes/status
    verbs:
      - patch
  - apiGroups:
      - openstack.k-orc.cloud
    resources:
      - subnets/finalizers
    verbs:
      - update
  - apiGroups:
      - openstack.moorage.dev
    resources:
      - floatingipassociations
      - listeners
      - loadbalancers
      - members
      - pools
    verbs:
      - create
      - delete
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - openstack.moorage.dev
    resources:
      - certificates
      - ec2credentials
      - groupmemberships
      - imagemembers
      - l7policies
      - portforwardings
      - qospolicies
      - quotas
      - rbacpolicies
      - recordsets
      - securitygrouprules
      - shares
      - swiftcontainers
      - volumesnapshots
    verbs:
      - get
      - list
      - patch
      - watch
  - apiGroups:
      - openstack.moorage.dev
    resources:
      - certificates/status
      - ec2credentials/status
      - floatingipassociations/status
      - groupmemberships/status
      - imagemembers/status
      - l7policies/status
      - listeners/status
      - loadbalancers/status
      - members/status
      - pools/status
      - portforwardings/status
      - qospolicies/status
      - quotas/status
      - rbacpolicies/status
      - recordsets/status
      - securitygrouprules/status
      - shares/status
      - swiftcontainers/status
      - volumesnapshots/status
    verbs:
      - patch
  - apiGroups:
      - openstack.moorage.dev
    resources:
      - ec2credentials/finalizers
    verbs:
      - update
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - f35396c5.k-orc.cloud
      - controller-leader-election-capo
    verbs:
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}-controllers
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: moorage
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Release.Name }}-controllers
subjects:
  - kind: ServiceAccount
    namespace: {{ quote .Release.Namespace }}
    name: {{ .Release.Name }}
{{- end }}
