{{- define "rankmask.labels" -}}
app.kubernetes.io/name: rankmask
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "rankmask.tokenSecret" -}}
{{ .Values.tokenSecret | default (printf "%s-tokens" .Release.Name) }}
{{- end }}

{{- define "rankmask.scheme" -}}
{{ empty .Values.server.tls_certificate | ternary "http" "https" }}
{{- end }}
