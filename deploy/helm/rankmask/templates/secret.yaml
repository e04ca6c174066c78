{{- if not .Values.tokenSecret }}
{{- $name := include "rankmask.tokenSecret" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "rankmask.labels" . | nindent 4 }}
data:
  {{- range list "read-token" "admin-token" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 32 | b64enc) }}
  {{- end }}
{{- end }}
