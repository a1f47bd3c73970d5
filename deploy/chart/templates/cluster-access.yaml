{{/* Made by `npm run generate`. Do not edit. */}}
{{ if .Values.clusterWide -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-controllers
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
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusteridentities
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusteridentities
    verbs:
      - use
  - apiGroups:
      - ""
    resources:
      - namespaces
    resourceNames:
      - kube-system
    verbs:
      - get
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    verbs:
      - list
      - watch
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  - apiGroups:
      - authorization.k8s.io
    resources:
      - subjectaccessreviews
    verbs:
      - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}-controllers
  labels:
    app.kubernetes.io/part-of: moorage
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-controllers
subjects:
  - kind: ServiceAccount
    namespace: {{ quote .Release.Namespace }}
    name: {{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-metrics-reader
  labels:
    app.kubernetes.io/part-of: moorage
rules:
  - nonResourceURLs:
      - /metrics
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-view
  labels:
    app.kubernetes.io/part-of: moorage
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusters
      - openstackclustertemplates
      - openstackfloatingippools
      - openstackmachines
      - openstackmachinetemplates
      - openstackservers
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - openstack.k-orc.cloud
    resources:
      - addressscopes
      - applicationcredentials
      - dnszones
      - domains
      - endpoints
      - flavors
      - floatingips
      - groups
      - images
      - keypairs
      - limits
      - networks
      - ports
      - projects
      - regions
      - registeredlimits
      - roleassignments
      - roles
      - routerinterfaces
      - routers
      - securitygroups
      - servergroups
      - servers
      - services
      - sharenetworks
      - subnetpools
      - subnets
      - trunks
      - users
      - volumes
      - volumetypes
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - openstack.moorage.dev
    resources:
      - certificates
      - ec2credentials
      - floatingipassociations
      - groupmemberships
      - imagemembers
      - l7policies
      - listeners
      - loadbalancers
      - members
      - pools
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
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-edit
  labels:
    app.kubernetes.io/part-of: moorage
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups:
      - infrastructure.cluster.x-k8s.io
    resources:
      - openstackclusters
      - openstackclustertemplates
      - openstackfloatingippools
      - openstackmachines
      - openstackmachinetemplates
      - openstackservers
    verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - openstack.k-orc.cloud
    resources:
      - addressscopes
      - applicationcredentials
      - dnszones
      - domains
      - endpoints
      - flavors
      - floatingips
      - groups
      - images
      - keypairs
      - limits
      - networks
      - ports
      - projects
      - regions
      - registeredlimits
      - roleassignments
      - roles
      - routerinterfaces
      - routers
      - securitygroups
      - servergroups
      - servers
      - services
      - sharenetworks
      - subnetpools
      - subnets
      - trunks
      - users
      - volumes
      - volumetypes
    verbs:
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
  - apiGroups:
      - openstack.moorage.dev
    resources:
      - certificates
      - ec2credentials
      - floatingipassociations
      - groupmemberships
      - imagemembers
      - l7policies
      - listeners
      - loadbalancers
      - members
      - pools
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
      - create
      - delete
      - deletecollection
      - get
      - list
      - patch
      - update
      - watch
---
apiVersion: v1
kind: Service
metadata:
  namespace: {{ quote .Release.Namespace }}
  name: {{ .Release.Name }}-metrics
  labels:
    app.kubernetes.io/part-of: moorage
    app.kubernetes.io/name: moorage
    app.kubernetes.io/instance: {{ quote .Release.Name }}
spec:
  selector:
    app.kubernetes.io/name: moorage
    app.kubernetes.io/instance: {{ quote .Release.Name }}
  ports:
    - name: metrics
      port: 8443
      targetPort: metrics
{{- end }}
