{{/* Made by `npm run generate`. Do not edit. */}}
{{- define "moorage.args" }}
{{- $args := (list "run" "--leader-elect" "--health-probe-bind-address=:8081") }}
{{- if .Values.apis }}{{ $args = concat $args (list "--webhook-service=moorage-webhook" "--webhook-port=9443") }}{{ end }}
{{- if .Values.clusterWide }}{{ $args = concat $args (list "--metrics-bind-address=:8443") }}
{{- else if .Values.apis }}{{ fail "clusterWide=false needs apis=false" }}
{{- else if not .Values.ownerId }}{{ fail "clusterWide=false needs an ownerId" }}
{{- else }}{{ $args = append $args (print "--namespace=" .Release.Namespace) }}{{ end }}
{{- with .Values.ownerId }}{{ $args = append $args (print "--owner-id=" .) }}{{ end }}
{{- toJson (concat $args .Values.args) }}
{{- end }}
