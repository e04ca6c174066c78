{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "rankmask.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  # The alert rules look for a job named rankmask.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "rankmask.labels" . | nindent 6 }}
      app.kubernetes.io/component: replicas
  endpoints:
    - port: http
      interval: 15s
      scheme: {{ include "rankmask.scheme" . }}
      {{- with .Values.serviceMonitor.tlsConfig }}
      tlsConfig: {{ toJson . }}
      {{- end }}
      authorization:
        credentials: {name: {{ include "rankmask.tokenSecret" . }}, key: read-token}
{{- end }}
