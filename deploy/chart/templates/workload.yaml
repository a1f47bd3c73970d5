{{/* Made by `npm run generate`. Do not edit. */}}
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ quote .Release.Namespace }}
  name: {{ .Release.Name }}
  labels:
    app.kubernetes.io/part-of: moorage
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}-leadership
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: moorage
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - create
      - get
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}-leadership
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/part-of: moorage
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Release.Name }}-leadership
subjects:
  - kind: ServiceAccount
    namespace: {{ quote .Release.Namespace }}
    name: {{ .Release.Name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: {{ quote .Release.Namespace }}
  name: {{ .Release.Name }}
  labels:
    app.kubernetes.io/part-of: moorage
    app.kubernetes.io/name: moorage
    app.kubernetes.io/instance: {{ quote .Release.Name }}
spec:
  replicas: {{ toJson .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: moorage
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: moorage
        app.kubernetes.io/instance: {{ quote .Release.Name }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers:
        - name: manager
          image: {{ toJson .Values.image }}
          imagePullPolicy: {{ toJson .Values.imagePullPolicy }}
          args: {{ include "moorage.args" . }}
          env: {{ toJson .Values.env }}
          resources: {{ toJson .Values.resources }}
          volumeMounts: {{ toJson .Values.volumeMounts }}
          ports:
            - name: webhooks
              containerPort: 9443
            - name: metrics
              containerPort: 8443
            - name: probes
              containerPort: 8081
          livenessProbe:
            httpGet:
              path: /healthz
              port: probes
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: probes
            timeoutSeconds: 5
            periodSeconds: 5
          lifecycle:
            preStop:
              sleep:
                seconds: 10
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: moorage
              app.kubernetes.io/instance: {{ quote .Release.Name }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      volumes: {{ toJson .Values.volumes }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  namespace: {{ quote .Release.Namespace }}
  name: {{ .Release.Name }}
  labels:
    app.kubernetes.io/part-of: moorage
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: moorage
      app.kubernetes.io/instance: {{ quote .Release.Name }}
