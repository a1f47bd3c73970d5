{{/* Made by `npm run generate`. Do not edit. */}}
{{ if .Values.apis -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-webhooks
  labels:
    app.kubernetes.io/part-of: moorage
rules:
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - openstackclusters.infrastructure.cluster.x-k8s.io
      - openstackmachines.infrastructure.cluster.x-k8s.io
      - openstackclustertemplates.infrastructure.cluster.x-k8s.io
      - openstackmachinetemplates.infrastructure.cluster.x-k8s.io
    verbs:
      - patch
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
    resourceNames:
      - moorage
    verbs:
      - get
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}-webhooks
  labels:
    app.kubernetes.io/part-of: moorage
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .Release.Name }}-webhooks
subjects:
  - kind: ServiceAccount
    namespace: {{ quote .Release.Namespace }}
    name: {{ .Release.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-certificate
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: moorage
rules:
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - moorage-webhook
    verbs:
      - get
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}-certificate
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: moorage
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Release.Name }}-certificate
subjects:
  - kind: ServiceAccount
    namespace: {{ quote .Release.Namespace }}
    name: {{ .Release.Name }}
---
apiVersion: v1
kind: Service
metadata:
  namespace: {{ quote .Release.Namespace }}
  name: moorage-webhook
  labels:
    app.kubernetes.io/part-of: moorage
    app.kubernetes.io/name: moorage
    app.kubernetes.io/instance: {{ quote .Release.Name }}
spec:
  selector:
    app.kubernetes.io/name: moorage
    app.kubernetes.io/instance: {{ quote .Release.Name }}
  ports:
    - name: webhooks
      port: 443
      targetPort: webhooks
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: moorage
webhooks:
  - name: specs.admission.moorage.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: {{ quote .Release.Namespace }}
        name: moorage-webhook
        path: /admit/specs
        port: 443
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
        operations:
          - CREATE
          - UPDATE
        resources:
          - openstackclusters
          - openstackclustertemplates
          - openstackmachines
          - openstackmachinetemplates
        scope: Namespaced
      - apiGroups:
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1alpha1
        operations:
          - CREATE
          - UPDATE
        resources:
          - openstackservers
          - openstackfloatingippools
        scope: Namespaced
    matchConditions:
      - name: changes-spec
        expression: oldObject == null || object.?spec != oldObject.?spec
  - name: identities.admission.moorage.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: {{ quote .Release.Namespace }}
        name: moorage-webhook
        path: /admit/identities
        port: 443
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - openstack.k-orc.cloud
        apiVersions:
          - v1alpha1
        operations:
          - CREATE
          - UPDATE
        resources:
          - ports
          - ports/status
          - networks
          - networks/status
          - subnets
          - subnets/status
          - routers
          - routers/status
          - routerinterfaces
          - routerinterfaces/status
          - securitygroups
          - securitygroups/status
          - floatingips
          - floatingips/status
          - trunks
          - trunks/status
          - addressscopes
          - addressscopes/status
          - subnetpools
          - subnetpools/status
          - flavors
          - flavors/status
          - keypairs
          - keypairs/status
          - servergroups
          - servergroups/status
          - servers
          - servers/status
          - images
          - images/status
          - volumetypes
          - volumetypes/status
          - volumes
          - volumes/status
          - domains
          - domains/status
          - projects
          - projects/status
          - users
          - users/status
          - groups
          - groups/status
          - roles
          - roles/status
          - roleassignments
          - roleassignments/status
          - applicationcredentials
          - applicationcredentials/status
          - services
          - services/status
          - endpoints
          - endpoints/status
          - regions
          - regions/status
          - registeredlimits
          - registeredlimits/status
          - limits
          - limits/status
          - sharenetworks
          - sharenetworks/status
          - dnszones
          - dnszones/status
        scope: Namespaced
      - apiGroups:
          - openstack.moorage.dev
        apiVersions:
          - v1alpha1
        operations:
          - CREATE
          - UPDATE
        resources:
          - floatingipassociations
          - floatingipassociations/status
          - securitygrouprules
          - securitygrouprules/status
          - qospolicies
          - qospolicies/status
          - rbacpolicies
          - rbacpolicies/status
          - portforwardings
          - portforwardings/status
          - imagemembers
          - imagemembers/status
          - volumesnapshots
          - volumesnapshots/status
          - groupmemberships
          - groupmemberships/status
          - ec2credentials
          - ec2credentials/status
          - certificates
          - certificates/status
          - loadbalancers
          - loadbalancers/status
          - listeners
          - listeners/status
          - pools
          - pools/status
          - members
          - members/status
          - l7policies
          - l7policies/status
          - shares
          - shares/status
          - quotas
          - quotas/status
          - recordsets
          - recordsets/status
          - swiftcontainers
          - swiftcontainers/status
        scope: Namespaced
    matchConditions:
      - name: uses-forbidden-identity
        expression: |-
          [object, oldObject].exists(o,
            o != null && has(o.spec.cloudCredentialsRef) && has(o.spec.cloudCredentialsRef.clusterIdentityName) &&
            !authorizer.group('infrastructure.cluster.x-k8s.io').resource('openstackclusteridentities')
              .name(o.spec.cloudCredentialsRef.clusterIdentityName).check('use').allowed())
      - name: changes-meaning
        expression: |-
          oldObject == null || object.spec != oldObject.spec || object.?status != oldObject.?status ||
          [object, oldObject].exists(o, o.metadata.?annotations.orValue({}).exists(key,
            key.startsWith('moorage.dev/') && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]))
  - name: frozen.admission.moorage.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: {{ quote .Release.Namespace }}
        name: moorage-webhook
        path: /admit/frozen
        port: 443
    failurePolicy: Fail
    matchPolicy: Equivalent
    sideEffects: None
    timeoutSeconds: 10
    rules:
      - apiGroups:
          - openstack.k-orc.cloud
        apiVersions:
          - v1alpha1
        operations:
          - CREATE
          - UPDATE
        resources:
          - ports
          - networks
          - subnets
          - routers
          - routerinterfaces
          - securitygroups
          - floatingips
          - trunks
          - addressscopes
          - subnetpools
          - flavors
          - keypairs
          - servergroups
          - servers
          - images
          - volumetypes
          - volumes
          - domains
          - projects
          - users
          - groups
          - roles
          - roleassignments
          - applicationcredentials
          - services
          - endpoints
          - regions
          - registeredlimits
          - limits
          - sharenetworks
          - dnszones
        scope: Namespaced
      - apiGroups:
          - openstack.moorage.dev
        apiVersions:
          - v1alpha1
        operations:
          - CREATE
          - UPDATE
        resources:
          - floatingipassociations
          - securitygrouprules
          - qospolicies
          - rbacpolicies
          - portforwardings
          - imagemembers
          - volumesnapshots
          - groupmemberships
          - ec2credentials
          - certificates
          - loadbalancers
          - listeners
          - pools
          - members
          - l7policies
          - shares
          - quotas
          - recordsets
          - swiftcontainers
        scope: Namespaced
    matchConditions:
      - name: changes-spec
        expression: oldObject != null && object.spec != oldObject.spec
      - name: status-lags-record
        expression: |-
          oldObject != null && !oldObject.?status.?id.hasValue() && !oldObject.?status.?resource.hasValue() &&
          oldObject.metadata.?annotations[?'moorage.dev/ownership'].orValue('').matches('"(id|attempt)":')
{{- end }}
