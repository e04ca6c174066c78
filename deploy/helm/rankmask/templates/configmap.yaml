{{- $name := .Release.Name }}
{{- $domain := printf "%s-replicas.%s.svc.%s" $name .Release.Namespace .Values.clusterDomain }}
{{- $replicas := list }}
{{- range until (int .Values.replicas) }}
{{- $replicas = append $replicas (printf "%s-%d.%s:50051" $name . $domain) }}
{{- end }}
{{- $server := deepCopy .Values.server }}
{{- $_ := set $server "replicas" $replicas }}
{{- $_ := set $server "config_map" (printf "%s/%s" .Release.Namespace $name) }}
{{- $_ := set $server "read_token" (dict "file" "read-token") }}
{{- $_ := set $server "admin_token" (dict "file" "admin-token") }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "rankmask.labels" . | nindent 4 }}
data:
  rankmask.yaml: |
    {{- dict "server" $server "defaults" .Values.defaults "cameras" .Values.cameras | toYaml | nindent 4 }}
